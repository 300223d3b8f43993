/** Follows one task on one host, and sorts what it reads by what that can decide. */
import { basename, resolve } from 'node:path';
import { isMapping } from '../../loader/data.ts';
import { traitsOf } from '../../loader/playbook.ts';
import { expandPath } from '../../module_utils/files.ts';
import { compactJson } from '../../module_utils/json.ts';
import { convert } from '../../module_utils/spec/convert.ts';
import { CONNECTION_OPTION } from '../../module_utils/traits.ts';
import { type Dict, dictFrom, type Value } from '../../module_utils/values.ts';
import { assembled, needsRendering, render, type Source } from '../../templating/index.ts';
import type { Host, TaskRun } from '../model.ts';
import { hasFailed, type Outcome } from '../task/outcome.ts';
import { type HostReads, Inputs, type TaskReads } from './inputs.ts';
import { itemName } from './item-names.ts';
import type { TaskPass } from './ledger.ts';
import { mayCreate } from './outline.ts';
import { ReadTracker } from './read-tracker.ts';
import type { RunTracker } from './run-tracker.ts';
import { inspectSkipped } from './skipped.ts';

const URL = /^\w+:\/\//;

export class TaskTracker extends ReadTracker {
  /** The task with its present loop item, as the ledger is told of it. */
  pass: TaskPass;
  readonly #taskRun: TaskRun;
  readonly #task: TaskReads;
  readonly #reads: HostReads;
  readonly #outerItems: TaskPass['items'];
  readonly #changedHosts = new Set<string>();
  #loopIsKnown = false;
  /** The options that name its manifests, as text. */
  #sources = '';

