import { bytesToText, textToBytes } from '../../module_utils/python/bytes.ts';
import { canEncode, decodeText, encodeText } from '../../module_utils/python/encodings.ts';
import { isTuple, tuple } from '../../module_utils/python/objects.ts';
import { fail } from '../errors.ts';
import { getSlice } from './slices.ts';
import { joinText, repeatText } from './bounds.ts';
import { Library, type Table } from './functions.ts';
import { asInteger } from './numbers.ts';
import { asText, iterate, lengthOf, truthy } from './protocols.ts';
import {
  capitalize,
  center,
  cut,
  isLower,
  isUpper,
  replace,
  reverseText,
  split,
  splitLines,
  strip,
} from './strings.ts';

function part(text: string, start: unknown, end: unknown): string {
  return start === undefined && end === undefined ? text : (getSlice(text, [start, end]) as string);
}

function finder(direction: 'indexOf' | 'lastIndexOf', required: boolean): Table<string>[string] {
  return (text, sought, start, end) => {
    const within = part(text, start, end);
    const index = within[direction](asText(sought));
    if (index < 0) return required ? fail('substring not found') : -1;
    return lengthOf(part(text, 0, start ?? 0)) + lengthOf(within.slice(0, index));
  };
}

function affixTest(side: 'startsWith' | 'endsWith'): Table<string>[string] {
  return (text, affix, start, end) =>
    (isTuple(affix) ? iterate(affix) : [affix]).some((one) => part(text, start, end)[side](asText(one)));
}

function partitioner(direction: 'indexOf' | 'lastIndexOf'): Table<string>[string] {
  return (text, written) => {
    const separator = asText(written) || fail('empty separator');
    const index = text[direction](separator);
    if (index < 0) return tuple(direction === 'indexOf' ? [text, '', ''] : ['', '', text]);
    return tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
  };
}

function title(text: string): string {
  return text.replace(/\p{Cased}+/gu, capitalize);
}

function padding(text: string, width: unknown, fill: unknown): string {
  return repeatText(asText(fill), asInteger(width) - lengthOf(text));
}

export const stringMethods = new Library<string>(() => [
  {
    'upper(self)': (text) => text.toUpperCase(),
    'lower(self)': (text) => text.toLowerCase(),
    'casefold(self)': (text) => text.toUpperCase().toLowerCase(),
    'capitalize(self)': capitalize,
    'title(self)': title,
    'swapcase(self)': (text) => text.replace(/[^]/gu, (one) => (isLower(one) ? one.toUpperCase() : one.toLowerCase())),
    'strip(self, chars?)': (text, set = null) => strip(text, set),
    'lstrip(self, chars?)': (text, set = null) => strip(text, set, 'left'),
    'rstrip(self, chars?)': (text, set = null) => strip(text, set, 'right'),
    'removeprefix(self, prefix)': (text, prefix) =>
      text.startsWith(asText(prefix)) ? text.slice(asText(prefix).length) : text,
    'removesuffix(self, suffix)': (text, suffix) =>
      text.endsWith(asText(suffix)) ? text.slice(0, text.length - asText(suffix).length) : text,
    'split(self, sep?, maxsplit?)': (text, separator = null, most = -1) => split(text, separator, most),
    'rsplit(self, sep?, maxsplit?)': (text, separator = null, most = -1) =>
      split(reverseText(text), separator === null ? null : reverseText(asText(separator)), most)
        .map(reverseText)
        .reverse(),
    'splitlines(self, keepends?)': (text, keepEnds = false) => splitLines(text, truthy(keepEnds)),
    'partition(self, sep)': partitioner('indexOf'),
    'rpartition(self, sep)': partitioner('lastIndexOf'),
    'join(self, items)': (text, items) => joinText(iterate(items).map(asText), text),
    'replace(self, old, new, count?)': (text, old, replacement, count = -1) =>
      replace(text, asText(old), asText(replacement), asInteger(count)),
    'startswith(self, prefix, start?, end?)': affixTest('startsWith'),
    'endswith(self, suffix, start?, end?)': affixTest('endsWith'),
    'find(self, sub, start?, end?)': finder('indexOf', false),
    'rfind(self, sub, start?, end?)': finder('lastIndexOf', false),
    'index(self, sub, start?, end?)': finder('indexOf', true),
    'rindex(self, sub, start?, end?)': finder('lastIndexOf', true),
    'count(self, sub, start?, end?)': (text, sought, start, end) =>
      sought === '' ? lengthOf(part(text, start, end)) + 1 : cut(part(text, start, end), asText(sought)).length - 1,
    'center(self, width, fillchar?)': (text, width, fill = ' ') => center(text, asInteger(width), asText(fill)),
    'ljust(self, width, fillchar?)': (text, width, fill = ' ') => text + padding(text, width, fill),
    'rjust(self, width, fillchar?)': (text, width, fill = ' ') => padding(text, width, fill) + text,
    'zfill(self, width)': (text, width) => text.replace(/^[-+]?/, (sign) => sign + padding(text, width, '0')),
    'expandtabs(self, tabsize?)': (text, size = 8) =>
      text.replace(/[^\t\n\r]*\t/g, (cell) => {
        const width = asInteger(size);
        return cell.slice(0, -1) + repeatText(' ', width - ((lengthOf(cell) - 1) % width));
      }),
    // There is no bytes type. Bytes are the text that `b64encode` and `copy` turn into them.
    'encode(self, encoding?, errors?)': (text, encoding = 'utf-8', errors = 'strict') => {
      if (errors === 'strict') return bytesToText(encodeText(text, asText(encoding)));
      if (errors !== 'ignore' && errors !== 'replace') fail("errors must be 'strict', 'ignore' or 'replace'");
      const fitting = Array.from(text, (character) =>
        canEncode(character, asText(encoding)) ? character : errors === 'replace' ? '?' : '',
      );
      return bytesToText(encodeText(fitting.join(''), asText(encoding)));
    },
    'decode(self, encoding?, errors?)': (text, encoding = 'utf-8') =>
      decodeText(textToBytes(text), asText(encoding)) ?? fail(`the data is not ${asText(encoding)} text`),
    'islower(self)': isLower,
    'isupper(self)': isUpper,
    'istitle(self)': (text) => text === title(text) && text !== text.toLowerCase(),
    'isdigit|isdecimal(self)': (text) => /^\p{Nd}+$/u.test(text),
    'isnumeric(self)': (text) => /^\p{N}+$/u.test(text),
    'isalpha(self)': (text) => /^\p{L}+$/u.test(text),
    'isalnum(self)': (text) => /^[\p{L}\p{N}]+$/u.test(text),
    'isspace(self)': (text) => text !== '' && strip(text, null) === '',
    'isascii(self)': (text) => !/[\u0080-\uffff]/.test(text),
    'isprintable(self)': (text) => !/(?! )[\p{C}\p{Z}]/u.test(text),
    'isidentifier(self)': (text) => /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(text),
  },
]);
