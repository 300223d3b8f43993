/** One call of a module. */
import { readFileSync } from 'node:fs';
import { type Executor, type ModuleCall, Unreachable } from '../../executors/executor.ts';
import { inProcess } from '../../executors/in-process.ts';
import { findFile } from '../../loader/search.ts';
import { isVaultText, Vault } from '../../loader/vault.ts';
import { ModuleError, RunbookError } from '../../module_utils/errors.ts';
import type { ModuleContext, ModuleDefinition, ModuleEntry } from '../../module_utils/module.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { READ_AHEAD } from '../../module_utils/read-ahead.ts';
import type { ResourceRef } from '../../module_utils/resources.ts';
import { type Dict, isDict } from '../../module_utils/values.ts';
import { renderFile } from '../../templating/index.ts';
import type { Prepared } from './arguments.ts';
import { addressOf, createGate, type TaskGate } from '../tracking/gate.ts';
import type { TaskRun } from '../model.ts';
import { definedKeys, failure, type Outcome, warn } from './outcome.ts';
import { createPlayAccess } from './play-access.ts';

export interface Call {
  readonly executor: Executor;
  readonly module: ModuleEntry;
  readonly definition: ModuleDefinition;
  readonly prepared: Prepared;
  /** What the `environment` keywords add. */
  readonly environment: ModuleCall['environment'] | undefined;
  readonly async?: ModuleCall['async'];
  readonly checkMode: boolean;
  readonly diffMode: boolean;
  /** From `timeout` or `async`. */
  readonly limit?: { readonly seconds: number; readonly failure: ModuleError } | undefined;
}

/** What a module says on the side while it runs. */
interface Notes {
  show: boolean;
  readonly warnings: Set<string>;
}

function refuseSharedObject({ frame, host, task }: TaskRun, resource: ResourceRef): void {
  if (!frame.parallel || (resource.type === 'object' && resource.generated)) return;
  const { claims, ancestors } = frame.parallel;
  const { addr } = addressOf(resource);
  const group = resource.type === 'object' ? resource.apiVersion.replace(/\/?[^/]*$/, '') : '';
  const key = [host.name, resource.cluster.server, group, addr].join('\n');
  const other = claims.get(key);
  if (other && other !== task && !ancestors.has(other)) {
    throw new RunbookError(`${addr} is also written by the task at line ${other.position.line}, in no fixed order`, {
      hint: 'Make one of the two tasks depend on the other.',
    });
  }
  claims.set(key, task);
}

function readBytes({ batch }: TaskRun, path: string): Buffer {
  const bytes = readFileSync(path);
  if (!isVaultText(bytes.toString('latin1', 0, 20))) return bytes;
  const vault = batch.run.project.options.vault ?? new Vault();
  const plain = vault.decryptBytes(bytes.toString(), { file: path, line: 1, column: 1 });
  vault.secret(plain.toString());
  return plain;
}

function createContext(taskRun: TaskRun, call: Call, signal: AbortSignal, notes: Notes): ModuleContext {
  const { batch, scope, ref, noLog, tracker } = taskRun;
  const { emit, ledger, verbosity = 0, prompt } = batch.run.options;
  const { checkMode, diffMode, environment } = call;
  const env = environment ? { ...batch.context.env, ...environment } : batch.context.env;
  const gate = createGate({
    emit,
    clock: batch.context.clock,
    checkMode,
    diffMode,
    task: ref,
    noLog,
    ledger,
    pass: tracker?.pass,
  });
  const { clock, cwd, shared, secret } = batch.context;
  // Spreading the run's context and the gate into this would cost more than the rest of a small task.
  const own: Omit<ModuleContext, keyof TaskGate> = {
    clock,
    cwd,
    shared,
    secret,
    host: ref.host,
    checkMode,
    diffMode,
    verbosity,
    env,
    signal,
    play: createPlayAccess(taskRun, call.prepared, () => (notes.show = true)),
    warn(message) {
      notes.warnings.add(message);
      warn(batch.run, message, taskRun);
    },
    findFile(name, folder) {
      const path = findFile(name, folder, scope.searchPath(), env);
      tracker?.found(path);
      return path;
    },
    readFile: (path) => readBytes(taskRun, path),
    renderFile: (path, options) => renderFile(path, scope.environment(), options),
    prompt: prompt ?? (() => Promise.resolve(undefined)),
  };
  const claim: TaskGate['claim'] = async (resource, intent, live) => {
    refuseSharedObject(taskRun, resource);
    await gate.claim(resource, intent, live);
  };
  return Object.assign(own, gate, { claim });
}

