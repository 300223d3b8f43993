import type { Position } from '../module_utils/errors.ts';
import type { Action, Diff } from '../module_utils/resources.ts';
import type { Dict, Value } from '../module_utils/values.ts';

/** One run of one task on one host. */
export interface TaskRef {
  /** Unique in the run. The hosts of one task share `step`. */
  readonly id: number;
  readonly step: number;
  readonly name: string;
  /** The module's short name, or a keyword such as `include_tasks`. */
  readonly module: string;
  /** Its result is what the playbook asked to print, as with `debug`. */
  readonly prints?: boolean | undefined;
  readonly host: string;
  readonly role?: string | undefined;
  readonly handler?: boolean | undefined;
  readonly position: Position;
}

export type TaskStatus = 'ok' | 'changed' | 'skipped' | 'failed';

export interface LoopItem {
  readonly index: number;
  readonly total: number;
  readonly label: Value;
}

export interface ResourceAddress {
  /** `Kind/namespace/name`, `Kind/name`, `release/namespace/name`, or `task/host/id` for a command. */
  readonly addr: string;
  readonly resource_type: string;
  readonly resource_name: string;
  readonly namespace?: string | undefined;
}

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  /** The remedy, or empty. */
  readonly detail: string;
  readonly address?: string | undefined;
  readonly range?: {
    readonly filename: string;
    readonly start: { readonly line: number; readonly column: number };
    readonly end: { readonly line: number; readonly column: number };
  };
  readonly snippet?: { readonly code: string; readonly start_line: number };
}

export interface HostStats {
  ok: number;
  changed: number;
  unreachable: number;
  failed: number;
  skipped: number;
  rescued: number;
  ignored: number;
}

interface ResourceHook {
  readonly resource: ResourceAddress;
  readonly id_key?: string | undefined;
  readonly id_value?: string | undefined;
}

interface ApplyHook extends ResourceHook {
  readonly action: Action;
  /** At the start and the end, why it changes; in between, why it waits. */
  readonly reason?: string | undefined;
}

interface ApplyEnd extends ApplyHook, Timed {
  readonly diff?: Diff | undefined;
  /** On an error: the write itself was accepted, and what followed it failed. */
  readonly written?: boolean | undefined;
}

interface Timed {
  readonly elapsed_seconds: number;
}

interface ProvisionHook {
  readonly resource: ResourceAddress;
  readonly provisioner: string;
}

interface ActionHook {
  readonly action: { readonly addr: string };
  readonly triggered_by: readonly string[];
}

export interface PlannedChange {
  readonly resource: ResourceAddress;
  readonly action: Action;
  readonly reason?: string | undefined;
  readonly diff?: Diff | undefined;
  readonly unverified?: boolean | undefined;
}

/** Objects and releases. A replacement counts as one add and one remove. */
export interface ChangeSummary {
  readonly add: number;
  readonly change: number;
  readonly remove: number;
  readonly operation: 'plan' | 'apply' | 'destroy';
}

/** What a state knows of one resource. */
export interface ResourceStatus {
  readonly resource: ResourceAddress;
  readonly state:
    | ('ready' | 'not_ready' | 'missing' | 'unknown')
    | ('created' | 'adopted' | 'pending')
    | ('leftover' | 'held' | 'kept' | 'forgotten');
  readonly reason?: string | undefined;
  readonly workloads?:
    | readonly {
        readonly kind: string;
        readonly name: string;
        readonly namespace: string;
        readonly ready: boolean;
        readonly reason?: string;
      }[]
    | undefined;
}

/** Events about resources have no task when a prune or `delete` causes them. */
type InTask = { readonly task?: TaskRef | undefined };

