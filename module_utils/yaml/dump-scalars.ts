/** Chooses and writes a scalar's style, breaking lines where libyaml does. */
import { hexEscape } from '../python/repr.ts';
import type { Writer } from './dump-writer.ts';

export type ScalarStyle = '' | "'" | '"' | '|';

export interface ScalarPlace {
  readonly inFlow: boolean;
  readonly isKey: boolean;
  readonly allowUnicode: boolean;
}

export const LINE_BREAK = /[\r\n\x85\u2028\u2029]/;
const NOT_PRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NOT_ASCII = /[^\n -~]/;
const BLOCK_INDICATOR = /^(?:---|\.\.\.|[#,[\]{}&*!|>'"%@` ]|[?-](?: |$))|:(?: |$)| #| $/;
const ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', (character, index) => [
    character,
    '0abtnvfre"\\N_LP'[index],
  ]),
);

export function chooseStyle(text: string, wanted: ScalarStyle, place: ScalarPlace): ScalarStyle {
  if ((place.allowUnicode ? NOT_PRINTABLE : NOT_ASCII).test(text) || / [\n\u2028\u2029]/.test(text)) return '"';
  const multiline = LINE_BREAK.test(text);
  if (wanted === '"' || (multiline && place.isKey)) return '"';
  if (wanted === '|') return text === '' || text.endsWith(' ') || place.inFlow || place.isKey ? '"' : '|';
  if (multiline) return /[\n\u2028\u2029] /.test(text) ? '"' : "'";
  const plain = wanted === '' && !BLOCK_INDICATOR.test(text) && !(place.inFlow && /[,?[\]{}:]/.test(text));
  return plain ? '' : "'";
}

/** Writes plain and single-quoted text: a long line folds at a lone space, and a line break is doubled. */
function writeFolded(writer: Writer, text: string, mayFold: boolean): void {
  const parts = text.match(/ +|[\n\u2028\u2029]+|[^ \n\u2028\u2029]+/g) ?? [];
  for (const [index, part] of parts.entries()) {
    if (part === ' ' && mayFold && writer.pastWidth && index > 0 && index < parts.length - 1) {
      writer.newLine();
    } else if (LINE_BREAK.test(part)) {
      writer.lineBreaks(part.startsWith('\n') ? `\n${part}` : part);
      writer.newLine();
    } else {
      writer.text(part);
    }
  }
}

function writeDoubleQuoted(writer: Writer, text: string, place: ScalarPlace): void {
  const special = place.allowUnicode ? NOT_PRINTABLE : NOT_ASCII;
  const characters = Array.from(text);
  for (const [index, character] of characters.entries()) {
    const inside = index > 0 && index < characters.length - 1;
    if (special.test(character) || /["\\\n\u2028\u2029]/.test(character)) {
      const coded = hexEscape(character);
      writer.text(`\\${ESCAPES.get(character) ?? coded.charAt(1) + coded.slice(2).toUpperCase()}`);
    } else if (character === ' ' && inside && !place.isKey && characters[index - 1] !== ' ' && writer.pastWidth) {
      writer.newLine();
      if (characters[index + 1] === ' ') writer.text('\\');
    } else {
      writer.text(character);
    }
  }
}

function writeLiteral(writer: Writer, text: string): void {
  const keep = /(?:^|[\n\u2028\u2029])[\n\u2028\u2029]$/.test(text);
  const chomping = keep ? '+' : LINE_BREAK.test(text.slice(-1)) ? '' : '-';
  writer.indicator(`|${/^[ \n\u2028\u2029]/.test(text) ? writer.step : ''}${chomping}`);
  writer.lineBreaks('\n');
  for (const part of text.match(/[\n\u2028\u2029]+|[^\n\u2028\u2029]+/g) ?? []) {
    if (LINE_BREAK.test(part)) {
      writer.lineBreaks(part);
    } else {
      writer.newLine();
      writer.text(part);
    }
  }
  writer.openEnded = keep;
}

export function writeScalar(writer: Writer, text: string, style: ScalarStyle, place: ScalarPlace): void {
  if (style === '|') return writeLiteral(writer, text);
  writer.indicator(style);
  if (style === '"') writeDoubleQuoted(writer, text, place);
  else writeFolded(writer, style === '' ? text : text.replaceAll("'", "''"), !place.isKey);
  writer.text(style);
}
