/**
 * Checks a value against the OpenAPI schema of its kind. It reads only the parts of the schema that the value uses:
 * compiling a Deployment's whole schema takes longer than the rest of a run. Patterns are left to the server, as they
 * are in Go's syntax.
 */
import { type Dict, dictGet, isDict, type Value } from '../values.ts';
import { dictAt, dictsAt, numberAt, sameJson, textAt, textsAt } from './objects.ts';

export interface Violation {
  readonly path: readonly string[];
  readonly problem: string;
}

export interface Rules {
  /** The document's schemas by name, which `$ref` points into. */
  readonly schemas: Dict;
  /** A field that the schema does not list is an error. */
  readonly strict: boolean;
}

interface Place {
  readonly rules: Rules;
  readonly path: readonly string[];
  /** A branch of `allOf`, `anyOf` or `oneOf` only constrains some of the fields that its parent lists. */
  readonly isBranch: boolean;
}

const TYPES: Readonly<Record<string, (value: Value) => boolean>> = {
  object: isDict,
  array: Array.isArray,
  string: (value) => typeof value === 'string',
  boolean: (value) => typeof value === 'boolean',
  number: (value) => typeof value === 'number',
  integer: Number.isInteger,
};

function sizeProblems(schema: Dict, size: number, keyword: 'Length' | 'Items'): string[] {
  const unit = keyword === 'Length' ? 'characters' : 'items';
  const [least = 0, most = Infinity] = [numberAt(schema, `min${keyword}`), numberAt(schema, `max${keyword}`)];
  if (size < least) return [`must NOT have fewer than ${least} ${unit}`];
  return size > most ? [`must NOT have more than ${most} ${unit}`] : [];
}

function boundProblems(schema: Dict, value: Value): string[] {
  if (typeof value === 'string') return sizeProblems(schema, Array.from(value).length, 'Length');
  if (Array.isArray(value)) return sizeProblems(schema, value.length, 'Items');
  if (typeof value !== 'number') return [];
  const [least = -Infinity, most = Infinity] = [numberAt(schema, 'minimum'), numberAt(schema, 'maximum')];
  if (value < least) return [`must be >= ${least}`];
  return value > most ? [`must be <= ${most}`] : [];
}

/** Whether the schema refuses the fields that it does not list. */
export function isClosed(schema: Dict, strict: boolean): boolean {
  if (schema.additionalProperties !== undefined) return schema.additionalProperties === false;
  const keepsUnknown = schema['x-kubernetes-preserve-unknown-fields'] || schema['x-kubernetes-embedded-resource'];
  return strict && isDict(schema.properties) && !keepsUnknown;
}

function fieldProblems(schema: Dict, value: Dict, { rules, isBranch }: Place): string[] {
  const missing = textsAt(schema, 'required').filter((name) => !Object.hasOwn(value, name));
  const listed = dictAt(schema, 'properties');
  const checked = isClosed(schema, rules.strict && !isBranch) ? Object.keys(value) : [];
  const unknown = checked.filter((name) => !Object.hasOwn(listed, name));
  return [
    ...missing.map((name) => `must have required property '${name}'`),
    ...unknown.map((name) => `Additional properties are not allowed ('${name}' was unexpected)`),
  ];
}

function ownProblems(schema: Dict, value: Value, place: Place): string[] {
  const problems: string[] = [];
  const type = textAt(schema, 'type');
  if (type && dictGet(TYPES, type)?.(value) === false) problems.push(`must be ${type}`);
  if (Array.isArray(schema.enum) && !schema.enum.some((allowed) => sameJson(allowed, value)))
    problems.push('must be equal to one of the allowed values');
  problems.push(...boundProblems(schema, value));
  return isDict(value) ? [...problems, ...fieldProblems(schema, value, place)] : problems;
}

function branchViolations(schema: Dict, value: Value, place: Place): Violation[] {
  const tryEach = (keyword: string): Violation[][] =>
    dictsAt(schema, keyword).map((branch) => check(branch, value, { ...place, isBranch: true }));
  const matches = (tried: Violation[][]): number => tried.filter((each) => each.length === 0).length;
  const violations = tryEach('allOf').flat();
  const [any, one] = [tryEach('anyOf'), tryEach('oneOf')];
  if (any.length > 0 && matches(any) === 0)
    violations.push(...any.flat(), { path: place.path, problem: 'must match a schema in anyOf' });
  if (one.length > 0 && matches(one) !== 1)
    violations.push(...one.flat(), { path: place.path, problem: 'must match exactly one schema in oneOf' });
  return violations;
}

function innerViolations(schema: Dict, value: Value, place: Place): Violation[] {
  const checkInner = (inner: Value | undefined, key: string, item: Value): Violation[] =>
    isDict(inner) ? check(inner, item, { ...place, path: [...place.path, key] }) : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => checkInner(schema.items, String(index), item));
  if (!isDict(value)) return [];
  const listed = dictAt(schema, 'properties');
  return Object.entries(value).flatMap(([name, field]) =>
    checkInner(dictGet(listed, name) ?? schema.additionalProperties, name, field),
  );
}

function check(schema: Dict, value: Value, place: Place): Violation[] {
  const named = textAt(schema, '$ref')?.split('/').at(-1);
  return [
    ...(named ? check(dictAt(place.rules.schemas, named), value, { ...place, isBranch: false }) : []),
    ...ownProblems(schema, value, place).map((problem) => ({ path: place.path, problem })),
    ...branchViolations(schema, value, place),
    ...innerViolations(schema, value, place),
  ];
}

/** `value` is plain JSON. */
export function violationsOf(schema: Dict, value: Value, rules: Rules): Violation[] {
  return check(schema, value, { rules, path: [], isBranch: false });
}
