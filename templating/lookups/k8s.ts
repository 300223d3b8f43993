import { RunbookError } from '../../module_utils/errors.ts';
import { readText } from '../../module_utils/files.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { failingAs, READ_FAILED } from '../../module_utils/k8s/failure.ts';
import { resolveKind } from '../../module_utils/k8s/preview-store.ts';
import { groupOf, nameOf, namespaceOf, textAt } from '../../module_utils/k8s/objects.ts';
import { findObjects } from '../../module_utils/k8s/search.ts';
import { authSpec, resourceSpec } from '../../module_utils/k8s/spec.ts';
import { toManifests } from '../../module_utils/manifests.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';
import { validateArguments } from '../../module_utils/spec/validate.ts';
import type { Dict, Value } from '../../module_utils/values.ts';
import { type BuiltinContext, withoutStrays } from './options.ts';

const spec = joinSpecs(authSpec, resourceSpec, {
  cluster_info: { type: 'str', choices: ['version', 'api_groups'] },
  api_version: { type: 'str', default: 'v1' },
  kind: { type: 'str' },
  resource_name: { type: 'str' },
  namespace: { type: 'str' },
  label_selector: { type: 'list', elements: 'str', default: [] },
  field_selector: { type: 'list', elements: 'str', default: [] },
});

async function clusterInfo(client: KubeClient, what: 'version' | 'api_groups'): Promise<Value> {
  if (what === 'version') return { kubernetes: await client.json({ path: '/version' }) };
  client.session.discovery.forget();
  return [...new Set((await client.groups()).map(({ apiVersion }) => groupOf(apiVersion)))];
}

export default async function k8s(_terms: Value[], options: Dict, context: BuiltinContext): Promise<Value[]> {
  const params = validateArguments(
    { name: 'k8s', spec, mutuallyExclusive: [['resource_definition', 'src']] },
    withoutStrays('k8s', options, spec, context),
    context,
  );
  const client = connect(params, context);
  if (params.cluster_info) return [await clusterInfo(client, params.cluster_info)];

  const file = params.src && (context.findFile(params.src, 'files') ?? params.src);
  const [definition = {}] = file ? toManifests(readText(file), { file }) : (params.resource_definition ?? []);
  const kind = textAt(definition, 'kind') ?? params.kind;
  if (!kind) {
    throw new RunbookError('Error: no Kind specified', {
      hint: 'Give the lookup a kind, a resource_definition or a src.',
    });
  }
  const search = {
    resource: await resolveKind(client, kind, textAt(definition, 'apiVersion') ?? params.api_version),
    namespace: namespaceOf(definition) ?? (params.namespace || client.defaultNamespace),
    name: nameOf(definition) || params.resource_name,
    labelSelector: params.label_selector.join(','),
    fieldSelector: params.field_selector.join(','),
  };
  return failingAs(READ_FAILED, () => findObjects(client, search));
}
