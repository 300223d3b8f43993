import type { Ajv, ErrorObject } from 'ajv';
import { didYouMean } from '../module_utils/suggest.ts';
import { dictFrom, isDict } from '../module_utils/values.ts';
import { type Path, withHint } from './finding.ts';

export interface ShapeFault {
  readonly path: Path;
  readonly message: string;
  readonly keyword: string;
}

export interface Conformed {
  /** The data less each part that has the wrong type, so that the other rules can still read the rest. */
  readonly value: unknown;
  readonly faults: readonly ShapeFault[];
}

const TYPE_WORDS: Readonly<Record<string, string>> = {
  object: 'a map',
  array: 'a list',
  string: 'a string',
  boolean: 'true or false',
};

let validator: Promise<Ajv> | undefined;

async function createValidator(): Promise<Ajv> {
  const { Ajv } = await import('ajv');
  return new Ajv({ allErrors: true, verbose: true, strict: false, validateSchema: false });
}

function describe({ instancePath, keyword, params, parentSchema, data, message }: ErrorObject): ShapeFault {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const subject = path.length > 0 ? `'${path.join('.')}'` : 'The top level';
  const fault = (text: string): ShapeFault => ({ path, keyword, message: `${subject} ${text}` });
  switch (keyword) {
    case 'additionalProperties': {
      const key = String(params.additionalProperty);
      const hint = didYouMean(key, Object.keys(parentSchema?.properties ?? {}));
      return { ...fault(withHint(`has the unknown key '${key}'`, hint)), path: [...path, key] };
    }
    case 'required':
      return fault(`needs '${params.missingProperty}'`);
    case 'enum':
      return fault(`must be one of ${params.allowedValues.join(', ')}, not '${String(data)}'`);
    case 'type': {
      const types: string[] = [params.type].flat();
      return fault(`must be ${types.map((type) => TYPE_WORDS[type] ?? `a ${type}`).join(' or ')}`);
    }
    case 'minLength':
      return fault('is empty');
    default:
      return fault(message ?? 'is not valid');
  }
}

function without(value: unknown, paths: readonly Path[]): unknown {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return undefined;
  const below = (key: string): Path[] => paths.filter((path) => path[0] === key).map((path) => path.slice(1));
  const kept = Object.entries(value as object)
    .map(([key, item]) => [key, without(item, below(key))] as const)
    .filter(([, item]) => item !== undefined);
  return isDict(value) ? dictFrom(kept) : kept.map(([, item]) => item);
}

/** Checks data against a JSON Schema. */
export async function conform(schema: object, data: unknown): Promise<Conformed> {
  const validate = (await (validator ??= createValidator())).compile(schema);
  validate(data);
  const faults = (validate.errors ?? []).filter(({ keyword }) => keyword !== 'if').map(describe);
  const mistyped = faults.filter(({ keyword }) => keyword === 'type').map(({ path }) => path);
  return { value: without(data, mistyped), faults };
}

/** The schema of a map with these keys and no others. */
export function closedMap(properties: object, required: readonly string[] = []): object {
  return { type: 'object', properties, required, additionalProperties: false };
}

export function mapOf(values: object): object {
  return { type: 'object', additionalProperties: values };
}

export function listOf(items: object): object {
  return { type: 'array', items };
}
