/** The source line that a diagnostic shows, unless it may hold a secret. */
import { readText } from '../module_utils/files.ts';
import { limits } from '../module_utils/limits.ts';
import type { Diagnostic } from './types.ts';

/** Longer lines are data, not something to read. */
const LONGEST_SNIPPET = 1000;

/** A file that did not parse has had none of its values masked, so a line such as a kubeconfig's token is left out. */
function mayShowSecret({ summary }: Diagnostic, code: string): boolean {
  return summary.includes('YAML parsing failed') && /(?:pass|secret|token|key)[\w-]*["']?\s*:/i.test(code);
}

const indentOf = (text = ''): number => (/^\s*(?:$|#|\{[%#])/.test(text) ? Infinity : text.search(/\S/));

/** The indexes of the lines that a line is nested under. It goes by indentation, since the file may not parse. */
function ancestorsOf(lines: readonly string[], start: number): number[] {
  const ancestors: number[] = [];
  for (let index = start - 1, indent = indentOf(lines[start]); index >= 0 && indent > 0; index--) {
    if (indentOf(lines[index]) >= indent) continue;
    ancestors.push(index);
    indent = indentOf(lines[index]);
  }
  return ancestors;
}

/** Whether a line holds or lies under a Secret's `data` or `stringData`, whose values no task has made known yet. */
function isSecretData(lines: readonly string[], index: number): boolean {
  return (
    [index, ...ancestorsOf(lines, index)].some((at) => /\b(?:string_?)?data"?:/i.test(lines[at] ?? '')) &&
    lines.some((text) => /\bkind"?: *["']?Secret\b/i.test(text))
  );
}

/** Whether a line is part of a task, block or play with `no_log`. */
function isUnlogged(lines: readonly string[], index: number): boolean {
  return [index, ...ancestorsOf(lines, index)].some((start) => {
    const dash = /^ *- +/.exec(lines[start] ?? '')?.[0];
    if (!dash) return false;
    const end = lines.findIndex((text, at) => at > start && indentOf(text) < dash.length);
    const item = lines.slice(start, end === -1 ? undefined : end);
    return item.some((text) => text.search(/(?<=^[ -]*)no_log: *(?! |false|no\b)/i) === dash.length);
  });
}

/** Returns a function that adds the source line to a diagnostic, and runs its range to the end of that line. */
export function createSnippetReader(): (diagnostic: Diagnostic) => Diagnostic {
  const files = new Map<string, readonly string[]>();
  return (diagnostic) => {
    const { range } = diagnostic;
    if (!range || diagnostic.snippet) return diagnostic;
    const lines = files.get(range.filename) ?? readLines(range.filename);
    files.set(range.filename, lines);
    const { line, column } = range.start;
    const code = lines[line - 1]?.trimEnd();
    if (!code || code.length > LONGEST_SNIPPET || mayShowSecret(diagnostic, code)) return diagnostic;
    if (isSecretData(lines, line - 1) || isUnlogged(lines, line - 1)) return diagnostic;
    const end = { line, column: Math.max(column, code.length + 1) };
    return { ...diagnostic, range: { ...range, end }, snippet: { code, start_line: line } };
  };
}

function readLines(file: string): readonly string[] {
  try {
    const text = readText(file);
    // Positions in an encrypted file count the lines of its clear text.
    return text.startsWith('$ANSIBLE_VAULT') ? [] : text.split(/\r\n?|\n/, limits.yamlSeparators);
  } catch {
    return [];
  }
}
