import { ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { completeDefinitions, readDocuments, withDefaultNamespace } from '../../module_utils/k8s/definitions.ts';
import { failingAs, READ_FAILED } from '../../module_utils/k8s/failure.ts';
import { nameOf, namespaceOf, textAt, withMetadata } from '../../module_utils/k8s/objects.ts';
import { labelFilter } from '../../module_utils/k8s/selectors.ts';
import { authSpec, nameSpec, resourceSpec, waitForSpec, waitSpec } from '../../module_utils/k8s/spec.ts';
import { waitBeforeRead } from '../../module_utils/k8s/read-after-write/reads.ts';
import { type FieldTest, parseFieldTests, warnOfUnusedKinds } from '../../module_utils/k8s/wait/fields.ts';
import { type ApplyOptions, applyDefinitions } from '../../module_utils/k8s/write/apply.ts';
import { addressOf } from '../../module_utils/k8s/write/documents.ts';
import { isBlankText } from '../../module_utils/manifests.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { learnSecret } from '../../module_utils/redaction.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const spec = joinSpecs(authSpec, nameSpec, resourceSpec, waitSpec, waitForSpec, {
  state: { type: 'str', default: 'present', choices: ['absent', 'present', 'patched'] },
  force: { type: 'bool', default: false },
  template: { type: 'raw' },
  apply: { type: 'bool', default: false },
  server_side_apply: {
    type: 'dict',
    options: { field_manager: { type: 'str', required: true }, force_conflicts: { type: 'bool', default: false } },
  },
  merge_type: { type: 'list', elements: 'str', choices: ['merge', 'strategic-merge'] },
  subresource: { type: 'str', choices: ['status', 'scale', 'approval'] },
  recreate: { type: 'bool', default: false },
  append_hash: { type: 'bool', default: false },
  generate_name: { type: 'str' },
  label_selectors: { type: 'list', elements: 'str' },
  delete_all: { type: 'bool', default: false, aliases: ['all'] },
  delete_options: {
    type: 'dict',
    options: {
      propagationPolicy: { type: 'str', choices: ['Foreground', 'Background', 'Orphan'] },
      gracePeriodSeconds: { type: 'int' },
      preconditions: { type: 'dict', options: { resourceVersion: { type: 'str' }, uid: { type: 'str' } } },
    },
  },
  continue_on_error: { type: 'bool', default: false },
  hidden_fields: { type: 'list', elements: 'str' },
  validate: {
    type: 'dict',
    options: { fail_on_error: { type: 'bool' }, strict: { type: 'bool', default: true }, version: { type: 'str' } },
  },
});

type K8sParams = Params<typeof spec> & { readonly fields: readonly FieldTest[] };

async function appendHash(client: KubeClient, definition: Dict): Promise<Dict> {
  const field = nameOf(definition) ? 'name' : 'generateName';
  const name = textAt(definition, 'metadata', field);
  if (!name || definition.apiVersion !== 'v1') return definition;
  // The kind is part of what is hashed, however the task spells it.
  const kind = (await failingAs(READ_FAILED, () => client.find(textAt(definition, 'kind') ?? '')))?.kind;
  if (kind !== 'ConfigMap' && kind !== 'Secret') return definition;
  const { configHash } = await import('../../module_utils/config-hash.ts');
  return withMetadata(definition, { [field]: `${name}-${configHash({ ...definition, kind })}` });
}

async function validate(
  client: KubeClient,
  definitions: readonly Dict[],
  options: NonNullable<K8sParams['validate']>,
): Promise<void> {
  const { validateDefinitions } = await import('../../module_utils/k8s/validate.ts');
  const { errors, warnings } = await validateDefinitions(client, definitions, options);
  if (options.fail_on_error && errors.length > 0) throw new ModuleError(errors.join('\n'));
  for (const text of [...warnings, ...errors]) client.context.warn(text);
}

/** The live objects that a delete with no name means. */
async function selectLive(client: KubeClient, definition: Dict, params: K8sParams): Promise<Dict[]> {
  const [kind = '', apiVersion = 'v1'] = [textAt(definition, 'kind'), textAt(definition, 'apiVersion')];
  // Left as it is, the definition is treated like a named one, which knows what a kind that is not served means.
  const resource = await failingAs(READ_FAILED, () => client.find(kind, apiVersion));
  if (!resource) return [definition];
  const collection = { resource, namespace: namespaceOf(definition) };
  if (params.delete_all && resource.namespaced && !collection.namespace) {
    client.context.warn(`delete_all deleted no ${resource.kind}: no namespace is given`);
    return [];
  }
  await waitBeforeRead(client, collection);
  const options = { labelSelector: params.label_selectors?.join(','), metadataOnly: true };
  return (await failingAs(READ_FAILED, () => client.list(collection, options))).items.map(addressOf);
}

/**
 * As in Ansible, a definition that is null or empty leaves the options to name the object, and text with no document in
 * it means no object. With no kind either, the definition has rendered to nothing.
 */
function meantDocuments(documents: readonly Dict[] | undefined, params: K8sParams): readonly Dict[] {
  const { kind, name, src, template, state } = params;
  if (documents?.some((document) => Object.keys(document).length > 0)) return documents;
  if (!kind) return name && state === 'present' && documents?.length !== 0 ? [{}] : [];
  if (documents?.length !== 0) return documents ?? [{}];
  return name && !src && !template && !isBlankText(documents) ? [{}] : [];
}

/** Ansible passes over these in silence. */
function idleOptions(params: K8sParams, documents: readonly Dict[] | undefined): string[] {
  const { state, apply, force, wait_condition: condition } = params;
  const writes = state !== 'absent';
  const rules: [unknown, string][] = [
    [
      state === 'present' && !documents && !params.kind,
      'The task has neither a definition nor a kind, so it does nothing',
    ],
    [params.server_side_apply && !apply, 'server_side_apply has no effect without apply: true'],
    [writes && force && apply, 'force has no effect with apply: true'],
    [writes && force && params.merge_type?.length, 'merge_type has no effect with force: true'],
    [!writes && force, 'force has no effect with state: absent. See delete_options.gracePeriodSeconds'],
    [state === 'patched' && params.recreate, 'recreate has no effect with state: patched'],
    [params.delete_all && writes, 'delete_all has no effect without state: absent'],
    [params.delete_all && (documents || params.name), 'delete_all has no effect with a name or a definition'],
    [!writes && params.fields.length > 0, 'wait_for has no effect with state: absent'],
    [params.subresource && params.recreate, 'recreate has no effect with subresource'],
    [condition?.type && !params.wait, 'wait_condition has no effect without wait: true'],
    [condition?.reason && !condition.type, 'wait_condition has no effect without a type'],
  ];
  return rules.filter(([applies]) => applies).map(([, text]) => text);
}

function applyOptions(params: K8sParams): ApplyOptions {
  return {
    state: params.state,
    force: params.force,
    apply: params.apply,
    serverSide: params.server_side_apply,
    mergeTypes: params.merge_type,
    recreate: params.recreate ? { timeoutSeconds: params.wait_timeout } : undefined,
    deleteOptions: JSON.parse(JSON.stringify(params.delete_options ?? {})) as Dict,
    selected: params.label_selectors?.length ? labelFilter(params.label_selectors) : undefined,
    continueOnError: params.continue_on_error,
    hiddenFields: params.hidden_fields,
    wait: params,
    waitFor: params.fields,
    subresource: params.subresource,
  };
}

/** A delete by selector alone has one result, with a list of the server's replies. */
function asOneDelete(result: ModuleResult, params: K8sParams, context: ModuleContext): ModuleResult {
  const each = result.method ? [result] : (result.result as { results?: ModuleResult[] }).results;
  if (!each || each.some(({ error }) => error)) return result;
  const duration = each.reduce((longest, { duration = 0 }) => Math.max(longest, Number(duration)), 0);
  return {
    changed: result.changed,
    result: result.changed ? each.map((one) => one.result) : {},
    method: 'delete',
    duration: params.wait && !context.checkMode ? duration : undefined,
  };
}

export default defineModule({
  name: 'k8s',
  spec,
  mutuallyExclusive: [
    ['resource_definition', 'src'],
    ['merge_type', 'apply'],
    ['template', 'resource_definition'],
    ['template', 'src'],
    ['name', 'generate_name'],
  ],
  checkMode: 'full',
  async run(given, context) {
    const fields = parseFieldTests(given.wait_for);
    const params = { ...given, fields, wait: given.wait || (fields.length > 0 && given.state !== 'absent') };
    const documents = await readDocuments(params, context);
    const deleteAll = params.delete_all && documents === undefined;
    if (deleteAll && !params.kind) throw new ModuleError("'kind' option is required to specify the resource type.");
    let definitions = completeDefinitions(meantDocuments(documents, params), params);
    // Before anything can fail, and have the task's source shown.
    for (const definition of definitions) learnSecret(definition, context);
    for (const text of idleOptions(params, documents)) context.warn(text);
    if (definitions.length === 0) context.incomplete('filtered');
    const client = connect(params, context);
    definitions = withDefaultNamespace(definitions, client.defaultNamespace);
    warnOfUnusedKinds(fields, definitions, context.warn);
    if (params.append_hash) definitions = await Promise.all(definitions.map((each) => appendHash(client, each)));
    if (params.validate) await validate(client, definitions, params.validate);

    const selects = (definition: Dict): boolean =>
      params.state === 'absent' && !nameOf(definition) && (deleteAll || Boolean(params.label_selectors?.length));
    if (!definitions.some(selects)) return applyDefinitions(client, definitions, applyOptions(params), context);
    const selected = definitions.map(async (each) => (selects(each) ? selectLive(client, each, params) : [each]));
    const result = await applyDefinitions(client, (await Promise.all(selected)).flat(), applyOptions(params), context);
    return deleteAll || definitions.length > 1 ? result : asOneDelete(result, params, context);
  },
});
