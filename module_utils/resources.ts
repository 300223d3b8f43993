import type { Settings } from './k8s/connection/settings.ts';
import type { Value } from './values.ts';

/** How to recognise a cluster and reach it again. */
export interface ClusterRef {
  readonly server: string;
  /** It holds credentials, so it is never shown or stored. */
  readonly settings: Settings;
  /** The UID of kube-system, or the server and a digest of its CA where that cannot be read. Asked once. */
  identify(): Promise<string>;
}

export interface ObjectRef {
  readonly type: 'object';
  readonly cluster: ClusterRef;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  /** Before a create with `generateName`, the prefix; `Operation.written` then gives the final name. */
  readonly name: string;
  readonly generated?: boolean;
}

export interface ReleaseRef {
  readonly type: 'release';
  readonly cluster: ClusterRef;
  readonly namespace: string;
  readonly name: string;
}

export type ResourceRef = ObjectRef | ReleaseRef;

/** What a task wants of a resource. `patched` covers every edit of something that the task would never create. */
export type Intent = 'present' | 'patched' | 'absent';

/** The live resource, as far as ownership goes. */
export interface LiveIdentity {
  /** An object's UID; a release's first-deployed time. */
  readonly uid: string;
  /** The value of the owner annotation, if the object has one. */
  readonly owner?: string | undefined;
}

/** Put on objects that runbook creates while state is on. Its value is the state's lineage. */
export const OWNER_ANNOTATION = 'runbook.io/owner';

/** Both sides with secrets already masked: objects, or text. */
export interface Diff {
  readonly before?: Value;
  readonly after?: Value;
  readonly before_header?: string;
  readonly after_header?: string;
  /** The same as one text, for playbooks that read it. The views show the two sides. */
  readonly prepared?: string;
}

export type Action = 'create' | 'update' | 'replace' | 'delete';

export interface Change {
  readonly resource: ResourceRef;
  readonly action: Action;
  /** A short phrase, such as "values changed". */
  readonly reason?: string | undefined;
  readonly diff?: Diff | undefined;
  /** A preview that the server could not check, because its namespace or CRD does not exist yet. */
  readonly unverified?: boolean | undefined;
}

/** A change in flight. */
export interface Operation {
  /** Call as soon as the server has accepted a create or replace, before any wait. */
  written(resource: LiveIdentity & { readonly name?: string }): Promise<void>;
  /** Says why the operation is not finished; shown until the next call. */
  waiting(reason: string): void;
}

/** A change that stays open until one of these is called. A later call of either does nothing more. */
export interface OpenOperation extends Operation {
  complete(): Promise<void>;
  fail(): void;
}

/** The one way that modules tell of objects and releases. Events and state both hang on it. */
export interface Gate {
  /** The lineage to put in `OWNER_ANNOTATION` on a create, or `undefined` with state off. */
  readonly owner: string | undefined;
  /** Names a resource that the task means, changed or not. `live` is absent when it does not exist. */
  claim(resource: ResourceRef, intent: Intent, live?: LiveIdentity): Promise<void>;
  /** Wraps the read of a resource. */
  refresh<T>(resource: ResourceRef, read: () => Promise<T>): Promise<T>;
  /** Wraps a write and its wait. In check mode `write` runs too, as a dry run, and the change is reported as planned. */
  change<T>(change: Change, write: (operation: Operation) => Promise<T>): Promise<T>;
  /** As `change`, for a write whose wait comes later, together with others. The caller must end it. */
  begin(change: Change): Promise<OpenOperation>;
  /** Reports that a resource no longer matches what was deployed. */
  drift(change: Change): void;
  /** Reports that the task left out some of what it would otherwise claim, or hid a failure, so nothing is pruned on its word. */
  incomplete(why: 'filtered' | 'failed'): void;
}