function moduleCall({ batch, task, scope, noLog }: TaskRun, call: Call): ModuleCall {
  return {
    module: call.module,
    definition: call.definition,
    args: call.prepared.args,
    environment: call.environment ?? {},
    runEnv: batch.context.env,
    writtenName: task.actionName,
    variables: scope,
    searchPath: () => scope.searchPath(),
    noLog,
    plan: batch.run.options.plan === true,
    async: call.async,
  };
}

/** Adds the keys that Ansible adds to every module's result. */
function complete(result: Dict, taskRun: TaskRun, { warnings }: Notes): Dict {
  for (const stream of ['stdout', 'stderr']) {
    const text = result[stream];
    if (typeof text === 'string')
      result[`${stream}_lines`] ??= text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  }
  for (const warning of Array.isArray(result.warnings) ? result.warnings : []) {
    warnings.add(pythonStr(warning));
    warn(taskRun.batch.run, pythonStr(warning), taskRun);
  }
  if (warnings.size > 0) result.warnings = [...warnings];
  result.failed ??= result.rc !== undefined && result.rc !== 0;
  result.changed ??= false;
  return result;
}

/** A task that is tried again has to see the cluster afresh. */
function keepsReadAhead({ task }: TaskRun, { executor, module }: Call): boolean {
  return executor === inProcess && module.traits.keepsReadAhead === true && !task.retries && task.until.length === 0;
}

/** Never rejects: whatever goes wrong is in the outcome. */
export async function invoke(taskRun: TaskRun, call: Call): Promise<Outcome> {
  const { executor, checkMode, limit } = call;
  const { signal: interrupt, clock } = taskRun.batch.context;
  const deadline = limit && new AbortController();
  const timer = limit && new AbortController();
  if (limit)
    void clock.sleep(limit.seconds * 1000, timer?.signal).then(
      () => deadline?.abort(limit.failure),
      () => undefined,
    );
  // Ansible's module names no object to the gate, so this run cannot show that the task has given one up.
  if (taskRun.tracker && executor !== inProcess && !call.module.python && call.module.traits.creates !== 'nothing')
    taskRun.batch.run.options.ledger?.ran(taskRun.tracker.pass.task, 'partly');
  const notes: Notes = { show: false, warnings: new Set() };
  try {
    const signal = deadline ? AbortSignal.any([interrupt, deadline.signal]) : interrupt;
    const context = createContext(taskRun, call, signal, notes);
    const run = (): ReturnType<Executor['run']> => executor.run(moduleCall(taskRun, call), context);
    const answer = await (keepsReadAhead(taskRun, call) ? run() : context.shared(READ_AHEAD).without(run));
    const result = complete(definedKeys(answer), taskRun, notes);
    // set_fact and include_vars report their variables under this key too, but they rank higher than facts.
    const { staged } = taskRun.scope;
    if (isDict(result.ansible_facts) && staged.set.size + staged.included.size === 0) {
      for (const [name, value] of Object.entries(result.ansible_facts)) staged.facts.set(name, value);
    }
    return {
      result,
      show: notes.show,
      unaskedDiff: !call.diffMode && executor !== inProcess,
      unpreviewed: checkMode && result.skipped === true,
    };
  } catch (error) {
    const stopped = interrupt.aborted ? new ModuleError('Interrupted') : deadline?.signal.aborted && limit?.failure;
    const { result } = failure(error);
    if (!stopped) return { result: error instanceof Unreachable ? result : complete(result, taskRun, notes), error };
    return { result: { ...result, ...(stopped.result as Dict), failed: true, msg: stopped.message }, error: stopped };
  } finally {
    timer?.abort();
  }
}
