/** What a state records. format.ts stores it. */
import { randomUUID } from 'node:crypto';
import { groupOf } from '../module_utils/k8s/objects.ts';

/** The `kind` of a Helm release. No Kubernetes kind is in lower case. */
export const RELEASE = 'release';

export interface Identity {
  cluster: string;
  /** Only its group is part of the identity. Empty for a release. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  /** While pending: `name` is only a `generateName` prefix. */
  readonly generated?: boolean | undefined;
}

/** Where a task ran when it named an object, and what it had read. */
export interface StoredInputs {
  readonly project: string;
  /** The project's revision. A task that was edited in a later one may have taken the object over. */
  readonly revision: number;
  readonly inventory?: string | undefined;
  readonly host: string;
  /** By name, a digest of each value that chooses the environment. */
  readonly selection?: Readonly<Record<string, string>> | undefined;
  /** Something that only a run can tell, if it read any. */
  readonly runTime?: string | undefined;
  /** The tasks that set the variables that it read. */
  readonly setBy?: readonly string[] | undefined;
}

/** An item of a loop that came from the project's own text. */
export interface StoredItem {
  /** The task that has the loop. */
  readonly loop: string;
  readonly digest: string;
  /** The tasks that set the variables that the loop read. */
  readonly setBy?: readonly string[] | undefined;
}

/** One task's wish for an object. The object is pruned only when an edit has withdrawn every one. */
export interface Want {
  /** The task's key. Without `inputs`, as format 1 has it: after the playbook's name. */
  readonly task: string;
  readonly items?: readonly StoredItem[] | undefined;
  /** Format 1 did not record them. */
  readonly inputs?: StoredInputs | undefined;
}

export interface StateEntry extends Identity {
  /** `pending`: a create was about to be sent, and its outcome is not known. */
  status: 'pending' | 'created' | 'adopted';
  /** An object's UID, or a release's first-deployed time. */
  uid?: string | undefined;
  /** While pending: when the create began. */
  since?: string | undefined;
  wantedBy: readonly Want[];
  /** Why the last complete run left it, though no task named it. */
  note?: string | undefined;
}

export interface ClusterAddress {
  readonly server: string;
  readonly kubeconfig?: readonly string[] | undefined;
  readonly context?: string | undefined;
  /** The cluster's other ids. */
  readonly aliases?: readonly string[] | undefined;
}

/** A task as the last run saw it. Of its text, it holds only digests. */
export interface StoredTask {
  readonly fingerprint: string;
  /** The last revision in which it was new, or gained something that could name an object. */
  readonly edited: number;
  /** The last in which its text or its files changed at all. */
  readonly changed: number;
  readonly isInclude?: true | undefined;
  readonly loop?: string | undefined;
  readonly items?: readonly string[] | undefined;
  /** By path from the project's folder. */
  readonly files?: Readonly<Record<string, string>> | undefined;
}

export interface ProjectIdentity {
  /** Its path in its repository, or outside one its file name. Several are joined by spaces. */
  readonly playbook: string;
  /** That of the repository, or else of the playbook. With a state in a file, it is relative to that. */
  readonly folder: string;
  /** The repository's origin, as `host/path`. */
  readonly remote?: string | undefined;
}

export interface StoredProject extends ProjectIdentity {
  /** Counts the runs that found a task edited. */
  revision: number;
  /** By key, the tasks that can create an object or set a variable. */
  tasks: Map<string, StoredTask>;
}

export interface StateRecord {
  readonly lineage: string;
  readonly clusters: Map<string, ClusterAddress>;
  readonly projects: Map<string, StoredProject>;
  /** By `keyOf`, in order of first creation. */
  readonly entries: Map<string, StateEntry>;
}

export function emptyRecord(): StateRecord {
  return { lineage: randomUUID(), clusters: new Map(), projects: new Map(), entries: new Map() };
}

export function keyOf({ cluster, apiVersion, kind, namespace, name, generated }: Identity): string {
  return [cluster, groupOf(apiVersion), kind, namespace ?? '', generated ? `${name}/*` : name].join('/');
}

/** Tells a cluster from one that was built again under the same context and address. */
export function clusterLabel(id: string): string {
  return /^[\da-f]{8}(?=-)/.exec(id)?.[0] ?? id;
}

export function addressText({ kind, namespace, name }: Pick<Identity, 'kind' | 'namespace' | 'name'>): string {
  return [kind, namespace, name].filter(Boolean).join('/');
}
