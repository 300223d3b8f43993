/** The `validate` option: definitions against the OpenAPI schemas that the cluster publishes. */
import { compactJson } from '../json.ts';
import { type Dict, isDict, type Value } from '../values.ts';
import type { KubeClient } from './client.ts';
import { type ApiResource, apiPath } from './discovery.ts';
import { isApiError } from './errors.ts';
import { dictAt, dictsAt, nameOf, textAt, without } from './objects.ts';
import { isClosed, type Violation, violationsOf } from './openapi.ts';
import { explainIfOlder } from './version.ts';

export interface Findings {
  readonly errors: string[];
  readonly warnings: string[];
}

const OPENAPI_V3_MINOR = 24;

async function loadSchemas(client: KubeClient, apiVersion: string): Promise<Dict> {
  const document = await client.json({ path: `/openapi/v3${apiPath(apiVersion)}` }).catch(async (error: unknown) => {
    // A server that publishes no schema gives a plain 404. The task then warns that it validated nothing.
    if (!isApiError(error, 404)) throw error;
    const tooOld = await explainIfOlder(client, OPENAPI_V3_MINOR, 'validate');
    if (tooOld) client.context.warn(tooOld);
    return {};
  });
  return dictAt(document, 'components', 'schemas');
}

type SchemaStore = Map<string, Dict>;

/** By session. A group's schemas are megabytes of JSON. */
const builtInSchemas = new WeakMap<object, SchemaStore>();

async function schemasOf(client: KubeClient, apiVersion: string, ofTask: SchemaStore): Promise<Dict> {
  const ofSession: SchemaStore = builtInSchemas.get(client.session) ?? new Map();
  builtInSchemas.set(client.session, ofSession);
  // A CRD's group has a dot, and any task may change its schema.
  const store = apiVersion.includes('.') ? ofTask : ofSession;
  const schemas = store.get(apiVersion) ?? (await loadSchemas(client, apiVersion));
  store.set(apiVersion, schemas);
  return schemas;
}

function schemaOf(schemas: Dict, { apiVersion, kind }: ApiResource): Dict | undefined {
  const describes = (type: Dict): boolean =>
    type.kind === kind && [textAt(type, 'group'), textAt(type, 'version')].filter(Boolean).join('/') === apiVersion;
  return Object.values(schemas)
    .filter(isDict)
    .find((schema) => dictsAt(schema, 'x-kubernetes-group-version-kind').some(describes));
}

function explain({ path, problem }: Violation): string {
  return `resource definition validation error at ${path.join('.') || 'the top'}: ${problem}`;
}

const CONSTRAINTS = ['properties', 'additionalProperties', 'required', 'enum', '$ref', 'allOf', 'anyOf', 'oneOf'];

/** Many a CRD takes any field at all, or any under `spec`. */
function describesNothing(schema: Dict, strict: boolean): boolean {
  const fields = without(dictAt(schema, 'properties'), 'apiVersion', 'kind', 'metadata', 'status');
  const isOpenMap = (field: Value): boolean =>
    isDict(field) && field.type === 'object' && !CONSTRAINTS.some((keyword) => keyword in field);
  return Object.values(fields).every(isOpenMap) && (!isClosed(schema, strict) || 'spec' in fields);
}

/** To the server a null is an absent field. */
function dropNullField(this: unknown, _key: string, value: unknown): unknown {
  return value === null && !Array.isArray(this) ? undefined : value;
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
    const schemas = resource ? await schemasOf(client, resource.apiVersion, loaded) : {};
    const schema = resource && schemaOf(schemas, resource);
    const plain = JSON.parse(compactJson(definition), dropNullField) as Dict;
    const about = (text: string): string => `${kind} ${nameOf(definition)}: ${text}`;
    if (!schema || describesNothing(schema, strict)) {
      const missing = `Could not find schema for ${schema ? 'the fields of ' : ''}object kind ${kind} with API version ${apiVersion}`;
      findings.warnings.push(about(`${missing}, so it was not validated`));
    }
    const violations = schema ? violationsOf(schema, plain, { schemas, strict }) : [];
    findings.errors.push(...violations.map((violation) => about(explain(violation))));
  }
  return findings;
}
