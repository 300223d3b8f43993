import { ModuleError } from '../../module_utils/errors.ts';
import { connect, type KubeClient } from '../../module_utils/k8s/client.ts';
import { isApiError } from '../../module_utils/k8s/errors.ts';
import { failingAs, READ_FAILED } from '../../module_utils/k8s/failure.ts';
import { numberAt, textAt, uidOf, versionOf } from '../../module_utils/k8s/objects.ts';
import { authSpec } from '../../module_utils/k8s/spec.ts';
import { applyDefinitions } from '../../module_utils/k8s/write/apply.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import type { Dict } from '../../module_utils/values.ts';

const spec = joinSpecs(authSpec, {
  state: { type: 'str', default: 'present', choices: ['present', 'absent'] },
  name: { type: 'str', required: true },
  namespace: { type: 'str', required: true },
  merge_type: { type: 'list', elements: 'str', choices: ['merge', 'strategic-merge'] },
  message: { type: 'str', required: true, reservedName: true },
  reason: { type: 'str', required: true },
  type: { type: 'str', choices: ['Normal', 'Warning'] },
  source: { type: 'dict' },
  reportingComponent: { type: 'str' },
  involvedObject: { type: 'dict' },
  appendTimestamp: { type: 'bool', default: false },
});

type EventParams = Params<typeof spec>;

const EVENTS = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };

/** `kubectl describe` finds an object's events by its UID. An object that cannot be read is named as it was given. */
async function referenceTo(client: KubeClient, given: Dict, eventNamespace: string): Promise<Dict> {
  const [kind, name] = [textAt(given, 'kind'), textAt(given, 'name')];
  const resource = kind && (await client.find(kind, textAt(given, 'apiVersion')));
  if (!resource || !name) return given;
  const namespace = textAt(given, 'namespace') || eventNamespace;
  const object = await client.get({ resource, namespace, name }).catch((error: unknown) => {
    if (isApiError(error, 403)) return undefined;
    throw error;
  });
  return {
    ...given,
    ...(resource.namespaced && { namespace }),
    ...(object && { uid: uidOf(object), resourceVersion: versionOf(object) }),
  };
}

async function fieldsOf(client: KubeClient, params: EventParams, name: string, now: Date): Promise<Dict> {
  const { namespace, message, reason, type, source, reportingComponent } = params;
  const [earlier, involvedObject] = await Promise.all([
    client.get({ resource: EVENTS, namespace, name }),
    referenceTo(client, params.involvedObject ?? { namespace }, namespace),
  ]);
  const repeated = earlier?.reason === reason ? earlier : undefined;
  const timestamp = now.toISOString().replace(/\.\d+/, '');
  return {
    message,
    reason,
    involvedObject,
    count: (numberAt(repeated, 'count') ?? 0) + 1,
    firstTimestamp: textAt(repeated, 'firstTimestamp') ?? timestamp,
    lastTimestamp: timestamp,
    ...(type && { type }),
    ...(source && { source }),
    ...(reportingComponent && { reportingComponent }),
  };
}

export default defineModule({
  name: 'k8s_event',
  spec,
  checkMode: 'full',
  async run(params, context) {
    const { state, namespace, appendTimestamp } = params;
    if (appendTimestamp && state === 'absent')
      throw new ModuleError('appendTimestamp cannot be used with state: absent');
    const now = new Date(context.clock.now());
    const name = appendTimestamp ? `${params.name}.${now.toISOString().replace(/\D/g, '')}` : params.name;
    const client = connect(params, context);
    const fields = state === 'absent' ? {} : await failingAs(READ_FAILED, () => fieldsOf(client, params, name, now));
    const definition = { apiVersion: 'v1', kind: 'Event', metadata: { name, namespace }, ...fields };
    return applyDefinitions(client, [definition], { state, mergeTypes: params.merge_type }, context);
  },
});
