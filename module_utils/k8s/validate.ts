/** The `validate` option: definitions against the OpenAPI schemas that the cluster publishes. */
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { compactJson } from '../json.ts';
import { type Dict, isDict, type Value } from '../values.ts';
import type { KubeClient } from './client.ts';
import { type ApiResource, apiPath } from './discovery.ts';
import { isApiError } from './errors.ts';
import { dictAt, dictsAt, nameOf, textAt, without } from './objects.ts';
import { explainIfOlder } from './version.ts';

export interface Findings {
  readonly errors: string[];
  readonly warnings: string[];
}

const KEPT = [
  '$ref',
  'type',
  'required',
  'enum',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];

function mapValues(dict: Dict, change: (value: Value) => Value): Dict {
  return Object.fromEntries(Object.entries(dict).map(([key, value]) => [key, change(value)]));
}

/** OpenAPI as JSON Schema. Patterns are left to the server, as they are in Go's syntax. */
function toJsonSchema(schema: Value, strict: boolean): Value {
  if (!isDict(schema)) return schema;
  const convert = (inner: Value): Value => toJsonSchema(inner, strict);
  const converted = Object.fromEntries(Object.entries(schema).filter(([keyword]) => KEPT.includes(keyword)));
  for (const keyword of ['items', 'additionalProperties']) {
    if (schema[keyword] !== undefined) converted[keyword] = convert(schema[keyword]);
  }
  for (const keyword of ['allOf', 'anyOf', 'oneOf']) {
    // The branches only constrain fields that their parent lists, so they cannot be closed.
    if (schema[keyword]) converted[keyword] = dictsAt(schema, keyword).map((branch) => toJsonSchema(branch, false));
  }
  if (!isDict(schema.properties)) return converted;
  const open = schema['x-kubernetes-preserve-unknown-fields'] || schema['x-kubernetes-embedded-resource'] || !strict;
  return {
    ...(open ? {} : { additionalProperties: false }),
    ...converted,
    properties: mapValues(schema.properties, convert),
  };
}

const OPENAPI_V3_MINOR = 24;

type Schemas = (resource: ApiResource) => ValidateFunction | undefined;

async function loadSchemas(client: KubeClient, apiVersion: string, strict: boolean): Promise<Schemas> {
  const document = await client.json({ path: `/openapi/v3${apiPath(apiVersion)}` }).catch(async (error: unknown) => {
    // A server that publishes no schema gives a plain 404. The task then warns that it validated nothing.
    if (!isApiError(error, 404)) throw error;
    const tooOld = await explainIfOlder(client, OPENAPI_V3_MINOR, 'validate');
    if (tooOld) client.context.warn(tooOld);
    return {};
  });
  const published = dictAt(document, 'components', 'schemas');
  const ajv = new Ajv({ strict: false, allErrors: true, validateSchema: false, meta: false, inlineRefs: false });
  ajv.addSchema({ components: { schemas: mapValues(published, (schema) => toJsonSchema(schema, strict)) } }, 'api');
  return ({ kind }) => {
    const describes = (type: Dict): boolean =>
      type.kind === kind && [textAt(type, 'group'), textAt(type, 'version')].filter(Boolean).join('/') === apiVersion;
    const name = Object.keys(published).find((key) =>
      dictsAt(published, key, 'x-kubernetes-group-version-kind').some(describes),
    );
    return name === undefined ? undefined : ajv.getSchema(`api#/components/schemas/${name}`);
  };
}

type SchemaStore = Map<string, Schemas>;

/** By session. Compiling a group's schemas costs far more than the rest of a task. */
const builtInSchemas = new WeakMap<object, SchemaStore>();

async function schemasOf(
  client: KubeClient,
  apiVersion: string,
  strict: boolean,
  ofTask: SchemaStore,
): Promise<Schemas> {
  const ofSession: SchemaStore = builtInSchemas.get(client.session) ?? new Map();
  builtInSchemas.set(client.session, ofSession);
  // A CRD's group has a dot, and any task may change its schema.
  const store = apiVersion.includes('.') ? ofTask : ofSession;
  const key = `${apiVersion} ${strict}`;
  const schemas = store.get(key) ?? (await loadSchemas(client, apiVersion, strict));
  store.set(key, schemas);
  return schemas;
}

function explain({ instancePath, keyword, params, message }: ErrorObject): string {
  const path = instancePath.slice(1).replaceAll('/', '.').replaceAll('~1', '/');
  const problem =
    keyword === 'additionalProperties'
      ? `Additional properties are not allowed ('${params.additionalProperty}' was unexpected)`
      : message;
  return `resource definition validation error at ${path || 'the top'}: ${problem}`;
}

/** Many a CRD takes any field at all, or any under `spec`. */
function describesNothing(schema: Dict): boolean {
  const fields = without(dictAt(schema, 'properties'), 'apiVersion', 'kind', 'metadata', 'status');
  const isOpenMap = (field: Value): boolean =>
    isDict(field) && Object.keys(field).join() === 'type' && field.type === 'object';
  return Object.values(fields).every(isOpenMap) && (schema.additionalProperties !== false || 'spec' in fields);
}

export async function validateDefinitions(
  client: KubeClient,
  definitions: readonly Dict[],
  { strict, version }: { readonly strict: boolean; readonly version?: string | undefined },
): Promise<Findings> {
  const findings: Findings = { errors: [], warnings: [] };
  const running = version && textAt(await client.json({ path: '/version' }), 'gitVersion');
  const minor = (text: string): string | undefined => /\d+\.\d+/.exec(text)?.[0];
  if (version && running && minor(version) !== minor(running)) {
    findings.warnings.push(
      `validate.version is ${version}, but only the cluster's own schemas (${running}) can be checked against`,
    );
  }
  const loaded: SchemaStore = new Map();
  for (const definition of definitions) {
    const [kind = '', apiVersion = 'v1'] = [textAt(definition, 'kind'), textAt(definition, 'apiVersion')];
    const resource = await client.find(kind, apiVersion);
    const schemas = resource && (await schemasOf(client, resource.apiVersion, strict, loaded));
    const check = resource && schemas?.(resource);
    // To the server a null is an absent field.
    const plain: unknown = JSON.parse(compactJson(definition), (_key, value: unknown) => value ?? undefined);
    const about = (text: string): string => `${kind} ${nameOf(definition)}: ${text}`;
    if (!check || describesNothing(check.schema as Dict)) {
      const missing = `Could not find schema for ${check ? 'the fields of ' : ''}object kind ${kind} with API version ${apiVersion}`;
      findings.warnings.push(about(`${missing}, so it was not validated`));
    }
    if (check && !check(plain)) findings.errors.push(...(check.errors ?? []).map((error) => about(explain(error))));
  }
  return findings;
}
