interface Rule {
  readonly pattern: RegExp;
  readonly negated: boolean;
  readonly foldersOnly: boolean;
  readonly wholePath: boolean;
}

/** Helm never loads an editor's hidden files from templates/. */
const BUILT_IN = 'templates/.?*';

function globToPattern(glob: string): RegExp {
  const source = glob.replace(/\\(.)|\[[^\]]+\]|[^\w/]/g, (token, escaped?: string) => {
    if (token === '*') return '[^/]*';
    if (token === '?') return '[^/]';
    if (token.length > 1 && escaped === undefined) return token;
    return (escaped ?? token).replace(/[$()*+.?[\\\]^{|}]/, '\\$&');
  });
  return new RegExp(`^${source}$`);
}

function parseRule(line: string): Rule {
  const glob = line.replace(/^!/, '').replace(/\/$/, '');
  return {
    pattern: globToPattern(glob.replace(/^\//, '')),
    negated: line.startsWith('!'),
    foldersOnly: line.endsWith('/'),
    wholePath: glob.includes('/'),
  };
}

/** Tells which paths of a chart Helm leaves out. Unlike in Git, a `!` rule leaves out all that it does not match. */
export function parseHelmignore(text: string): (path: string, isFolder: boolean) => boolean {
  const rules = [...text.split('\n'), BUILT_IN]
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map(parseRule);
  return (path, isFolder) =>
    rules.some(({ pattern, negated, foldersOnly, wholePath }) => {
      const name = wholePath ? path : path.slice(path.lastIndexOf('/') + 1);
      return ((isFolder || !foldersOnly) && pattern.test(name)) !== negated;
    });
}
