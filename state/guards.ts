/** The last checks on a live object before it is deleted. Each gives the reason to keep it, or nothing. */
import { isKept } from '../module_utils/helm/uninstall.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { CRD } from '../module_utils/k8s/preview-store.ts';
import { dictsAt, groupKindOf, nameOf, liveIdentityOf, textAt, uidOf, valueAt } from '../module_utils/k8s/objects.ts';
import { OWNER_ANNOTATION } from '../module_utils/resources.ts';
import type { Dict } from '../module_utils/values.ts';
import { describeObject, type DeleteSet, stayingInNamespace, stayingInstances } from './contents.ts';
import { type Dependents, PVC } from './dependents.ts';
import { type StateEntry, RELEASE } from './record.ts';

const KEEP_ANNOTATION = 'runbook.io/keep';

/** Deleting one of these takes data or other objects with it, so each is deleted only when `--allow` names it. */
const GUARDED_KINDS = {
  Namespace: 'Namespace',
  CRD,
  PVC,
  PV: 'PersistentVolume',
} as const;

export type GuardedKind = keyof typeof GUARDED_KINDS;

const SYSTEM_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

export interface Deletion {
  readonly entry: StateEntry;
  readonly lineage: string;
  readonly allowed: readonly GuardedKind[];
  readonly deleting: DeleteSet;
  readonly dependents: Dependents;
  /** The UIDs of the objects that this run's tasks named. */
  readonly wanted: ReadonlySet<string>;
  readonly stateHome: { readonly cluster: string; readonly namespace: string } | undefined;
}

/** The entry's own object, or for a release one that its uninstall would delete. */
type Subject = Deletion & { readonly client: KubeClient; readonly object: Dict };

type Guard = (subject: Subject) => string | false | Promise<string | false>;

const isNamespace = ({ object }: Subject): boolean => groupKindOf(object) === 'Namespace';

function listed(objects: readonly Dict[]): string {
  const more = objects.length > 3 ? ` and ${objects.length - 3} more` : '';
  return objects.slice(0, 3).map(describeObject).join(', ') + more;
}

const ownerAnnotation: Guard = ({ entry, object, lineage }) =>
  liveIdentityOf(object).owner !== lineage &&
  entry.status !== 'adopted' &&
  `its ${OWNER_ANNOTATION} annotation no longer names this state`;

function keepMark(object: Dict): string | false {
  const keep = valueAt(object, 'metadata', 'annotations', KEEP_ANNOTATION);
  if (keep !== undefined && keep !== 'false') return `the annotation ${KEEP_ANNOTATION}`;
  return isKept(object) && 'the annotation helm.sh/resource-policy: keep';
}

const keepAnnotation: Guard = ({ object }) => keepMark(object) && `it has ${keepMark(object)}`;

const controller: Guard = ({ object }) => {
  const owner = dictsAt(object, 'metadata', 'ownerReferences').find((reference) => reference.controller === true);
  return owner !== undefined && `${textAt(owner, 'kind')}/${textAt(owner, 'name')} controls it`;
};

const inStayingRelease: Guard = ({ object, deleting }) => {
  const [namespace, name] = ['namespace', 'name'].map((part) =>
    textAt(object, 'metadata', 'annotations', `meta.helm.sh/release-${part}`),
  );
  return (
    name !== undefined && !deleting.releases.has(`${namespace}/${name}`) && `the Helm release ${name} has taken it over`
  );
};

const takenByHelm: Guard = (subject) => subject.entry.status !== 'adopted' && inStayingRelease(subject);

const namedByTask: Guard = ({ object, wanted }) => wanted.has(uidOf(object)) && 'a task still names it';

const systemNamespace: Guard = (subject) =>
  isNamespace(subject) && SYSTEM_NAMESPACES.includes(nameOf(subject.object)) && 'it is a system namespace';

const holdsState: Guard = (subject) => {
  const { entry, object, stateHome } = subject;
  return (
    isNamespace(subject) &&
    stateHome?.cluster === entry.cluster &&
    stateHome.namespace === nameOf(object) &&
    'it holds the state itself'
  );
};

