import { existsSync, linkSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { errorCode } from '../../module_utils/errors.ts';
import { createFolder, expandPath, readText } from '../../module_utils/files.ts';
import { type Dict, dictGet, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { hashPassword, saltFor } from '../filters/password-hash.ts';
import { asText, toText } from '../python/protocols.ts';
import { generator, randomText, shuffled } from '../python/random.ts';
import { mapInOrder } from '../waiting.ts';
import { type BuiltinContext, type BuiltinLookup, readOptions, splitTerm } from './options.ts';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';
const WHITESPACE = ' \t\n\r\v\f';
const CHARACTER_SETS: Readonly<Record<string, string>> = {
  ascii_letters: LOWER + UPPER,
  ascii_lowercase: LOWER,
  ascii_uppercase: UPPER,
  digits: DIGITS,
  hexdigits: `${DIGITS}abcdefABCDEF`,
  octdigits: '01234567',
  punctuation: PUNCTUATION,
  printable: DIGITS + LOWER + UPPER + PUNCTUATION + WHITESPACE,
  whitespace: WHITESPACE,
};

function alphabetOf(chars: Value): string {
  // In the comma-separated form, two commas stand for one.
  const sets = Array.isArray(chars)
    ? chars.map(toText)
    : [...(toText(chars).includes(',,') ? [','] : []), ...toText(chars).split(',')];
  return sets
    .map((set) => dictGet(CHARACTER_SETS, set) ?? set)
    .join('')
    .replace(/["']/g, '');
}

/** Gives false when another run made the file first. No reader ever sees half of it. */
function save(path: string, content: string, replace: boolean): boolean {
  const draft = `${path}.${process.pid}.tmp`;
  createFolder(dirname(path), 0o700);
  try {
    writeFileSync(draft, `${content}\n`, { mode: 0o600 });
    (replace ? renameSync : linkSync)(draft, path);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST' && existsSync(path)) return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** By path, what a plan would have saved, so that its tasks agree with each other. */
const UNSAVED = { create: (): Map<string, string> => new Map() };

const PASSWORD_OPTIONS = { length: 20, chars: undefined, encrypt: '', ident: '', seed: '' };

function onePassword(term: string, given: Dict, context: BuiltinContext): string | Promise<string> {
  const { subject, options: inline } = splitTerm(term, Object.keys(PASSWORD_OPTIONS));
  const options = readOptions({ ...given, ...inline }, PASSWORD_OPTIONS);
  const path = resolve(context.searchPath.at(-1) ?? context.cwd, expandPath(subject, context.env));
  context.scope.evaluation.beforeRead('file', path);
  const unsaved = context.scope.evaluation.environment.readOnly ? context.shared(UNSAVED) : undefined;
  const stored =
    unsaved?.get(path) ?? (path !== '/dev/null' && existsSync(path) ? readText(path).trimEnd() : undefined);
  const fresh = (): string =>
    randomText(
      generator(options.seed || null),
      alphabetOf(options.chars ?? ['ascii_letters', 'digits', '.,:-_']),
      options.length,
    );
  const [, plain = '', storedSalt, storedIdent] =
    /^(.*?)(?: salt=(\S+)(?: ident=(\S+))?)?$/s.exec(stored ?? fresh()) ?? [];
  const salt = storedSalt ?? (options.encrypt ? saltFor(options.encrypt) : undefined);
  const ident = storedIdent ?? (options.ident || undefined);
  const content = plain + (salt ? ` salt=${salt}${ident ? ` ident=${ident}` : ''}` : '');
  if (path !== '/dev/null' && content !== stored) {
    if (unsaved) unsaved.set(path, content);
    else if (!save(path, content, stored !== undefined)) return onePassword(term, given, context);
  }
  return options.encrypt ? hashPassword(plain, options.encrypt, { salt, ident }) : plain;
}

export const password: BuiltinLookup = (terms, given, context) => {
  return mapInOrder(terms, (term) => onePassword(asText(term), given, context));
};

export const randomString: BuiltinLookup = (_, given) => {
  const options = readOptions(given, {
    length: 8,
    upper: true,
    lower: true,
    numbers: true,
    special: true,
    min_numeric: 0,
    min_upper: 0,
    min_lower: 0,
    min_special: 0,
    override_special: '',
    override_all: '',
    ignore_similar_chars: false,
    similar_chars: 'il1LoO0',
    base64: false,
    seed: undefined,
  });
  const next = generator(options.seed);
  const allowed = (set: string): string =>
    Array.from(set)
      .filter((character) => !options.ignore_similar_chars || !options.similar_chars.includes(character))
      .join('');
  const classes = [
    { set: allowed(DIGITS), on: options.numbers, least: options.min_numeric },
    { set: allowed(LOWER), on: options.lower, least: options.min_lower },
    { set: allowed(UPPER), on: options.upper, least: options.min_upper },
    { set: options.override_special || allowed(PUNCTUATION), on: options.special, least: options.min_special },
  ] as const;
  const alphabet =
    options.override_all ||
    [classes[2], classes[1], classes[0], classes[3]].map(({ set, on }) => (on ? set : '')).join('');
  if (alphabet === '') fail('Available characters cannot be None, please change constraints');
  const required = options.override_all ? '' : classes.map(({ set, least }) => randomText(next, set, least)).join('');
  const drawn = required + randomText(next, alphabet, options.length - required.length);
  const text = options.seed === undefined ? shuffled(next, Array.from(drawn)).join('') : drawn;
  return [options.base64 ? Buffer.from(text).toString('base64') : text];
};
