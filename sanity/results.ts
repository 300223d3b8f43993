/** Checks what a module really returned against its return docs. */
import type { ModuleEntry } from '../module_utils/module.ts';
import { dictGet, Float, isDict } from '../module_utils/values.ts';
import { DocLibrary } from './docs/library.ts';
import { isPlaceholder, type ModuleDoc, type ReturnDoc, type ReturnDocs } from './docs/types.ts';

type Result = Readonly<Record<string, unknown>>;

/** Any module may return these without documenting them. */
export const COMMON_RESULT_KEYS: readonly string[] = [
  'changed',
  'diff',
  'failed',
  'invocation',
  'msg',
  'skipped',
  'timedout',
  'warnings',
];

const isText = (value: unknown): boolean => typeof value === 'string';

const TYPE_TESTS: Readonly<Record<string, (value: unknown) => boolean>> = {
  bool: (value) => typeof value === 'boolean',
  complex: (value) => isDict(value) || Array.isArray(value),
  dict: isDict,
  float: (value) => typeof value === 'number' || value instanceof Float,
  int: (value) => Number.isInteger(value) || typeof value === 'bigint',
  list: Array.isArray,
  path: isText,
  str: isText,
};

function fits(type: string | undefined, value: unknown): boolean {
  return value === null || (dictGet(TYPE_TESTS, type ?? 'raw')?.(value) ?? true);
}

function* valueProblems(doc: ReturnDoc, value: unknown, name: string): Iterable<string> {
  if (!fits(doc.type, value)) yield `'${name}' is documented as ${doc.type}, and is not one`;
  if (Array.isArray(value) && !value.every((item) => fits(doc.elements, item))) {
    yield `'${name}' is documented as a list of ${doc.elements}, and holds something else`;
  }
  // The keys of a `complex` are all documented. Those of a `dict`, such as a Kubernetes object, need not be.
  for (const item of doc.contains ? [value].flat().filter(isDict) : []) {
    yield* keyProblems(doc.contains ?? {}, item, `${name}.`, doc.type === 'complex');
  }
}

function* keyProblems(returns: ReturnDocs, result: Result, prefix: string, closed: boolean): Iterable<string> {
  const anyKey = Object.entries(returns).find(([key]) => isPlaceholder(key))?.[1];
  for (const [key, value] of Object.entries(result)) {
    if (value === undefined || (prefix === '' && COMMON_RESULT_KEYS.includes(key) && !dictGet(returns, key))) continue;
    const doc = dictGet(returns, key) ?? anyKey;
    if (doc) yield* valueProblems(doc, value, prefix + key);
    else if (closed) yield `'${prefix}${key}' is returned but not documented`;
  }
}

function* absentKeys(returns: ReturnDocs, result: Result): Iterable<string> {
  // A task can fail or be skipped before the module has anything to say.
  if (result.failed || result.skipped) return;
  for (const [key, { returned = '' }] of Object.entries(returns)) {
    if (['always', 'success'].includes(returned) && !isPlaceholder(key) && dictGet(result, key) === undefined) {
      yield `'${key}' is documented with 'returned: ${returned}', and is missing`;
    }
  }
}

export function compareResult(returns: ReturnDocs, result: Result): string[] {
  return [...new Set([...keyProblems(returns, result, '', true), ...absentKeys(returns, result)])];
}

const library = new DocLibrary();
const docs = new Map<string, Promise<ModuleDoc>>();

/** `result` is what `run` returned or, for a failure, the error's result with `failed: true`. */
export async function checkResult({ name, docFile }: ModuleEntry, result: Result): Promise<string[]> {
  const doc = docs.get(docFile) ?? library.merged(docFile);
  docs.set(docFile, doc);
  return compareResult((await doc).returns ?? {}, result).map((problem) => `${name}: ${problem}`);
}
