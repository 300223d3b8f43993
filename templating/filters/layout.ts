/** Filters that lay text out in lines. */
import { pythonRepr } from '../../module_utils/python/repr.ts';
import { fail } from '../errors.ts';
import { getSlice } from '../python/slices.ts';
import { checkTextLength, joinText, repeatText } from '../python/bounds.ts';
import type { Table } from '../python/functions.ts';
import { asInteger } from '../python/numbers.ts';
import { asMapping, asText, lengthOf, type Mapping, toText, truthy } from '../python/protocols.ts';
import { center, splitLines } from '../python/strings.ts';

const AFTER_HYPHEN = /(?<=\p{L}{2}-|\p{L}-\p{L}-)(?=\p{L}-?\p{L})/u;

function wrapLine(line: string, width: number, breakWords: boolean, breakHyphens: boolean): string[] {
  const chunks = (line.match(/\s+|\S+/g) ?? [])
    .flatMap((chunk) => (breakHyphens ? chunk.split(AFTER_HYPHEN) : chunk))
    .reverse();
  const lines: string[] = [];
  while (chunks.length > 0) {
    if (lines.length > 0 && chunks.at(-1)?.trim() === '') chunks.pop();
    let text = '';
    while (chunks.length > 0 && text.length + (chunks.at(-1) ?? '').length <= width) text += chunks.pop();
    const long = chunks.at(-1) ?? '';
    if (long.length > width && breakWords) {
      const hyphen = breakHyphens ? long.slice(0, width - text.length).lastIndexOf('-') : -1;
      const end = hyphen > 0 && /[^-]/.test(long.slice(0, hyphen)) ? hyphen + 1 : width - text.length;
      chunks[chunks.length - 1] = long.slice(end);
      text += long.slice(0, end);
    } else if (long.length > width && text === '') {
      text += chunks.pop();
    }
    if (text.trim() !== '') lines.push(text.trimEnd());
  }
  return lines;
}

const COMMENT_STYLES = new Map<unknown, Mapping>([
  ['plain', { decoration: '# ' }],
  ['erlang', { decoration: '% ' }],
  ['c', { decoration: '// ' }],
  ['cblock', { beginning: '/*', decoration: ' * ', end: ' */' }],
  ['xml', { beginning: '<!--', decoration: ' - ', end: '-->' }],
]);

function comment(text: string, options: Mapping): string {
  const setting = (name: string, fallback = ''): string => toText(options[name] ?? fallback);
  const [newline, decoration] = [setting('newline', '\n'), setting('decoration')];
  const [prefix, postfix] = [setting('prefix', decoration.trimEnd()), setting('postfix', decoration.trimEnd())];
  const body = decoration + joinText(text.split(newline), newline + decoration);
  return [
    setting('beginning') && setting('beginning') + newline,
    prefix && repeatText(prefix === newline ? newline : prefix + newline, Number(setting('prefix_count', '1'))),
    body.split(decoration + newline).join(decoration.trimEnd() + newline),
    repeatText(newline + postfix, Number(setting('postfix_count', '1'))),
    setting('end') && newline + setting('end'),
  ].join('');
}

export const layoutFilters: Table = {
  'indent(s, width?, first?, blank?)'(value, width = 4, first = false, blank = false) {
    const margin = typeof width === 'string' ? width : repeatText(' ', asInteger(width));
    const lines = splitLines(`${asText(value)}\n`);
    checkTextLength(lines.length * margin.length);
    const indented = (line: string, index: number): boolean =>
      index === 0 ? truthy(first) : line !== '' || truthy(blank);
    return joinText(
      lines.map((line, index) => (indented(line, index) ? margin + line : line)),
      '\n',
    );
  },
  'center(value, width?)': (value, width = 80) => center(toText(value), asInteger(width)),
  'truncate(s, length?, killwords?, end?, leeway?)'(value, length = 255, killWords = false, end = '...', leeway) {
    const room = asInteger(length) - lengthOf(asText(end));
    if (room < 0) fail(`expected length >= ${lengthOf(end)}, got ${asInteger(length)}`);
    if (lengthOf(value) <= asInteger(length) + asInteger(leeway ?? 5)) return value;
    const kept = asText(getSlice(value, [0, room]));
    return (truthy(killWords) ? kept : kept.replace(/ [^ ]*$/, '')) + asText(end);
  },
  'wordwrap(s, width?, break_long_words?, wrapstring?, break_on_hyphens?)'(
    value,
    width = 79,
    words = true,
    joiner,
    hyphens = true,
  ) {
    if (asInteger(width) <= 0) fail('the width must be positive');
    const newline = asText(joiner ?? '\n');
    const wrap = (line: string): string =>
      joinText(wrapLine(line, asInteger(width), truthy(words), truthy(hyphens)), newline);
    return joinText(splitLines(asText(value)).map(wrap), newline);
  },
  'comment(text, style?, **options)': (text, style = 'plain', options) =>
    comment(asText(text), {
      ...(COMMENT_STYLES.get(style) ?? fail(`Invalid style '${toText(style)}'`)),
      ...asMapping(options),
    }),
  'pprint(value)': (value) => (typeof value === 'string' ? pythonRepr(value) : toText(value)),
};
