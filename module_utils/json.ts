import { dictFrom, dictEntries, isDict, makeInteger, type Value } from './values.ts';

// JSON.parse and JSON.stringify lose integers past 2^53, so those travel through them as marked strings.
const MARK = '\u0000integer:';
const MARK_AS_JSON = JSON.stringify(MARK).slice(0, -1);
const LONG_NUMBER = /[:,[]\s*-?\d{16,}\s*[,\]}]/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function restoreIntegers(value: Value): Value {
  if (typeof value === 'string') return value.startsWith(MARK) ? makeInteger(BigInt(value.slice(MARK.length))) : value;
  if (Array.isArray(value)) return value.map(restoreIntegers);
  return isDict(value) ? dictFrom(dictEntries(value).map(([key, item]) => [key, restoreIntegers(item)])) : value;
}

/** Parses a server's reply, keeping large integers exact. Throws a `SyntaxError` as `JSON.parse` does. */
export function parseJson(text: string): Value {
  if (!LONG_NUMBER.test(text) || text.includes(MARK_AS_JSON)) return JSON.parse(text) as Value;
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) ? `${MARK_AS_JSON}${token}"` : token,
  );
  return restoreIntegers(JSON.parse(marked) as Value);
}

/** JSON with no spaces, for a request or an event. Large integers stay exact. */
export function compactJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    const mark = `${MARK}${Math.random()}:`;
    const marked = JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? mark + item : item));
    return marked
      .split(JSON.stringify(mark).slice(0, -1))
      .map((part, index) => (index === 0 ? part : part.replace('"', '')))
      .join('');
  }
}
