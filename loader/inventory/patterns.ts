import { RunbookError } from '../../module_utils/errors.ts';
import type { HostGraph } from './model.ts';

export const LOCAL_NAMES: readonly string[] = ['localhost', '127.0.0.1', '::1'];

export function splitPattern(pattern: string): string[] {
  if (LOCAL_NAMES.includes(pattern)) return [pattern];
  const terms = pattern.includes(',') ? pattern.split(',') : (pattern.match(/(?:[^\s:[\]]|\[[^\]]*\])+/g) ?? []);
  return terms.map((term) => term.trim()).filter((term) => term !== '');
}

function nameMatcher(term: string): RegExp {
  const fromGlob = (): string =>
    `${term
      .replace(/[.+^${}()|\\]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.')
      .replaceAll('[!', '[^')}$`;
  try {
    return new RegExp(`^(?:${term.startsWith('~') ? term.slice(1) : fromGlob()})`);
  } catch (cause) {
    throw new RunbookError(`Invalid host list pattern: ${term}`, { cause });
  }
}

function matchTerm<V>(graph: HostGraph<V>, term: string, unmatched: (term: string) => void): string[] {
  const [, name = term, first, colon, last] = /^([^~].*)\[(-?\d+)(?:(:)(\d*))?\]$/.exec(term) ?? [];
  const matcher = nameMatcher(name);
  const groups = [...graph.groups.values()].filter((group) => matcher.test(group.name));
  const hosts = groups.flatMap((group) => graph.hostNamesIn(group));
  if (groups.length === 0 || /^~|[.?*[]/.test(name))
    hosts.push(...[...graph.hosts.keys()].filter((host) => matcher.test(host)));
  if (hosts.length === 0 && LOCAL_NAMES.includes(name)) {
    hosts.push(LOCAL_NAMES.find((local) => graph.hosts.has(local)) ?? name);
  }
  if (hosts.length === 0 && groups.length === 0) unmatched(name);
  const distinct = [...new Set(hosts)];
  if (first === undefined) return distinct;
  // Unlike a Python slice, a host range includes its end.
  return colon
    ? distinct.slice(Number(first), last ? Number(last) + 1 : undefined)
    : distinct.slice(Number(first)).slice(0, 1);
}

/** The union of the plain terms, narrowed by each `&term`, less each `!term`. */
export function matchHosts<V>(
  graph: HostGraph<V>,
  terms: readonly string[],
  unmatched: (term: string) => void,
): string[] {
  const plain = terms.filter((term) => !/^[&!]/.test(term));
  let hosts = [...new Set((plain.length > 0 ? plain : ['all']).flatMap((term) => matchTerm(graph, term, unmatched)))];
  for (const term of terms.filter((each) => !plain.includes(each))) {
    const named = new Set(matchTerm(graph, term.slice(1), unmatched));
    hosts = hosts.filter((host) => named.has(host) === term.startsWith('&'));
  }
  return hosts;
}
