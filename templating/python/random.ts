import { makeInteger } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { checkItemCount } from './bounds.ts';
import { isInteger } from './numbers.ts';
import { isScalar, toText } from './protocols.ts';

/** Gives 32 random bits. */
export type Generator = () => number;

const WORDS = 624;

function seedWords(seed: unknown): number[] {
  if (!isScalar(seed)) fail('a seed must be a number or a string');
  const bytes = Buffer.from(toText(seed));
  const digest = process.getBuiltinModule('node:crypto').createHash('sha512').update(bytes).digest('hex');
  let rest = isInteger(seed) ? BigInt(seed) : BigInt(`0x${bytes.toString('hex')}${digest}`);
  if (rest < 0n) rest = -rest;
  const words: number[] = [];
  do {
    words.push(Number(rest & 0xffffffffn));
    rest >>= 32n;
  } while (rest > 0n);
  return words;
}

/** The Mersenne Twister, seeded as Python does, so that `random(seed=...)` picks what it picked under Ansible. */
function twister(key: readonly number[]): Generator {
  const state = new Uint32Array(WORDS);
  const at = (index: number): number => state[index % WORDS] ?? 0;
  const spread = (index: number, factor: number): number => Math.imul(at(index - 1) ^ (at(index - 1) >>> 30), factor);
  state[0] = 19650218;
  for (let index = 1; index < WORDS; index++) state[index] = spread(index, 1812433253) + index;
  let place = 1;
  const stir = (factor: number, added: number): void => {
    state[place] = (at(place) ^ spread(place, factor)) + added;
    if (++place === WORDS) [state[0], place] = [at(WORDS - 1), 1];
  };
  for (let turn = 0; turn < Math.max(WORDS, key.length); turn++)
    stir(1664525, (key[turn % key.length] ?? 0) + (turn % key.length));
  for (let turn = 1; turn < WORDS; turn++) stir(1566083941, -place);
  state[0] = 0x80000000;
  let next = 0;
  return () => {
    const joined = (at(next) & 0x80000000) | (at(next + 1) & 0x7fffffff);
    let word = at(next + 397) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    state[next] = word;
    next = (next + 1) % WORDS;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  };
}

/** With no seed, the system's secure generator. */
export function generator(seed: unknown = null): Generator {
  if (seed !== null) return twister(seedWords(seed));
  return () => process.getBuiltinModule('node:crypto').randomInt(2 ** 32);
}

export function randomBelow(next: Generator, limit: number | bigint): number | bigint {
  if (limit <= 0) fail('there is nothing to choose from');
  const bits = BigInt(limit).toString(2).length;
  for (;;) {
    let value = 0n;
    for (let done = 0; done < bits; done += 32)
      value |= BigInt(next() >>> Math.max(32 - (bits - done), 0)) << BigInt(done);
    if (value < limit) return makeInteger(value);
  }
}

export function choose<T>(next: Generator, items: readonly T[]): T {
  return items[Number(randomBelow(next, items.length))] as T;
}

export function randomText(next: Generator, alphabet: string, length: number): string {
  checkItemCount(length * 10);
  const choices = Array.from(alphabet);
  return Array.from({ length }, () => choose(next, choices)).join('');
}

export function shuffled<T>(next: Generator, given: readonly T[]): T[] {
  const items = [...given];
  for (let index = items.length - 1; index > 0; index--) {
    const other = Number(randomBelow(next, index + 1));
    [items[index], items[other]] = [items[other] as T, items[index] as T];
  }
  return items;
}
