/** The last checks on a live object before it is deleted. Each gives the reason to hold it, or nothing. */
import { isKept } from '../module_utils/helm/uninstall.ts';
import { CRD } from '../module_utils/k8s/foundations.ts';
import { dictsAt, groupKindOf, textAt, valueAt } from '../module_utils/k8s/objects.ts';
import { OWNER_ANNOTATION } from '../module_utils/resources.ts';
import type { Dict } from '../module_utils/values.ts';
import { describeObject, type Going, stayingInNamespace, stayingInstances } from './contents.ts';
import type { LiveObject } from './live.ts';
import type { Entry } from './record.ts';

export const KEEP_ANNOTATION = 'runbook.io/keep';

/** Deleting one of these takes data or other objects with it, so each is deleted only when `--allow` names it. */
export const GUARDED_KINDS = {
  Namespace: 'Namespace',
  CRD,
  PVC: 'PersistentVolumeClaim',
  PV: 'PersistentVolume',
} as const;

export type GuardedKind = keyof typeof GUARDED_KINDS;

const SYSTEM_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

export interface Subject extends LiveObject {
  readonly entry: Entry;
  readonly lineage: string;
  readonly allowed: readonly GuardedKind[];
  readonly going: Going;
  readonly stateHome: { readonly cluster: string; readonly namespace: string } | undefined;
}

type Guard = (subject: Subject) => string | false | Promise<string | false>;

const isNamespace = ({ object }: Subject): boolean => groupKindOf(object) === 'Namespace';

function listed(objects: readonly Dict[]): string {
  const more = objects.length > 3 ? ` and ${objects.length - 3} more` : '';
  return objects.slice(0, 3).map(describeObject).join(', ') + more;
}

const ownerAnnotation: Guard = ({ entry, sighting, lineage }) =>
  sighting.owner !== lineage &&
  entry.status !== 'adopted' &&
  `its ${OWNER_ANNOTATION} annotation no longer names this state`;

const keepAnnotation: Guard = ({ object }) => {
  const keep = valueAt(object, 'metadata', 'annotations', KEEP_ANNOTATION);
  if (keep !== undefined && keep !== 'false') return `it has the annotation ${KEEP_ANNOTATION}`;
  return isKept(object) && 'it has the annotation helm.sh/resource-policy: keep';
};

const controller: Guard = ({ object }) => {
  const owner = dictsAt(object, 'metadata', 'ownerReferences').find((reference) => reference.controller === true);
  return owner !== undefined && `${textAt(owner, 'kind')}/${textAt(owner, 'name')} controls it`;
};

const takenByHelm: Guard = ({ object, entry, going }) => {
  const [namespace, name] = ['namespace', 'name'].map((part) =>
    textAt(object, 'metadata', 'annotations', `meta.helm.sh/release-${part}`),
  );
  return (
    name !== undefined &&
    entry.status !== 'adopted' &&
    !going.releases.has(`${namespace}/${name}`) &&
    `the Helm release ${name} has taken it over`
  );
};

const systemNamespace: Guard = (subject) =>
  isNamespace(subject) && SYSTEM_NAMESPACES.includes(subject.entry.name) && 'it is a system namespace';

const holdsState: Guard = (subject) => {
  const { entry, stateHome } = subject;
  return (
    isNamespace(subject) &&
    stateHome?.cluster === entry.cluster &&
    stateHome.namespace === entry.name &&
    'it holds the state itself'
  );
};

const guardedKind: Guard = ({ object, allowed }) => {
  const name = (Object.keys(GUARDED_KINDS) as GuardedKind[]).find(
    (each) => GUARDED_KINDS[each] === groupKindOf(object),
  );
  return name !== undefined && !allowed.includes(name) && `deleting it needs --allow ${name}`;
};

const namespaceInUse: Guard = async (subject) => {
  const others = isNamespace(subject)
    ? await stayingInNamespace(subject.client, subject.entry.name, subject.going)
    : [];
  return others.length > 0 && `it still holds ${listed(others)}`;
};

const crdInUse: Guard = async ({ client, object, going }) => {
  const instances = groupKindOf(object) === CRD ? await stayingInstances(client, object, going) : [];
  return instances.length > 0 && `it still defines ${listed(instances)}`;
};

const guards = [
  ownerAnnotation,
  keepAnnotation,
  controller,
  takenByHelm,
  systemNamespace,
  holdsState,
  guardedKind,
  namespaceInUse,
  crdInUse,
];

export async function reasonToHold(subject: Subject): Promise<string | undefined> {
  for (const guard of guards) {
    const reason = await guard(subject);
    if (reason) return reason;
  }
  return undefined;
}
