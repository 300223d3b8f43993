import { diffsOf } from '../events/diffs.ts';
import type { Action, Diff } from '../module_utils/resources.ts';
import type { EventOf, ResourceStatus, RunEvent, TaskRef } from '../events/types.ts';
import { ended, progressText, stillGoing } from '../events/phrases.ts';
import { diagnosticLines, indented, repeatsFailure } from './diagnostic.ts';
import { diffLines } from './diff.ts';
import { changeNotes, type PlanReport } from './plan.ts';
import { outcomeLine, profileLines, recapLines, type Summary, type Timing } from './recap.ts';
import { type ResultOptions, resultLines, type TaskEnd } from './result.ts';
import { oneLine, printable, type Tint } from './style.ts';

/** Where a view writes. Each text is whole lines. */
export interface Screen {
  out(text: string): void;
  error(text: string): void;
  /** Absent when stdout is not a terminal. */
  size(): { readonly columns: number; readonly rows: number } | undefined;
}

export interface TextOptions extends ResultOptions {
  readonly profile: boolean;
  /** Whether a live area shows what is running, so that starts and heartbeats need no lines. */
  readonly live: boolean;
  /** Gives the list that closes a plan. */
  readonly plan?: PlanReport | undefined;
  /** Leaves out the tasks that are ok or skipped, and the plays that have no others. */
  readonly changesOnly?: boolean | undefined;
}

interface Running {
  hadItems?: boolean;
  itemFailed?: boolean;
  /** Its objects came with their own diffs, which the result would only repeat. */
  showedDiff?: boolean;
}

const PLANNED: Readonly<Record<Action, { sign: string; phrase: string; tint: Tint }>> = {
  create: { sign: '+', phrase: 'would be created', tint: 'green' },
  update: { sign: '~', phrase: 'would be modified', tint: 'yellow' },
  replace: { sign: '-/+', phrase: 'would be replaced', tint: 'red' },
  delete: { sign: '-', phrase: 'would be destroyed', tint: 'red' },
};

const STATUS_TINTS: Readonly<Partial<Record<ResourceStatus['state'], Tint>>> = {
  ready: 'green',
  not_ready: 'red',
  missing: 'red',
  unknown: 'red',
  leftover: 'yellow',
  held: 'magenta',
  kept: 'cyan',
};

const BANNER_WIDTH = 80;

/** The lines that stay on the screen or in a log, laid out as ansible-playbook's are. */
export class TextView {
  readonly #screen: Screen;
  readonly #options: TextOptions;
  readonly #running = new Map<number, Running>();
  readonly #timings: Timing[] = [];
  #headedStep: number | undefined;
  #unheadedPlay: string | undefined;
  #manyHosts = false;
  #played = false;
  #summary: Summary | undefined;

  constructor(screen: Screen, options: TextOptions) {
    this.#screen = screen;
    this.#options = options;
  }

