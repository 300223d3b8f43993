/** Text encodings by Python's names for them. The library that knows them is loaded only for one that is not UTF-8. */
import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type Iconv from 'iconv-lite';
import { RunbookError } from '../errors.ts';
import { textToBytes } from './bytes.ts';

/** The names that the library does not know, without their punctuation. */
const ALIASES: Readonly<Record<string, string>> = {
  u8: 'utf8',
  utf: 'utf8',
  cp65001: 'utf8',
  utf8sig: 'utf8',
  u16: 'utf16',
  u32: 'utf32',
  latin: 'latin1',
  iso8859: 'latin1',
  8859: 'latin1',
  646: 'ascii',
};

/** These write a byte order mark, and drop it on reading. */
const MARKED = /^(?:utf8sig|u(?:tf)?(?:16|32))$/;

function iconv(): typeof Iconv {
  return createRequire(import.meta.url)('iconv-lite') as typeof Iconv;
}

function findEncoding(written: string): { name: Iconv.Encoding; isMarked: boolean } {
  const key = written.toLowerCase().replace(/[^a-z\d]/g, '');
  const name = Object.hasOwn(ALIASES, key) ? (ALIASES[key] as string) : key;
  if (name !== 'utf8' && (/^(?:base64|hex|binary)$/.test(name) || !iconv().encodingExists(name)))
    throw new RunbookError(`unknown encoding: ${written}`);
  return { name, isMarked: MARKED.test(key) };
}

export function isUtf8Name(written: string): boolean {
  const { name, isMarked } = findEncoding(written);
  return name === 'utf8' && !isMarked;
}

export function canEncode(text: string, encoding: string): boolean {
  const { name } = findEncoding(encoding);
  return name.startsWith('utf') || iconv().decode(iconv().encode(text, name), name) === text;
}

export function encodeText(text: string, encoding: string): Buffer {
  if (isUtf8Name(encoding)) return textToBytes(text);
  if (!canEncode(text, encoding)) throw new RunbookError(`The text has a character that ${encoding} cannot encode`);
  const { name, isMarked } = findEncoding(encoding);
  return iconv().encode(text, name, { addBOM: isMarked });
}

/** Gives `undefined` for bytes that are not in the encoding. */
export function decodeText(bytes: Buffer, encoding: string): string | undefined {
  const { name, isMarked } = findEncoding(encoding);
  if (name === 'utf8')
    return isUtf8(bytes) ? new TextDecoder('utf-8', { ignoreBOM: !isMarked }).decode(bytes) : undefined;
  const text = iconv().decode(bytes, name, { stripBOM: isMarked });
  // The library drops the half of a last UTF-16 unit in silence.
  return text.includes('\ufffd') || (name.startsWith('utf16') && bytes.length % 2 === 1) ? undefined : text;
}
