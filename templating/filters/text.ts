import { tuple } from '../../module_utils/python/objects.ts';
import { compileRegex, escapeRegex, type Regex } from '../../module_utils/python/regex.ts';
import { fail } from '../errors.ts';
import { percentFormat } from '../python/format.ts';
import type { Table } from '../python/functions.ts';
import { asInteger } from '../python/numbers.ts';
import { asMapping, asText, iterate, toText, truthy } from '../python/protocols.ts';
import { capitalize, replace, split, strip } from '../python/strings.ts';
import type { Scope } from '../runtime/scope.ts';
import { after } from '../waiting.ts';

export function regexOf(
  { evaluation }: Scope,
  pattern: unknown,
  ignoreCase: unknown = false,
  multiline: unknown = false,
): Regex {
  const { signal, deadline } = evaluation.regexStops();
  return compileRegex(asText(pattern), {
    ignoreCase: truthy(ignoreCase),
    multiline: truthy(multiline),
    signal,
    deadline,
  });
}

function groupKey(reference: string): string {
  const [, name, number] = /^\\(?:g<(\S+)>|(\d+))/.exec(reference) ?? [];
  return name ?? number ?? fail(`Unknown argument '${reference}': a group is written \\1 or \\g<name>`);
}

export const textFilters: Table = {
  'upper(s)': (value) => toText(value).toUpperCase(),
  'lower(s)': (value) => toText(value).toLowerCase(),
  'capitalize(s)': (value) => capitalize(toText(value)),
  'title(s)': (value) => toText(value).replace(/[^-\s({[<]+/g, capitalize),
  'trim(value, chars?)': (value, set = null) => strip(toText(value), set),
  'split(value, sep?, maxsplit?)': (value, separator = null, most = -1) => split(asText(value), separator, most),
  'replace(s, old, new, count?)': (value, old, replacement, count) =>
    replace(toText(value), toText(old), toText(replacement), asInteger(count ?? -1)),
  'wordcount(s)'(value) {
    return after(regexOf(this, '\\w+').findAll(toText(value)), (words) => words.length);
  },
  'format(__value, *args, **keywords)'(value, args, keywords) {
    if (truthy(args) && truthy(keywords)) fail("can't handle positional and keyword arguments at the same time");
    return percentFormat(toText(value), truthy(keywords) ? asMapping(keywords) : tuple([...iterate(args)]));
  },
  'quote(a)'(value) {
    const text = toText(value ?? '');
    return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
  },
  'regex_escape(string, re_type?)'(value, flavour = 'python') {
    if (flavour === 'python') return escapeRegex(toText(value));
    return flavour === 'posix_basic'
      ? toText(value).replace(/[\][.^$*\\]/g, '\\$&')
      : fail(`Invalid regex type (${toText(flavour)})`);
  },
  'regex_replace(value, pattern?, replacement?, ignorecase?, multiline?, count?, mandatory_count?)'(
    value,
    pattern = '',
    replacement = '',
    ignoreCase,
    multiline,
    count = 0,
    mandatory = 0,
  ) {
    const replaced = regexOf(this, pattern, ignoreCase, multiline).replace(
      toText(value),
      asText(replacement),
      asInteger(count),
    );
    return after(replaced, (result) => {
      if (truthy(mandatory) && result.count !== asInteger(mandatory)) {
        fail(`'${asText(pattern)}' should match ${asInteger(mandatory)} times, but matches ${result.count} times`);
      }
      return result.text;
    });
  },
  'regex_findall(value, regex, multiline?, ignorecase?)'(value, pattern, multiline, ignoreCase) {
    return after(regexOf(this, pattern, ignoreCase, multiline).findAll(toText(value)), (matches) =>
      matches.map(({ text, groups }) =>
        groups.length > 1 ? tuple(groups.map((group) => group ?? '')) : groups.length === 1 ? (groups[0] ?? '') : text,
      ),
    );
  },
  'regex_search(value, regex, *groups, **flags)'(value, pattern, references, flags) {
    const { ignorecase, multiline, ...others } = asMapping(flags);
    if (truthy(others)) fail(`it has no option '${Object.keys(others)[0]}'`);
    const keys = iterate(references).map(asText).map(groupKey);
    return after(regexOf(this, pattern, ignorecase, multiline).search(toText(value)), (match) => {
      if (!match) return null;
      return keys.length === 0 ? match.text : keys.map((key) => match.group(key) ?? null);
    });
  },
};