  handle(event: RunEvent): void {
    const { style, live, verbosity, cwd, changesOnly } = this.#options;
    switch (event.type) {
      case 'play_start':
        this.#played = true;
        this.#manyHosts = event.play.hosts.length > 1;
        this.#unheadedPlay = event.play.name;
        if (!changesOnly || event.play.hosts.length === 0) this.#headPlay();
        if (event.play.hosts.length === 0) this.#print([style.cyan('skipping: no hosts matched')]);
        return;
      case 'task_start':
        // Beside other tasks, the heading waits until there is something to put under it.
        if (this.#running.size === 0 && !changesOnly) this.#head(event.task);
        this.#running.set(event.task.id, {});
        return;
      case 'task_retry': {
        const { host, name } = event.task;
        const text = `FAILED - RETRYING: [${host}]: ${name} (${event.retries_left} retries left).`;
        return this.#print([style.dim(oneLine(text))], event.task);
      }
      case 'task_progress':
        if (event.heartbeat && !live)
          this.#note(event.task, stillGoing('run', event.elapsed_seconds, progressText(event)));
        return;
      case 'task_complete':
        return this.#taskEnd(event);
      case 'diagnostic':
        if (repeatsFailure(event)) return;
        return this.#screen.error(
          `${diagnosticLines(event.diagnostic, style, cwd, this.#screen.size()?.columns).join('\n')}\n`,
        );
      case 'log':
        if (event.stream) return this.#screen.error(`${printable(event.text)}\n`);
        if ((event.verbosity ?? 0) <= verbosity) this.#print([printable(event.text)], event.task);
        return;
      case 'planned_change':
      case 'resource_drift':
        return this.#foreseen(event);
      case 'resource_status':
        this.#note(undefined, event['@message'], STATUS_TINTS[event.status.state]);
        for (const { kind, name, ready, reason } of event.status.workloads ?? []) {
          this.#note(
            undefined,
            `  ${kind} ${name}: ${ready ? 'ready' : `not ready (${reason})`}`,
            ready ? 'green' : 'red',
          );
        }
        return;
      case 'apply_start':
        if (!live) this.#note(event.task, event['@message'] + (event.hook.reason ? ` (${event.hook.reason})` : ''));
        return;
      case 'apply_progress':
        if (!live) this.#note(event.task, event['@message']);
        return;
      case 'apply_complete': {
        const { resource, action, elapsed_seconds, id_key, id_value, reason, diff } = event.hook;
        const why = live && reason ? ` (${reason})` : '';
        const finalName = id_key === 'name' ? ` [name=${id_value}]` : '';
        this.#note(event.task, `${resource.addr}: ${ended(action, 'complete', elapsed_seconds)}${finalName}${why}`);
        return this.#diff(diff, resource.addr, event.task);
      }
      case 'apply_errored':
        this.#note(event.task, event['@message'], 'red');
        return this.#diff(event.hook.diff, event.hook.resource.addr, event.task);
      case 'provision_progress':
        if (verbosity > 0) this.#note(event.task, `| ${event.hook.output}`, 'dim');
        return;
      case 'change_summary':
        this.#summary = event;
        return;
      case 'recap':
        return this.#recap(event);
      default:
    }
  }

  #taskEnd(event: TaskEnd): void {
    const { task, item, status } = event;
    const running = this.#running.get(task.id) ?? {};
    const summedUpByItems =
      !item && running.hadItems && (status === 'failed' ? running.itemFailed : status !== 'skipped');
    const hidden = this.#options.changesOnly && !event.unknown && (status === 'ok' || status === 'skipped');
    if (!summedUpByItems && !hidden) {
      if (status === 'changed' && event.has_diff && !running.showedDiff) {
        for (const diff of diffsOf(event.result)) this.#print(diffLines(diff, this.#options.style), task);
      }
      const { style, verbosity, cwd } = this.#options;
      this.#print(resultLines(event, { style, verbosity, cwd, columns: this.#screen.size()?.columns }), task);
    }
    running.showedDiff = false;
    if (item) {
      running.hadItems = true;
      running.itemFailed ||= status === 'failed';
      return;
    }
    if (status === 'failed' && event.ignored) this.#print([this.#options.style.cyan('...ignoring')], task);
    if (this.#options.profile) this.#timings.push({ task, seconds: event.elapsed_seconds });
    this.#running.delete(task.id);
  }

  #foreseen({ type, change, task }: EventOf<'planned_change' | 'resource_drift'>): void {
    const { sign, phrase, tint } = PLANNED[change.action];
    const { addr } = change.resource;
    const notes = changeNotes(change);
    const suffix = notes ? ` (${notes})` : '';
    if (type === 'resource_drift') this.#note(task, `! ${addr} has drifted${suffix}`, 'magenta');
    else this.#note(task, `${sign} ${addr} ${phrase}${suffix}`, tint);
    this.#diff(change.diff, addr, task);
  }

  #diff(diff: Diff | undefined, subject: string, task: TaskRef | undefined): void {
    if (!diff) return;
    const running = task && this.#running.get(task.id);
    if (running) running.showedDiff = true;
    this.#print(diffLines(diff, this.#options.style, subject), task);
  }

  #recap(recap: EventOf<'recap'>): void {
    const { style, cwd } = this.#options;
    if (!this.#played && this.#summary?.changes.operation !== 'destroy') return;
    if (this.#timings.length > 0) {
      this.#banner('SLOWEST TASKS');
      this.#print(profileLines(this.#timings, style, cwd));
    }
    const foreseen = this.#options.plan?.lines(style) ?? [];
    if (foreseen.length > 0) this.#banner('PLAN');
    this.#print(foreseen);
    const outcome = this.#summary && outcomeLine(this.#summary, recap, style);
    const closing = [recap.interrupted && style.red('Interrupted.'), outcome].filter(Boolean).join(' ');
    if (closing) this.#print(['', closing]);
    if (!this.#played) return;
    this.#banner('PLAY RECAP');
    this.#print(recapLines(recap, style, this.#screen.size()?.columns));
  }

  #note(task: TaskRef | undefined, text: string, tint?: Tint): void {
    const lines = indented(task && this.#manyHosts ? `[${task.host}] ${text}` : text);
    this.#print(tint ? lines.map(this.#options.style[tint]) : lines, task);
  }

  #print(lines: readonly string[], task?: TaskRef): void {
    if (lines.length === 0) return;
    if (task) this.#head(task);
    this.#screen.out(`${lines.join('\n')}\n`);
  }

  #headPlay(): void {
    if (this.#unheadedPlay !== undefined) this.#banner(`PLAY [${this.#unheadedPlay}]`);
    this.#unheadedPlay = undefined;
  }

  #head(task: TaskRef): void {
    if (task.step === this.#headedStep) return;
    this.#headPlay();
    this.#banner(`${task.handler ? 'RUNNING HANDLER' : 'TASK'} [${task.name}]`);
    this.#headedStep = task.step;
  }

  #banner(title: string): void {
    const { style } = this.#options;
    const text = oneLine(title);
    const width = this.#screen.size()?.columns ?? BANNER_WIDTH;
    this.#headedStep = undefined;
    this.#screen.out(`\n${style.bold(text)} ${style.dim('*'.repeat(Math.max(3, width - text.length - 1)))}\n`);
  }
}