/** An event before it is masked and given its envelope. */
export type EventBody =
  | { readonly type: 'version'; readonly runbook: string; readonly ui: string }
  | { readonly type: 'play_start'; readonly play: { readonly name: string; readonly hosts: readonly string[] } }
  | { readonly type: 'task_start'; readonly task: TaskRef }
  | { readonly type: 'task_retry'; readonly task: TaskRef; readonly attempt: number; readonly retries_left: number }
  | ({
      readonly type: 'task_progress';
      readonly task: TaskRef;
      readonly reason?: string | undefined;
      readonly done?: number | undefined;
      readonly total?: number | undefined;
      /** Sent by the timer, not because something changed. */
      readonly heartbeat?: boolean | undefined;
    } & Timed)
  | ({
      /** With `item`, the end of one loop item; the task's own end follows, without it. */
      readonly type: 'task_complete';
      readonly task: TaskRef;
      readonly item?: LoopItem | undefined;
      readonly status: TaskStatus;
      readonly ignored?: boolean | undefined;
      readonly result: Dict;
      /** The result is meant to be read, as `debug`'s is. */
      readonly show_result?: boolean | undefined;
      /** The result holds a diff. The emitter sets it, so that a view need not read a result to find out. */
      readonly has_diff?: boolean | undefined;
      /** A plan cannot tell what the task would do; the result's `msg` says why. The emitter sets it. */
      readonly unknown?: boolean | undefined;
      /** For a failure: the message, its remedy and the line that caused it. */
      readonly diagnostic?: Diagnostic | undefined;
    } & Timed)
  | ({ readonly type: 'diagnostic'; readonly diagnostic: Diagnostic } & InTask)
  | ({
      readonly type: 'log';
      readonly text: string;
      readonly verbosity?: number;
      /** A line that a credential plugin wrote for the user. */
      readonly stream?: 'stderr';
    } & InTask)
  | ({ readonly type: 'refresh_start' | 'refresh_complete'; readonly hook: ResourceHook } & InTask)
  | ({
      readonly type: 'planned_change' | 'resource_drift';
      readonly change: PlannedChange;
      /** @internal Tells the object from one with its address in another cluster. It is not published. */
      readonly object?: string | undefined;
    } & InTask)
  | { readonly type: 'resource_status'; readonly status: ResourceStatus }
  | ({ readonly type: 'apply_start'; readonly hook: ApplyHook } & InTask)
  | ({ readonly type: 'apply_progress' | 'resource_waiting'; readonly hook: ApplyHook & Timed } & InTask)
  | ({ readonly type: 'apply_complete' | 'apply_errored'; readonly hook: ApplyEnd } & InTask)
  | ({
      readonly type: 'provision_start' | 'provision_complete' | 'provision_errored';
      readonly hook: ProvisionHook;
    } & InTask)
  | ({ readonly type: 'provision_progress'; readonly hook: ProvisionHook & { readonly output: string } } & InTask)
  | ({ readonly type: 'action_start' | 'action_complete'; readonly hook: ActionHook } & InTask)
  | ({ readonly type: 'action_progress'; readonly hook: ActionHook & { readonly message: string } } & InTask)
  | ({ readonly type: 'action_errored'; readonly hook: ActionHook & { readonly error: string } } & InTask)
  | {
      readonly type: 'change_summary';
      readonly changes: ChangeSummary;
    }
  | ({
      readonly type: 'recap';
      readonly hosts: Readonly<Record<string, Readonly<HostStats>>>;
      readonly exit_code: number;
      readonly interrupted: boolean;
    } & Timed);

export interface Envelope {
  readonly '@level': 'info' | 'warn' | 'error';
  readonly '@message': string;
  readonly '@module': 'runbook.ui';
  readonly '@timestamp': string;
}

export type RunEvent = Envelope & EventBody;

export type Emit = (event: EventBody) => void;

/** The events that can have one of these types. */
export type EventOf<Type extends EventBody['type'], From = EventBody> = From extends { readonly type: infer Own }
  ? Own extends Type
    ? From & { readonly type: Own }
    : never
  : never;
