import { RunbookError } from '../errors.ts';
import type { Value } from '../values.ts';
import { formatPath, type Path } from './tree.ts';

export type ValueType = 'raw' | 'string' | 'json' | 'file';

export interface Assignment {
  readonly path: Path;
  /** A whole number of a `raw` entry is a `bigint`: Helm keeps it apart from the floats of a values file. */
  readonly value: Value;
}

/** Helm's own bound on a list index. */
const LARGEST_INDEX = 65_536;

class Cursor {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  get ended(): boolean {
    return this.#at >= this.#text.length;
  }

  skip(character: string): boolean {
    const found = this.#text[this.#at] === character;
    if (found) this.#at++;
    return found;
  }

  /** Reads up to one of `stops`. A backslash makes the next character plain. */
  until(stops: string): string {
    let read = '';
    while (!this.ended && !stops.includes(this.#text.charAt(this.#at))) {
      this.skip('\\');
      read += this.#text.charAt(this.#at++);
    }
    return read;
  }

  /** Reads up to a comma that is outside JSON's strings and brackets. */
  json(): string {
    const rest = this.#text.slice(this.#at);
    let depth = 0;
    let end = rest.length;
    for (const { 0: token, index } of rest.matchAll(/"(?:[^"\\]|\\.)*"|[[\]{},]/g)) {
      if (token === '[' || token === '{') depth++;
      if (token === ']' || token === '}') depth--;
      if (token !== ',' || depth > 0) continue;
      end = index;
      break;
    }
    this.#at += end;
    return rest.slice(0, end);
  }
}

function readPath(cursor: Cursor): Path {
  const path: (string | number)[] = [];
  do {
    path.push(cursor.until('=[,.'));
    while (cursor.skip('[')) {
      const index = cursor.until(']');
      if (!/^\d+$/.test(index) || Number(index) > LARGEST_INDEX || !cursor.skip(']')) {
        throw new RunbookError(`a list index must be a number from 0 to ${LARGEST_INDEX}`);
      }
      path.push(Number(index));
    }
  } while (cursor.skip('.'));
  // The text is not quoted back: after a stray comma it is the tail of a value, perhaps a password.
  if (!cursor.skip('=')) throw new RunbookError('a key has no value');
  if (path.includes('')) throw new RunbookError('a key is empty');
  return path;
}

function typed(text: string): Value {
  const word = text.toLowerCase();
  if (word === 'true' || word === 'false') return word === 'true';
  if (word === 'null') return null;
  const whole = /^(?:0|[1-9]\d*|[-+]\d+)$/.test(text) ? BigInt(text) : undefined;
  return whole !== undefined && BigInt.asIntN(64, whole) === whole ? whole : text;
}

function readJson(text: string, subject: string): Value {
  try {
    return text.trim() === '' ? null : (JSON.parse(text) as Value);
  } catch {
    throw new RunbookError(`${subject} is not valid JSON`);
  }
}

function readValue(cursor: Cursor, type: ValueType, path: Path): Value {
  if (type === 'json') return readJson(cursor.json(), `the value of ${formatPath(path)}`);
  const convert = type === 'raw' ? typed : String;
  if (!cursor.skip('{')) return convert(cursor.until(','));
  const items: Value[] = [];
  do items.push(convert(cursor.until(',}')));
  while (cursor.skip(','));
  if (!cursor.skip('}')) throw new RunbookError(`the list of ${formatPath(path)} must end with '}'`);
  return items;
}

/** Ansible splits a raw entry as a shell would, so playbooks quote it or double its backslashes. Other quotes are text. */
function withoutShellQuoting(text: string): string {
  const unwrap = (part: string): string => /^(?:"([^"]*)"|'([^']*)')$/.exec(part)?.slice(1).join('') ?? part;
  const [key = '', ...value] = unwrap(text).split('=');
  const parts = value.length === 0 ? [key] : [key.replace(/["']/g, ''), unwrap(value.join('='))];
  return parts.join('=').replace(/\\\\(?=[.,])/g, '\\');
}

/** Reads one `set_values` entry, such as `a.b[0]=1,c={x,y}`, as `helm --set` and its relatives do. */
export function parseAssignments(text: string, type: ValueType): Assignment[] {
  if (type === 'json' && text.trimStart().startsWith('{')) return [{ path: [], value: readJson(text, 'it') }];
  const cursor = new Cursor(type === 'raw' ? withoutShellQuoting(text) : text);
  const assignments: Assignment[] = [];
  while (!cursor.ended) {
    const path = readPath(cursor);
    assignments.push({ path, value: readValue(cursor, type, path) });
    cursor.skip(',');
  }
  return assignments;
}
