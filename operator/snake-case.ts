/** The names under which a role sees a spec's keys. The rules are odd, and roles depend on every oddity. */
import { dictFrom, isDict, type Value } from '../module_utils/values.ts';

const ACRONYMS = ['HTTP', 'URL', 'IP'];

const isCapital = (character = ''): boolean => character >= 'A' && character <= 'Z';
const isSmall = (character = ''): boolean => character >= 'a' && character <= 'z';

function setApart(key: string, acronym: string): string {
  const start = key.indexOf(acronym);
  if (start === -1) return key;
  const word = key[start + acronym.length] === 's' ? `${acronym}S` : acronym;
  const [before, after] = [key.slice(0, start), key.slice(start + word.length)];
  if (after === '') return `${before}_${word}`;
  return before === '' ? `${word}_${after}` : `${before}_${word}_${after}`;
}

function wordsOf(key: string): string[] {
  const words: string[] = [];
  let word = '';
  for (let index = 0; index < key.length; index++) {
    const [character, next] = [key.charAt(index), key.charAt(index + 1)];
    if (word !== '' && isCapital(character) && isSmall(next)) {
      words.push(word);
      word = character;
    } else if (word !== '' && isSmall(character) && isCapital(next)) {
      words.push(word + character);
      word = '';
    } else if (' _-'.includes(character)) {
      words.push(word);
      word = '';
    } else {
      word += character;
    }
  }
  return [...words, word];
}

export function snakeCase(key: string): string {
  const spaced = key.replace(/([a-z])(\d+)([a-z]\d+)/gi, '$1 $2 $3').replace(/^ +|(?<! ) +$/g, '');
  const words = wordsOf(ACRONYMS.reduce(setApart, spaced));
  const prefix = isCapital(spaced[0]) && !ACRONYMS.includes(words[0]?.toUpperCase() ?? '') ? '_' : '';
  return prefix + words.join('_').toLowerCase();
}

/** Converts keys at every depth. They come out sorted, which is the order in which a role's loops see them. */
export function snakeCaseKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(snakeCaseKeys);
  if (!isDict(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [snakeCase(key), snakeCaseKeys(item)] as const);
  return dictFrom(entries.sort(([a], [b]) => Number(a > b) - Number(a < b)));
}
