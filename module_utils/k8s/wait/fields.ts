/** The `wait_for` option: fields that must exist or have a value. */
import { RunbookError } from '../../errors.ts';
import { compactJson } from '../../json.ts';
import { pythonStr } from '../../python/repr.ts';
import type { Spec } from '../../spec/types.ts';
import { validateArguments } from '../../spec/validate.ts';
import { type Dict, isDict, type Value } from '../../values.ts';
import { sameJson, valueAt } from '../objects.ts';

/** Leads from a value to those below it. */
type Step = (value: Value) => Value[];

export interface FieldTest {
  readonly field: string;
  readonly steps: readonly Step[];
  /** Without it, the field need only exist. */
  readonly value: Value | undefined;
  /** Without it, the test is for every object of the task. */
  readonly kind: string | undefined;
}

const entrySpec = {
  field: { type: 'str', required: true },
  value: { type: 'raw' },
  kind: { type: 'str' },
} as const satisfies Spec;

const STEP = /(?:^|\.)((?:[^.[\]\s\\=]|\\\.)+)|\.?\[([^\]]+)\]/gy;
const FILTER = /^\?\(@\.([\w.]+) *== *(.+)\)$/;

function unquoted(text: string): string {
  return text.replace(/^(['"])(.*)\1$/, '$2');
}

/** A template or a quoted YAML scalar gives text, which stands for the number or boolean that it spells. */
function equals(found: Value | undefined, wanted: Value): boolean {
  if (found === undefined || found === null) return false;
  if (isDict(wanted) || Array.isArray(wanted) || isDict(found) || Array.isArray(found)) return sameJson(found, wanted);
  const [a, b] = [pythonStr(found), pythonStr(wanted)];
  return typeof found === 'boolean' || typeof wanted === 'boolean' ? a.toLowerCase() === b.toLowerCase() : a === b;
}

function child(key: string): Step {
  return (value) => {
    const found = Array.isArray(value) && /^-?\d+$/.test(key) ? value.at(Number(key)) : valueAt(value, key);
    return found === undefined ? [] : [found];
  };
}

function bracketStep(inside: string): Step | undefined {
  const items = (value: Value): Value[] => (Array.isArray(value) ? value : []);
  if (inside === '*') return items;
  if (!inside.startsWith('?')) return child(unquoted(inside));
  const [, path, wanted] = FILTER.exec(inside) ?? [];
  if (!path || !wanted) return undefined;
  return (value) => items(value).filter((item) => equals(valueAt(item, ...path.split('.')), unquoted(wanted)));
}

function parsePath(field: string): Step[] {
  const path = field
    .trim()
    .replace(/^\{(.*)\}$/, '$1')
    .replace(/^\$(?=\.)/, '');
  const parts = [...path.matchAll(STEP)];
  const steps = parts.map(([, name, inside = '']) => (name ? child(name.replaceAll('\\.', '.')) : bracketStep(inside)));
  const isWhole = parts.length > 0 && parts.map(([text]) => text).join('') === path;
  if (isWhole && steps.every((step) => step !== undefined)) return steps;
  throw new RunbookError(`wait_for: '${field}' is not the path of a field`, {
    hint: 'Write it as status.loadBalancer.ingress[0].ip. To wait for a value, give {field: status.phase, value: Bound}.',
  });
}

/** Takes a path, a map with `field`, or a list of either. */
export function parseFieldTests(option: Value | undefined): FieldTest[] {
  return [option ?? []].flat().map((entry) => {
    const given = isDict(entry) ? entry : { field: entry };
    const { field, value, kind } = validateArguments({ name: 'wait_for', spec: entrySpec }, given);
    return { field, value, kind, steps: parsePath(field) };
  });
}

export function appliesTo({ kind }: FieldTest, object: Dict): boolean {
  return kind === undefined || kind.toLowerCase() === pythonStr(object.kind ?? '').toLowerCase();
}

export function warnOfUnusedKinds(
  tests: readonly FieldTest[],
  objects: readonly Dict[],
  warn: (text: string) => void,
): void {
  for (const test of objects.length > 0 ? tests : []) {
    if (!objects.some((object) => appliesTo(test, object)))
      warn(`wait_for names the kind ${test.kind}, which the task has no object of`);
  }
}

/** A Service has `loadBalancer: {}` long before it has an address. */
function isFilled(value: Value): boolean {
  return isDict(value) || Array.isArray(value) ? Object.keys(value).length > 0 : value !== null && value !== '';
}

/** Why an object does not pass, or `undefined` if it does. Where the path leads to several values, one is enough. */
export function unmetField({ field, steps, value }: FieldTest, object: Dict): string | undefined {
  const found = steps.reduce<Value[]>((values, step) => values.flatMap(step), [object]);
  if (found.some((each) => (value === undefined ? isFilled(each) : equals(each, value)))) return undefined;
  if (value === undefined || found.length === 0) return `${field} is not set`;
  if (object.kind === 'Secret') return `${field} has another value`;
  return `${field} is ${found
    .map((each) => compactJson(each))
    .join(', ')
    .slice(0, 200)}, not ${compactJson(value)}`;
}
