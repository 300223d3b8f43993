import type { Clock, ModuleContext } from '../../module_utils/module.ts';
import { manifestLineMasker } from '../../module_utils/redaction.ts';
import type { Change, Gate, OpenOperation, ResourceRef } from '../../module_utils/resources.ts';
import type { Emit, PlannedChange, ResourceAddress, TaskRef } from '../../events/types.ts';
import type { Ledger, TaskPass } from './ledger.ts';

export interface GateOptions {
  readonly emit: Emit;
  readonly clock: Clock;
  readonly checkMode: boolean;
  /** Without it, events carry no diffs. */
  readonly diffMode: boolean;
  /** Absent for a prune or `delete`. */
  readonly task?: TaskRef | undefined;
  /** Keeps diffs, reasons and command output out of the events. */
  readonly noLog?: boolean | undefined;
  readonly ledger?: Ledger | undefined;
  /** Without it the ledger is told nothing. */
  readonly pass?: TaskPass | undefined;
}

export type TaskGate = Gate & Pick<ModuleContext, 'progress' | 'stream'>;

/** A count that only moves is reported no more often than this, in milliseconds. */
const COUNT_INTERVAL = 100;

export function addressOf(resource: ResourceRef, name: string = resource.name): ResourceAddress {
  const type = resource.type === 'release' ? 'release' : resource.kind;
  const { namespace } = resource;
  const addr = namespace ? `${type}/${namespace}/${name}` : `${type}/${name}`;
  return { addr, resource_type: type, resource_name: name, namespace };
}

/**
 * Turns what a module does into events and ledger entries. The events of one operation share one `resource` object,
 * by which in-flight.ts pairs them and adds the timed progress.
 */
export function createGate(options: GateOptions): TaskGate {
  const { emit, task, ledger, pass } = options;
  const begin: Gate['begin'] = async (change) =>
    options.checkMode ? preview(change, options) : apply(change, options);
  return {
    owner: ledger?.owner,
    async claim(resource, intent, live) {
      if (pass) await ledger?.claim(pass, resource, intent, live);
    },
    async refresh(resource, read) {
      const hook = { resource: addressOf(resource) };
      emit({ type: 'refresh_start', task, hook });
      try {
        return await read();
      } finally {
        emit({ type: 'refresh_complete', task, hook });
      }
    },
    begin,
    async change(change, write) {
      const operation = await begin(change);
      try {
        const result = await write(operation);
        await operation.complete();
        return result;
      } catch (error) {
        operation.fail();
        throw error;
      }
    },
    drift: (change) => emit({ type: 'resource_drift', task, change: describe(change, options) }),
    incomplete(why) {
      if (why === 'failed') ledger?.blockPrune(`task '${task?.name}' hid a failure`);
      else if (pass) ledger?.ran(pass.task, 'partly');
    },
    progress: progressReporter(options),
    stream: (run) => stream(run, options),
  };
}

function describe(change: Change, { diffMode, noLog }: GateOptions): PlannedChange {
  return {
    resource: addressOf(change.resource),
    action: change.action,
    reason: noLog ? undefined : change.reason,
    diff: diffMode && !noLog ? change.diff : undefined,
    unverified: change.unverified,
  };
}

/** `undefined` for a `generateName` prefix, which stands for a new object each time. */
function objectKey(resource: ResourceRef): string | undefined {
  if (resource.type === 'object' && resource.generated) return undefined;
  const group = resource.type === 'object' ? resource.apiVersion.replace(/\/?[^/]*$/, '') : '';
  return [resource.cluster.server, group, addressOf(resource).addr].join('\n');
}

function preview(change: Change, options: GateOptions): OpenOperation {
  let ended = false;
  return {
    written: () => Promise.resolve(),
    waiting: () => undefined,
    async complete() {
      const object = objectKey(change.resource);
      if (!ended)
        options.emit({ type: 'planned_change', task: options.task, change: describe(change, options), object });
      ended = true;
    },
    fail() {
      ended = true;
    },
  };
}

async function apply(change: Change, options: GateOptions): Promise<OpenOperation> {
  const { emit, clock, task, noLog, ledger, pass } = options;
  if (pass) await ledger?.beforeChange(pass, change);

  const { resource, action, reason } = describe(change, options);
  const started = clock.now();
  let id: { id_key: string; id_value: string } | undefined;
  let written = false;
  let ended = false;
  let lastReason: string | undefined;
  const timedHook = () => ({ resource, action, ...id, elapsed_seconds: Math.floor((clock.now() - started) / 1000) });
  emit({ type: 'apply_start', task, hook: { resource, action, reason } });
  return {
    async written(live) {
      written = true;
      const generated = live.name !== undefined && live.name !== resource.resource_name;
      id = generated ? { id_key: 'name', id_value: live.name } : { id_key: 'uid', id_value: live.uid };
      if (pass) await ledger?.written(pass, change, live);
    },
    waiting(why) {
      written = true;
      if (ended || noLog || why === lastReason) return;
      lastReason = why;
      emit({ type: 'resource_waiting', task, hook: { ...timedHook(), reason: why } });
    },
    async complete() {
      if (ended) return;
      ended = true;
      emit({ type: 'apply_complete', task, hook: { ...timedHook(), reason, diff: describe(change, options).diff } });
      if (pass) await ledger?.afterChange(pass, change);
    },
    fail() {
      if (ended) return;
      ended = true;
      const diff = written ? describe(change, options).diff : undefined;
      emit({ type: 'apply_errored', task, hook: { ...timedHook(), reason, written, diff } });
    },
  };
}

function progressReporter({ emit, clock, task, noLog }: GateOptions): TaskGate['progress'] {
  const started = clock.now();
  let last: { time: number; reason: string | undefined } | undefined;
  return ({ reason, done, total }) => {
    const time = clock.now();
    if (!task || (last && last.reason === reason && time - last.time < COUNT_INTERVAL)) return;
    last = { time, reason };
    const elapsed_seconds = Math.floor((time - started) / 1000);
    emit({ type: 'task_progress', task, reason: noLog ? undefined : reason, done, total, elapsed_seconds });
  };
}

/** An event costs far more than a line of a dump is worth. The task's result still has every line. */
const MOST_PROGRESS_LINES = 20_000;

async function stream<T>(run: (line: (text: string) => void) => Promise<T>, options: GateOptions): Promise<T> {
  const { emit, task, noLog } = options;
  if (!task) return run(() => undefined);
  const resource = { addr: `task/${task.host}/${task.id}`, resource_type: 'task', resource_name: task.name };
  const hook = { resource, provisioner: task.module };
  let ended = false;
  let shown = 0;
  const lines = manifestLineMasker((output) => {
    if (ended || noLog || !output.trim() || ++shown > MOST_PROGRESS_LINES) return;
    emit({ type: 'provision_progress', task, hook: { ...hook, output } });
  });
  const end = (type: 'provision_complete' | 'provision_errored'): void => {
    lines.flush();
    ended = true;
    emit({ type, task, hook });
  };
  emit({ type: 'provision_start', task, hook });
  try {
    const result = await run(lines.add);
    end('provision_complete');
    return result;
  } catch (error) {
    end('provision_errored');
    throw error;
  }
}
