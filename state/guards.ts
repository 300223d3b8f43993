/** The last checks on a live object before it is deleted. Each gives the reason to hold it, or nothing. */
import { isKept } from '../module_utils/helm/uninstall.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { CRD } from '../module_utils/k8s/preview-store.ts';
import { dictsAt, groupKindOf, nameOf, liveIdentityOf, textAt, uidOf, valueAt } from '../module_utils/k8s/objects.ts';
import { OWNER_ANNOTATION } from '../module_utils/resources.ts';
import type { Dict } from '../module_utils/values.ts';
import { describeObject, type DeleteSet, stayingInNamespace, stayingInstances } from './contents.ts';
import { type StateEntry, RELEASE } from './record.ts';

const KEEP_ANNOTATION = 'runbook.io/keep';

/** Deleting one of these takes data or other objects with it, so each is deleted only when `--allow` names it. */
const GUARDED_KINDS = {
  Namespace: 'Namespace',
  CRD,
  PVC: 'PersistentVolumeClaim',
  PV: 'PersistentVolume',
} as const;

export type GuardedKind = keyof typeof GUARDED_KINDS;

const SYSTEM_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

export interface Deletion {
  readonly entry: StateEntry;
  readonly lineage: string;
  readonly allowed: readonly GuardedKind[];
  readonly deleting: DeleteSet;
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

const keepAnnotation: Guard = ({ object }) => {
  const keep = valueAt(object, 'metadata', 'annotations', KEEP_ANNOTATION);
  if (keep !== undefined && keep !== 'false') return `it has the annotation ${KEEP_ANNOTATION}`;
  return isKept(object) && 'it has the annotation helm.sh/resource-policy: keep';
};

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

const guardedKind: Guard = ({ object, allowed }) => {
  const name = (Object.keys(GUARDED_KINDS) as GuardedKind[]).find(
    (each) => GUARDED_KINDS[each] === groupKindOf(object),
  );
  return name !== undefined && !allowed.includes(name) && `deleting it needs --allow ${name}`;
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
