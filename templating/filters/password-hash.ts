/** The crypt(3) schemes, with the defaults of passlib, which Ansible uses. */
import { fail } from '../errors.ts';
import { pastLimit } from '../python/bounds.ts';
import { generator, randomText } from '../python/random.ts';

export interface HashOptions {
  readonly salt?: string | undefined;
  readonly saltSize?: number | undefined;
  readonly rounds?: number | undefined;
  readonly ident?: string | undefined;
}

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const MOST_ROUNDS = 5_000_000;
const MOST_BCRYPT_COST = 16;
const EMPTY = Buffer.alloc(0);

type Digest = (...parts: Buffer[]) => Buffer;

function digester(algorithm: string): Digest {
  const { hash } = process.getBuiltinModule('node:crypto');
  return (...parts) => hash(algorithm, Buffer.concat(parts), 'buffer');
}

/** Writes bytes, in the scheme's shuffled order, three to four characters. */
function encode(digest: Buffer, groups: readonly (readonly number[])[]): string {
  return groups
    .flatMap((group) => {
      const bits = group.reduce((sum, index) => (sum << 8) | (digest[index] ?? 0), 0);
      return Array.from({ length: group.length + 1 }, (_, place) => ALPHABET[(bits >> (6 * place)) & 63]);
    })
    .join('');
}

function stretch(digest: Digest, start: Buffer, password: Buffer, salt: Buffer, rounds: number): Buffer {
  let state = start;
  for (let round = 0; round < rounds; round++) {
    state = digest(
      round % 2 ? password : state,
      round % 3 ? salt : EMPTY,
      round % 7 ? password : EMPTY,
      round % 2 ? state : password,
    );
  }
  return state;
}

function byBits(length: number, one: Buffer, zero: Buffer): Buffer[] {
  return length === 0 ? [] : [length & 1 ? one : zero, ...byBits(length >> 1, one, zero)];
}

function md5Crypt(password: Buffer, salt: Buffer): string {
  const digest = digester('md5');
  const filler = Buffer.alloc(password.length, digest(password, salt, password));
  const start = digest(
    password,
    Buffer.from('$1$'),
    salt,
    filler,
    ...byBits(password.length, Buffer.alloc(1), password.subarray(0, 1)),
  );
  const groups = [[0, 6, 12], [1, 7, 13], [2, 8, 14], [3, 9, 15], [4, 10, 5], [11]];
  return `$1$${salt.toString()}$${encode(stretch(digest, start, password, salt, 1000), groups)}`;
}

function shaCrypt(wide: boolean, password: Buffer, salt: Buffer, rounds: number): string {
  const digest = digester(wide ? 'sha512' : 'sha256');
  const other = digest(password, salt, password);
  const start = digest(
    password,
    salt,
    Buffer.alloc(password.length, other),
    ...byBits(password.length, other, password),
  );
  const mixed = (part: Buffer, times: number): Buffer =>
    Buffer.alloc(part.length, digest(...Array.from({ length: times }, () => part)));
  const result = stretch(digest, start, mixed(password, password.length), mixed(salt, 16 + (start[0] ?? 0)), rounds);
  const third = wide ? 21 : 10;
  const groups = Array.from({ length: third }, (_, index) =>
    [0, 1, 2].map((place) => index + third * ((place + index * (wide ? 1 : 2)) % 3)),
  );
  const settings = rounds === 5000 ? '' : `rounds=${rounds}$`;
  return `$${wide ? 6 : 5}$${settings}${salt.toString()}$${encode(result, [...groups, wide ? [63] : [31, 30]])}`;
}

async function bcrypt(password: string, salt: string, cost: number, ident: string): Promise<string> {
  if (salt.length !== 22) fail('a bcrypt salt has exactly 22 characters');
  if (cost < 4 || cost > MOST_BCRYPT_COST) fail(`rounds must be from 4 to ${MOST_BCRYPT_COST}`);
  if (!['2a', '2b', '2y'].includes(ident)) fail("ident must be '2a', '2b' or '2y'");
  const { hash } = await import('bcryptjs');
  return hash(password, `$${ident}$${String(cost).padStart(2, '0')}$${salt}`);
}

export function saltFor(scheme: string, size?: number): string {
  const isBcrypt = scheme === 'bcrypt' || scheme === 'blowfish';
  return randomText(generator(), ALPHABET, isBcrypt ? 22 : (size ?? (scheme.startsWith('md5') ? 8 : 16)));
}

export function hashPassword(password: string, scheme: string, options: HashOptions): string | Promise<string> {
  const { salt = saltFor(scheme, options.saltSize), rounds } = options;
  if (!/^[./\dA-Za-z]*$/.test(salt)) fail('invalid characters in salt');
  if (password.length > 4096) pastLimit('The length of the password', 4096);
  const bytes = (longestSalt: number): [Buffer, Buffer] =>
    salt.length > longestSalt
      ? fail(`the salt is longer than ${longestSalt} characters`)
      : [Buffer.from(password), Buffer.from(salt)];
  switch (scheme.replace(/_crypt$/, '')) {
    case 'md5':
      return md5Crypt(...bytes(8));
    case 'sha256':
    case 'sha512': {
      const wide = scheme.startsWith('sha512');
      if (rounds !== undefined && (rounds < 1000 || rounds > MOST_ROUNDS))
        fail(`rounds must be from 1000 to ${MOST_ROUNDS}`);
      return shaCrypt(wide, ...bytes(16), rounds ?? (wide ? 656_000 : 535_000));
    }
    case 'bcrypt':
    case 'blowfish':
      return bcrypt(password, salt, rounds ?? 12, options.ident ?? '2b');
    default:
      return fail(`the hash type '${scheme}' is not supported; use sha512, sha256, md5 or bcrypt`);
  }
}
