/** Which ConfigMaps, Secrets, ServiceAccounts and PVCs a pod or a workload uses. */
import { dictAt, dictsAt, groupKindOf, textAt, valueAt } from '../module_utils/k8s/objects.ts';
import { type Dict, isDict, type Value } from '../module_utils/values.ts';

const TEMPLATE = ['spec', 'template', 'spec'];

/** By kind, the path to the spec of its pods. */
const POD_SPECS = new Map([
  ['Pod', ['spec']],
  ['ReplicationController', TEMPLATE],
  ['Deployment.apps', TEMPLATE],
  ['StatefulSet.apps', TEMPLATE],
  ['DaemonSet.apps', TEMPLATE],
  ['ReplicaSet.apps', TEMPLATE],
  ['Job.batch', TEMPLATE],
  ['CronJob.batch', ['spec', 'jobTemplate', ...TEMPLATE]],
  ['DeploymentConfig.apps.openshift.io', TEMPLATE],
  ['Rollout.argoproj.io', TEMPLATE],
]);

/** By kind, the fields of a pod's spec that give its name, or hold a `name`. */
const FIELDS = new Map([
  ['ConfigMap', ['configMap', 'configMapRef', 'configMapKeyRef']],
  ['Secret', ['secret', 'secretName', 'secretRef', 'secretKeyRef', 'nodePublishSecretRef', 'imagePullSecrets']],
  ['ServiceAccount', ['serviceAccountName', 'serviceAccount']],
  ['PersistentVolumeClaim', ['claimName']],
]);

export const USED_KINDS = [...FIELDS.keys()];

export function isWorkloadKind(groupKind: string): boolean {
  return POD_SPECS.has(groupKind);
}

/** Whether it will never start a container again. */
function isOver(object: Dict): boolean {
  const kind = groupKindOf(object);
  if (textAt(object, 'metadata', 'deletionTimestamp')) return true;
  if (kind === 'Pod') return ['Succeeded', 'Failed'].includes(textAt(object, 'status', 'phase') ?? '');
  if (kind === 'Job.batch') {
    const conditions = dictsAt(object, 'status', 'conditions');
    return conditions.some(({ type, status }) => (type === 'Complete' || type === 'Failed') && status === 'True');
  }
  // A Deployment keeps these as its history.
  const isOwned = dictsAt(object, 'metadata', 'ownerReferences').length > 0;
  return kind === 'ReplicaSet.apps' && isOwned && valueAt(object, 'spec', 'replicas') === 0;
}

function names(value: Value, fields: readonly string[], name: string): boolean {
  if (Array.isArray(value)) return value.some((item) => names(item, fields, name));
  if (!isDict(value)) return false;
  const isIt = (reference: Value): boolean => reference === name || textAt(reference, 'name') === name;
  return Object.entries(value).some(
    ([field, inner]) => (fields.includes(field) && [inner].flat().some(isIt)) || names(inner, fields, name),
  );
}

export function uses(object: Dict, kind: string, name: string): boolean {
  const path = POD_SPECS.get(groupKindOf(object));
  return path !== undefined && !isOver(object) && names(dictAt(object, ...path), FIELDS.get(kind) ?? [], name);
}
