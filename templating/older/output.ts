/** What a template gives up to ansible-core 2.18, where its output is text that may then be read as a literal. */
import { isTuple, PythonObject } from '../../module_utils/python/objects.ts';
import { checkTextLength } from '../python/bounds.ts';
import { defined, NOTHING } from '../python/markers.ts';
import { isList, isMapping, toText } from '../python/protocols.ts';
import { finalizeAsWritten } from '../runtime/finalize.ts';
import { parseLiteral } from './literal.ts';

/**
 * `text` is for a template file. `literals` turns text that looks like a list, a dict or a boolean into one.
 * `native` is for `jinja2_native`, which keeps a lone value, and reads any literal.
 */
export type Conversion = 'text' | 'literals' | 'native';

/** One template's rules. */
export class OlderRendering {
  readonly conversion: Conversion;
  /** The results of `to_json` and its kin, which stay text when one is a template's whole output. */
  readonly #kept = new Set<string>();
  readonly #outer: OlderRendering | undefined;

  constructor(conversion: Conversion, outer?: OlderRendering) {
    this.conversion = conversion;
    this.#outer = outer;
  }

  /** The rules of a template that this one renders. A file's variables convert, though the file does not. */
  inner(conversion: Conversion = this.conversion === 'native' ? 'native' : 'literals'): OlderRendering {
    return new OlderRendering(conversion, this);
  }

  keep(text: string): void {
    this.#kept.add(text);
  }

  release(text: string): void {
    this.#kept.delete(text);
  }

  isKept(value: unknown): value is string {
    return typeof value === 'string' && this.#kept.has(value);
  }

  /** Kept text stays so in the template that asked for it. */
  handOver(result: unknown): void {
    if (this.isKept(result)) this.#outer?.keep(result);
  }
}

function hasLiteralForm(value: unknown): boolean {
  if (isList(value)) return value.every(hasLiteralForm);
  if (isMapping(value)) return Object.values(value).every(hasLiteralForm);
  return typeof value === 'number' ? Number.isFinite(value) : !(value instanceof PythonObject);
}

function fromText(text: string, conversion: Conversion): unknown {
  if (conversion === 'text' || (conversion === 'literals' && !/^(?:[[{]|True$|False$)/.test(text))) return text;
  const value = parseLiteral(text, conversion === 'native' ? 'python' : 'json');
  if (typeof value === 'string') return text.charAt(0) + value + text.charAt(0);
  return value === undefined ? text : value;
}

export class OlderOutput {
  readonly #rendering: OlderRendering;
  readonly #texts: string[] = [];
  /** The only value so far, which may never have to be text. */
  #first: unknown;
  #length = 0;

  constructor(rendering: OlderRendering) {
    this.#rendering = rendering;
  }

  readonly write = (given: unknown): undefined => {
    const isEmpty = given === NOTHING || (given === null && this.#rendering.conversion !== 'native');
    const value = isEmpty ? '' : finalizeAsWritten(defined(given));
    if (this.#first === undefined) {
      this.#first = value;
      return;
    }
    if (this.#texts.length === 0) this.#add(this.#first);
    this.#add(value);
  };

  #add(value: unknown): void {
    const text = toText(value);
    this.#length += text.length;
    checkTextLength(this.#length);
    this.#texts.push(text);
  }

  result(): unknown {
    const { conversion } = this.#rendering;
    const first = this.#first;
    if (this.#texts.length > 0) {
      const text = this.#texts.join('');
      this.#rendering.release(text);
      return fromText(text, conversion);
    }
    if (first === undefined) return conversion === 'native' ? null : '';
    if (this.#rendering.isKept(first) || (conversion === 'native' && typeof first !== 'string')) return first;
    // Writing a list or dict out and reading it again would give the same.
    const isContainer = isMapping(first) || (isList(first) && !isTuple(first));
    if (conversion === 'literals' && isContainer && hasLiteralForm(first)) return first;
    return fromText(toText(first), conversion);
  }
}
