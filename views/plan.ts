import { diffsOf } from '../events/diffs.ts';
import { labelText } from '../events/phrases.ts';
import type { EventOf, PlannedChange, RunEvent, TaskRef } from '../events/types.ts';
import type { Action, Diff } from '../module_utils/resources.ts';
import { displayPath, repeatsFailure } from './diagnostic.ts';
import type { Summary } from './recap.ts';
import { failureMessage, type TaskEnd } from './result.ts';
import { oneLine, type Style, type Tint } from './style.ts';

/** An object or a task, however many hosts and loop items came to it. */
export interface PlanEntry {
  readonly subject: string;
  readonly notes: Set<string>;
  readonly diffs: Diff[];
}

const SECTIONS = {
  create: { title: 'To add', sign: '+', tint: 'green' },
  update: { title: 'To change', sign: '~', tint: 'yellow' },
  replace: { title: 'To replace', sign: '-/+', tint: 'red' },
  delete: { title: 'To delete', sign: '-', tint: 'red' },
  task: { title: 'Other tasks that would change something', sign: '~', tint: 'yellow' },
  drift: { title: 'Changed outside runbook', sign: '!', tint: 'magenta' },
  leftover: { title: 'No longer in the playbook, and not deleted', sign: '!', tint: 'magenta' },
  unknown: { title: 'Unknown until a real run', sign: '?', tint: 'yellow' },
} as const satisfies Record<Action, unknown> & Record<string, { title: string; sign: string; tint: Tint }>;

type SectionName = keyof typeof SECTIONS;
export type PlanSection = (typeof SECTIONS)[SectionName] & { readonly entries: readonly PlanEntry[] };

export function changeNotes({ reason, unverified }: PlannedChange): string {
  return [reason, unverified && 'not checked by the server'].filter(Boolean).join('; ');
}

/** Collects what a plan foresees, for its closing list and its Markdown. The events are already masked. */
export class PlanReport {
  readonly errors: string[] = [];
  readonly warnings = new Set<string>();
  summary: Summary | undefined;
  recap: EventOf<'recap'> | undefined;
  readonly #cwd: string;
  readonly #entries = new Map<SectionName, Map<string, PlanEntry>>();
  /** The runs of tasks that are listed by their objects, and those that are listed by their loop items. */
  readonly #withObjects = new Set<number>();
  readonly #withItems = new Set<number>();
  #manyHosts = false;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  handle(event: RunEvent): void {
    if (event.type === 'play_start') this.#manyHosts ||= event.play.hosts.length > 1;
    else if (event.type === 'task_complete') this.#taskEnd(event);
    else if (event.type === 'change_summary') this.summary = event;
    else if (event.type === 'recap') this.recap = event;
    else if (event.type === 'planned_change') {
      const { change, task } = event;
      if (task) this.#withObjects.add(task.id);
      this.#add(change.action, change.resource.addr, changeNotes(change), change.diff && [change.diff]);
    } else if (event.type === 'resource_drift') {
      const { change } = event;
      this.#add('drift', change.resource.addr, changeNotes(change), change.diff && [change.diff]);
    } else if (event.type === 'resource_status' && ['leftover', 'held'].includes(event.status.state)) {
      this.#add('leftover', event.status.resource.addr, event.status.reason);
    } else if (event.type === 'diagnostic' && !repeatsFailure(event)) {
      const { severity, summary } = event.diagnostic;
      if (severity === 'error') this.errors.push(summary);
      else this.warnings.add(summary);
    }
  }

  get hasUnknown(): boolean {
    return this.#entries.has('unknown');
  }

  /** Those that have entries. */
  sections(): PlanSection[] {
    return (Object.keys(SECTIONS) as SectionName[]).flatMap((name) => {
      const entries = this.#entries.get(name);
      return entries ? { ...SECTIONS[name], entries: [...entries.values()] } : [];
    });
  }

  lines(style: Style): string[] {
    return this.sections().flatMap(({ title, sign, tint, entries }) => [
      style.bold(`${title}:`),
      ...entries.flatMap(({ subject, notes }) => [
        style[tint](`  ${sign} ${subject}`),
        ...[...notes].map((note) => `      ${note}`),
      ]),
    ]);
  }

  #taskEnd(event: TaskEnd): void {
    const { task, item, result, status } = event;
    const summedUpByItems = !item && this.#withItems.delete(task.id);
    const hadObjects = this.#withObjects.delete(task.id);
    if (item && status !== 'ok' && status !== 'skipped') this.#withItems.add(task.id);
    if (status === 'failed') {
      if (!event.ignored) this.errors.push(`${this.#title(task)}: ${failureMessage(event)}`);
    } else if (summedUpByItems) {
      return;
    } else if (event.unknown) {
      this.#add('unknown', this.#title(task), labelText(result.msg ?? 'The reason is hidden by no_log.'));
    } else if (status === 'changed' && !hadObjects) {
      this.#add('task', this.#title(task), undefined, event.has_diff ? diffsOf(result) : []);
    }
  }

  #title({ name, host, position }: TaskRef): string {
    return `${this.#manyHosts ? `[${host}] ` : ''}${name} (${displayPath(position.file, this.#cwd)}:${position.line})`;
  }

  #add(section: SectionName, name: string, note: string | undefined, diffs: readonly Diff[] = []): void {
    const subject = oneLine(name);
    const entries = this.#entries.get(section) ?? new Map<string, PlanEntry>();
    const entry: PlanEntry = entries.get(subject) ?? { subject, notes: new Set(), diffs: [] };
    this.#entries.set(section, entries.set(subject, entry));
    if (note) entry.notes.add(oneLine(note));
    entry.diffs.push(...diffs);
  }
}