  constructor(run: RunTracker, taskRun: TaskRun, key: string) {
    super(run);
    const { host, frame, task, batch } = taskRun;
    this.#taskRun = taskRun;
    this.#task = run.readsOf(key);
    this.#reads = run.readsOn(key, host.name);
    this.#outerItems = frame.includedBy?.items ?? [];
    this.pass = { task: key, host: host.name, items: this.#outerItems };
    for (const folder of taskRun.scope.searchPath()) run.folders.add(folder);
    run.selection.addAnswers(batch.answers);

    const outer = frame.includedBy && run.readsOn(frame.includedBy.task, host.name);
    const added = run.selection.isInInventory(host.name) ? undefined : run.changedHosts.get(host.name);
    for (const inputs of [this.#reads.inputs, this.#reads.loop]) inputs.add(outer?.inputs).add(added);
    this.#reads.conditions.add(outer?.conditions);
    // It may still be reading when the next task starts.
    if (task.async && task.poll) this.#reads.inputs.runTime ??= 'data in the background';
  }

  /** Runs `work`, counting what it reads for that part of the task. */
  async during<T>(part: 'conditions' | 'loop' | 'arguments' | 'nothing', work: () => Promise<T>): Promise<T> {
    const { into, files } = this;
    const { conditions, loop, inputs } = this.#reads;
    this.into = { conditions: [conditions], loop: [loop, inputs], arguments: [inputs], nothing: [] }[part];
    this.files = part === 'arguments' ? this.#task.files : undefined;
    try {
      return await work();
    } finally {
      Object.assign(this, { into, files });
    }
  }

  /** A kubeconfig's path or a token differs from one machine to the next, and decides nothing about what is wanted. */
  override async renderOptions(
    options: Source,
    renderPart: (part: Source) => Promise<Value | undefined>,
  ): Promise<Value | undefined> {
    const { creates } = traitsOf(this.#taskRun.task);
    const entries =
      isMapping(options) && creates !== 'nothing' && creates !== 'anything' ? Object.entries(options) : [];
    const connection = entries.filter(([name, value]) => CONNECTION_OPTION.test(name) && needsRendering(value));
    if (connection.length === 0) return renderPart(options);
    const others = await renderPart(assembled(dictFrom(entries.filter((entry) => !connection.includes(entry)))));
    const ofConnection = await this.during('nothing', () => renderPart(assembled(dictFrom(connection))));
    return { ...(others as Dict), ...(ofConnection as Dict) };
  }

  loopsOver(items: readonly Value[]): void {
    this.#loopIsKnown = true;
    for (const item of items) this.#task.items.add(itemName(item));
  }

  startItem(item: Value): void {
    this.pass = {
      ...this.pass,
      items: [...this.#outerItems, { loop: this.pass.task, name: itemName(item), value: item }],
    };
  }

  /** Call with the rendered arguments of a module or an include. */
  given(args: Dict): void {
    const { task, batch, scope } = this.#taskRun;
    const { reads, writes, finds } = traitsOf(task);
    this.#sources = compactJson([...reads, finds?.option ?? ''].map((name) => args[name] ?? null));
    const texts = (options: readonly string[]): string[] =>
      options.flatMap((name) => args[name]).filter((value) => typeof value === 'string');
    const locate = (path: string): string => resolve(batch.context.cwd, expandPath(path, batch.context.env));
    const address = texts(reads).find((text) => URL.test(text));
    if (address !== undefined && traitsOf(task).creates !== 'release') this.#reads.inputs.runTime ??= 'a URL';
    for (const [, name] of this.#sources.matchAll(/\$\{?(\w+)/g)) this.#reads.inputs.selection.add(`env:${name}`);
    // A plan serves such a file without looking for it.
    for (const path of texts(reads).map(locate)) if (this.run.written.has(path)) this.#reads.inputs.files.add(path);
    // To make a folder says nothing of the files in it.
    for (const path of args.state === 'directory' ? [] : texts(writes)) {
      this.run.written.set(locate(path), this.#task.files);
    }
    if (mayCreate(task)) this.run.namedFiles.addFor(task, args, scope.searchPath(), this.#task.files);
  }

  /** Call when a module has found a file. A kubeconfig, or the values of a release, decide no object's name. */
  found(path: string): void {
    const { creates } = traitsOf(this.#taskRun.task);
    const isManifest = creates !== 'release' && this.#sources.includes(compactJson(basename(path)).slice(1, -1));
    if (isManifest || creates === 'nothing' || creates === 'anything') this.read('file', path);
  }

  /** Call when `when` has skipped the task, or one item of it. */
  async skipped(): Promise<void> {
    if (mayCreate(this.#taskRun.task)) await inspectSkipped(this.#taskRun, this.run, this.#task);
  }

  changesHost(name: string): void {
    this.#changedHosts.add(name);
  }

  /** Passes what the task read on to what it set. `hosts` are those that share its outcome. */
  async finish(outcome: Outcome, hosts: readonly Host[]): Promise<void> {
    const { task, scope, frame } = this.#taskRun;
    const key = this.pass.task;
    // A handler runs only for the hosts that notified it.
    if (task.loop && (!this.#loopIsKnown || frame.inHandler)) this.#task.loopIsKnown = false;
    if (mayCreate(task)) this.#task.prunes = await this.#isTrue(scope.declared('runbook_prune'));

    const { sets } = traitsOf(task);
    const origin = (): Inputs =>
      new Inputs()
        .add(this.#reads.inputs)
        .add(this.#reads.conditions)
        .add({ setBy: new Set([key]) });
    for (const name of this.#changedHosts)
      this.run.changedHosts.set(name, origin().add(this.run.changedHosts.get(name)));
    for (const [delegate, { set, included }] of hasFailed(outcome) ? [] : scope.stagedByHost) {
      const names = [...set.keys(), ...included.keys()];
      const shared = names.length > 0 ? origin() : undefined;
      for (const host of delegate ? [delegate] : hosts) {
        const origins = this.run.originsOn(host);
        for (const name of names) {
          // include_vars ranks below set_fact and register, so it hides neither.
          const outranked = !set.has(name) && host.set.has(name);
          if (shared) origins.set(name, outranked ? origin().add(origins.get(name)) : shared);
        }
      }
    }
    const unset = outcome.result.skipped && sets === 'options' && 'args' in task.action ? task.action.args.values : {};
    for (const origins of hosts.map((host) => this.run.originsOn(host))) {
      for (const name of Object.keys(unset)) {
        origins.set(name, new Inputs().add(origins.get(name)).add({ skippedSetters: new Set([key]) }));
      }
      if (task.register) origins.set(task.register, new Inputs().add({ runTime: `the register '${task.register}'` }));
    }
  }

  async #isTrue(source: Source | undefined): Promise<boolean> {
    if (source === undefined) return false;
    // When unsure whether to delete, keep.
    return render(source, this.#taskRun.scope.environment())
      .then((value) => convert('bool', value ?? false))
      .catch(() => false);
  }
}

/** `work`, with its reads counted for that part of the task if there is a state. */
export function tracked<T>(
  { tracker }: TaskRun,
  part: Parameters<TaskTracker['during']>[0],
  work: () => Promise<T>,
): Promise<T> {
  return tracker ? tracker.during(part, work) : work();
}