function flagNeeded(object: Dict, allowed: readonly GuardedKind[]): GuardedKind | undefined {
  const names = Object.keys(GUARDED_KINDS) as GuardedKind[];
  return names.find((name) => GUARDED_KINDS[name] === groupKindOf(object) && !allowed.includes(name));
}

const guardedKind: Guard = ({ object, allowed }) => {
  const flag = flagNeeded(object, allowed);
  return flag !== undefined && `deleting it needs --allow ${flag}`;
};

/** A chart's own Namespace or CRD goes with it if it is empty. Its volumes are never empty. */
const guardedVolume: Guard = (subject) =>
  groupKindOf(subject.object).startsWith('PersistentVolume') && guardedKind(subject);

/** A controller copies an owner's annotations to these, and leaves them when the owner loses them. */
const HISTORY_KINDS = ['ReplicaSet.apps', 'ControllerRevision.apps'];

const ownsWhatStays: Guard = async ({ client, object, deleting, dependents, allowed, wanted }) => {
  for (const owned of await dependents.ownedBy(client, object, deleting)) {
    const lead = `${describeObject(owned)} would go with it`;
    if (keepMark(owned) && !HISTORY_KINDS.includes(groupKindOf(owned))) return `${lead}, and has ${keepMark(owned)}`;
    if (wanted.has(uidOf(owned))) return `${lead}, and a task still names that`;
    const flag = flagNeeded(owned, allowed);
    if (flag !== undefined) return `${lead}, which needs --allow ${flag}`;
  }
  return false;
};

/** The StatefulSet says so itself, even where its PVCs cannot be listed or have no owner reference yet. */
const deletesItsVolumes: Guard = ({ object, allowed }) =>
  textAt(object, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted') === 'Delete' &&
  dictsAt(object, 'spec', 'volumeClaimTemplates').length > 0 &&
  !allowed.includes('PVC') &&
  'its PVCs would go with it, which needs --allow PVC';

const usedByWorkload: Guard = async ({ client, object, deleting, dependents }) => {
  const users = await dependents.usersOf(client, object, deleting);
  return users.length > 0 && `it is still used by ${listed(users)}`;
};

const namespaceInUse: Guard = async (subject) => {
  const others = isNamespace(subject)
    ? await stayingInNamespace(subject.client, nameOf(subject.object), subject.deleting)
    : [];
  return others.length > 0 && `it still holds ${listed(others)}`;
};

const crdInUse: Guard = async ({ client, object, deleting }) => {
  const instances = groupKindOf(object) === CRD ? await stayingInstances(client, object, deleting) : [];
  return instances.length > 0 && `it still defines ${listed(instances)}`;
};

const OBJECT_GUARDS = [
  ownerAnnotation,
  keepAnnotation,
  controller,
  takenByHelm,
  systemNamespace,
  holdsState,
  guardedKind,
  ownsWhatStays,
  deletesItsVolumes,
  usedByWorkload,
  namespaceInUse,
  crdInUse,
];

/** Helm deletes all that its stored manifest lists, whoever has it now and whatever goes with it. */
const MEMBER_GUARDS = [
  namedByTask,
  keepAnnotation,
  inStayingRelease,
  systemNamespace,
  holdsState,
  guardedVolume,
  ownsWhatStays,
  deletesItsVolumes,
  usedByWorkload,
  namespaceInUse,
  crdInUse,
];

async function firstReason(guards: readonly Guard[], subject: Subject): Promise<string | undefined> {
  for (const guard of guards) {
    const reason = await guard(subject);
    if (reason) return reason;
  }
  return undefined;
}

/** `objects` are what the deletion would remove: the entry's object, or the members of its release. */
export async function reasonToKeep(
  client: KubeClient,
  objects: readonly Dict[],
  deletion: Deletion,
): Promise<string | undefined> {
  const isRelease = deletion.entry.kind === RELEASE;
  const deleting = isRelease ? deletion.deleting.with(deletion.entry, objects) : deletion.deleting;
  for (const object of objects) {
    const reason = await firstReason(isRelease ? MEMBER_GUARDS : OBJECT_GUARDS, {
      ...deletion,
      deleting,
      client,
      object,
    });
    if (reason) return isRelease ? `an uninstall would delete ${describeObject(object)}, and ${reason}` : reason;
  }
  return undefined;
}
