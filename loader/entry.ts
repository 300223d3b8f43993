import type { Position } from '../module_utils/errors.ts';
import { isVariableName } from '../module_utils/python/names.ts';
import { pythonStr, pythonType } from '../module_utils/python/repr.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { dictGet } from '../module_utils/values.ts';
import {
  keyPositionOf,
  positionOf,
  type SourceValue,
  Tagged,
  type SourceDict as YamlMapping,
} from '../module_utils/yaml/parse.ts';
import { type SourceDict, UnsafeText } from '../templating/source.ts';
import { asWritten, isMapping, trustData } from './data.ts';
import type { Field } from './playbook.ts';
import { report, type Site } from './site.ts';

function isUnsafe(value: SourceValue | undefined): boolean {
  return value instanceof Tagged && value.tag === 'unsafe';
}

/** One mapping of a playbook, such as a play or a task. Reading a key as the wrong shape reports a problem. */
export class PlaybookEntry {
  readonly keys: readonly string[];
  readonly position: Position;
  readonly site: Site;
  readonly #mapping: YamlMapping;

  constructor(mapping: YamlMapping, site: Site, fallback: Position) {
    this.#mapping = mapping;
    this.keys = Object.keys(mapping);
    this.position = positionOf(mapping) ?? fallback;
    this.site = site;
  }

  has(key: string): boolean {
    return Object.hasOwn(this.#mapping, key);
  }

  /** A key with no value is as good as absent. */
  raw(key: string): NonNullable<SourceValue> | undefined {
    return dictGet(this.#mapping, key) ?? undefined;
  }

  at(key: string): Position {
    return positionOf(this.#mapping, key) ?? this.position;
  }

  atKey(key: string): Position {
    return keyPositionOf(this.#mapping, key) ?? this.position;
  }

  invalid(key: string, message: string, hint?: string): undefined {
    report(this.site, 'invalid-playbook', message, this.atKey(key), hint);
  }

  field(key: string): Field | undefined {
    const value = this.raw(key);
    return value === undefined ? undefined : this.#trusted(value, this.at(key));
  }

  /** One value or a list of them. */
  fields(key: string): Field[] {
    const value = this.raw(key);
    if (value === undefined) return [];
    if (!Array.isArray(value)) return [this.#trusted(value, this.at(key))];
    return value.map((item, index) => this.#trusted(item, positionOf(value, index) ?? this.at(key)));
  }

  isUnsafe(key: string): boolean {
    return isUnsafe(this.raw(key));
  }

  /** As `fields`, for bare expressions. */
  conditions(key: string): Field[] {
    const raw = this.raw(key);
    const whole = isUnsafe(raw) ? this.field(key) : undefined;
    const fields = whole ? [whole.value].flat().map((value) => ({ ...whole, value })) : this.fields(key);
    return fields.map(({ value, position }, index) => {
      const isMarked = whole !== undefined || (Array.isArray(raw) && isUnsafe(raw[index]));
      return { value: isMarked && typeof value === 'string' ? new UnsafeText(value) : value, position };
    });
  }

  /** The same mapping, read for another load. */
  within(site: Site): PlaybookEntry {
    return new PlaybookEntry(this.#mapping, site, this.position);
  }

  text(key: string): string | undefined {
    const value = this.raw(key);
    if (value === undefined || typeof value === 'string') return value;
    if (Array.isArray(value) || isMapping(value)) {
      return this.invalid(key, `'${key}' must be text, not a ${pythonType(value)}`);
    }
    return pythonStr(asWritten(this.field(key)?.value));
  }

  texts(key: string): string[] {
    return this.fields(key).map(({ value }) => pythonStr(asWritten(value)));
  }

  child(key: string): PlaybookEntry | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    if (isMapping(value)) return new PlaybookEntry(value, this.site, this.at(key));
    return this.invalid(key, `'${key}' must be a mapping, not a ${pythonType(value)}`);
  }

  variables(key: string): SourceDict | undefined {
    const child = this.child(key);
    for (const name of child?.keys.filter((each) => !isVariableName(each)) ?? []) {
      child?.invalid(name, `Invalid variable name '${name}'`, 'Use letters, digits and _, and start with a letter.');
    }
    return child && (this.field(key)?.value as SourceDict);
  }

  /** Reports each key that is not one of `known`. `what` is "a Play" or the like. */
  allowOnly(known: readonly string[], what: string, keys: readonly string[] = this.keys): void {
    for (const key of keys.filter((each) => !known.includes(each))) {
      const message = `'${key}' is not a valid attribute for ${what}`;
      report(this.site, 'unknown-keyword', message, this.atKey(key), didYouMean(key, known));
    }
  }

  /** Warns of keywords that Ansible takes here and then does nothing with. */
  warnOfIneffective(keys: readonly string[], what: string): void {
    for (const key of keys.filter((each) => this.has(each))) {
      const message = `'${key}' has no effect on ${what}`;
      this.site.problems.push({ code: 'ineffective-keyword', severity: 'warning', message, position: this.atKey(key) });
    }
  }

  #trusted(value: SourceValue, position: Position): Field {
    return { value: trustData(value, this.site.loading.options.vault, position, this.site.written), position };
  }
}

/** The items of a list, with their places. `what` is "tasks" or the like. */
export function listItems(
  value: SourceValue | undefined,
  what: string,
  site: Site,
  position: Position,
): { readonly value: SourceValue; readonly position: Position }[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) {
    return value.map((item, index) => ({ value: item, position: positionOf(value, index) ?? position }));
  }
  const hint = isMapping(value) ? "Start each entry with '- '." : undefined;
  report(site, 'invalid-playbook', `Expected a list of ${what}, but found a ${pythonType(value)}`, position, hint);
  return [];
}
