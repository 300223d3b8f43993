/** Names each task for the ledger, in a way that lasts from one run to the next. */
import { basename, dirname, isAbsolute, relative } from 'node:path';
import { asWritten } from '../../loader/data.ts';
import { type Play, type Role, type Step, type Task, traitsOf } from '../../loader/playbook.ts';
import { stepsOf, walkSteps } from '../../loader/walk.ts';
import { compactJson } from '../../module_utils/json.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { withoutCredentials } from '../../module_utils/redaction.ts';
import { type Dict, dictFrom, isDict, type Value } from '../../module_utils/values.ts';
import { type Source, Template } from '../../templating/index.ts';
import type { Inclusion } from '../play/includes.ts';
import type { Ledger, OutlineTask } from './ledger.ts';
import { moduleName, writtenName } from '../task/names.ts';

type Keys = ReadonlyMap<Task, string>;

interface Placed {
  readonly task: Task;
  readonly key: string;
  /** The key without its occurrence number. */
  readonly name: string;
  readonly written: string;
  readonly surroundings: () => Source;
}

const NO_KEYS: Keys = new Map();
const SECRET_NAME = /pass|secret|token|key|^data$|^stringData$/i;

/** A digest of a short secret could be guessed at, so secrets do not go into it. */
function withoutSecrets(value: Value): Value {
  if (typeof value === 'string') return withoutCredentials(value);
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isDict(value)) return value;
  return dictFrom(
    Object.entries(value).map(([key, item]) => [key, SECRET_NAME.test(key) ? null : withoutSecrets(item)]),
  );
}

function digest(source: Source): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  return createHash('sha256')
    .update(compactJson(withoutSecrets(asWritten(source))))
    .digest('hex')
    .slice(0, 16);
}

function digestOf(task: Task): string {
  const { action, keywords } = task;
  const args = 'args' in action ? [action.args.values, action.args.templates.map(({ value }) => value)] : [];
  return digest([moduleName(task), [args, keywords.vars ?? null]]);
}

function labelOf(step: Step): string[] {
  if (step.kind === 'role') return [step.name];
  return step.kind === 'block' && step.imported !== undefined ? [basename(step.imported)] : [];
}

function settingsOf(step: Step): Source {
  const { vars = null, when } = step.keywords;
  return [vars, when.map(({ value }) => value), step.kind === 'role' ? step.params : null];
}

function isInclude({ action }: Task): boolean {
  return action.type.startsWith('include');
}

/** Whether an object can be there because of the task. */
export function mayCreate(task: Task): boolean {
  const { creates, opaque } = traitsOf(task);
  return creates !== 'nothing' || opaque || isInclude(task);
}

/** A loop's items are a list of what is wanted. Any other template in the target works as a condition does. */
function targetOf(task: Task): OutlineTask['target'] {
  if (!isInclude(task) || !('args' in task.action)) return 'fixed';
  const { values, templates } = task.action.args;
  if (templates.length === 0 && !Object.values(values).some((value) => value instanceof Template)) return 'fixed';
  return task.loop && !task.loop.lookup?.endsWith('first_found') ? 'by item' : 'chosen';
}

function tally(names: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

export class Outline {
  readonly #ledger: Ledger | undefined;
  /** By key, every task that may create something, with the folders in which its files are sought. */
  readonly creating = new Map<string, { readonly task: Task; readonly searchPath: readonly string[] }>();
  readonly #plays = new Map<Play, Keys>();
  /** A role that runs once in a play has one set of keys, however many roles depend on it. */
  readonly #onceOnly = new Map<Play, Map<string, string>>();
  /** By an include's key, what tells its tasks from those of an include of the same name. */
  readonly #marks = new Map<string, string>();

  constructor(plays: readonly Play[], ledger: Ledger | undefined) {
    this.#ledger = ledger;
    if (!ledger) return;
    const occurrences = new Map<string, number>();
    const all = plays.flatMap((play) => {
      const prefix = play.name ?? pythonStr(asWritten(play.hosts.value));
      const { keys, placed } = this.#place(play, stepsOf(play), { prefix, idsStandAlone: true }, occurrences);
      this.#plays.set(play, keys);
      return placed;
    });
    ledger.outline(this.#describe(all, undefined));
  }

  ofPlay(play: Play): Keys {
    return this.#plays.get(play) ?? NO_KEYS;
  }

  /** Every pass of a looped include over one target shares its keys. */
  ofInclude(play: Play, include: Task, key: string | undefined, { target, options, steps }: Inclusion): Keys {
    if (!this.#ledger || key === undefined) return NO_KEYS;
    const place = isAbsolute(target) ? relative(dirname(include.position.file), target) : target;
    const prefix = `${key} > ${place}${options.tasks_from ? `/${pythonStr(options.tasks_from)}` : ''}`;
    const { keys, placed } = this.#place(play, steps, { prefix, idsStandAlone: false }, new Map());
    this.#ledger.outline(this.#describe(placed, this.#marks.get(key)), prefix);
    return keys;
  }

  #place(
    play: Play,
    steps: readonly Step[],
    { prefix, idsStandAlone }: { readonly prefix: string; readonly idsStandAlone: boolean },
    occurrences: Map<string, number>,
  ): { keys: Keys; placed: Placed[] } {
    const onceOnly = this.#onceOnly.get(play) ?? new Map<string, string>();
    this.#onceOnly.set(play, onceOnly);
    const tasksSoFar = new Map<Role, number>();
    const keys = new Map<Task, string>();
    const placed: Placed[] = [];
    walkSteps(steps, (task, parents) => {
      if (task.kind !== 'task') return;
      const path = task.id ?? [...parents.flatMap(labelOf), writtenName(task)].join(' > ');
      const name = task.id !== undefined && idsStandAlone ? path : `${prefix} > ${path}`;
      const occurrence = (occurrences.get(name) ?? 0) + 1;
      occurrences.set(name, occurrence);
      const key = occurrence === 1 ? name : `${name} #${occurrence}`;

      const role = parents.findLast((step): step is Role => step.kind === 'role' && !step.allowDuplicates);
      if (role) tasksSoFar.set(role, (tasksSoFar.get(role) ?? 0) + 1);
      const sameTask = role && `${tasksSoFar.get(role)} ${role.identity}`;
      const earlier = sameTask && onceOnly.get(sameTask);
      keys.set(task, earlier ?? key);
      if (earlier) return;
      if (sameTask) onceOnly.set(sameTask, key);
      if (mayCreate(task)) {
        const roles = parents.flatMap((step) => (step.kind === 'role' ? [step.path] : [])).reverse();
        this.creating.set(key, { task, searchPath: [...roles, dirname(task.position.file), play.folder] });
      }
      const surroundings = (): Source => [
        play.hosts.value,
        play.keywords.vars ?? null,
        ...[...parents, task].map(settingsOf),
      ];
      placed.push({ task, key, name, written: digestOf(task), surroundings });
    });
    return { keys, placed };
  }

  /**
   * Occurrence numbers shift when a namesake comes or goes. Where tasks are written alike, as in a role used twice,
   * their fingerprints take in their surroundings, so that a shift shows as an edit.
   */
  #describe(all: readonly Placed[], inherited: string | undefined): OutlineTask[] {
    const namesakes = tally(all.map(({ name }) => name));
    const twins = tally(all.map(({ name, written }) => written + name));
    return all.map(({ task, key, name, written, surroundings }) => {
      const count = twins.get(written + name) ?? 1;
      const marks = [...(inherited ? [inherited] : []), ...(count > 1 ? [count, surroundings()] : [])];
      const fingerprint = marks.length > 0 ? digest([written, ...marks]) : written;
      const mark = namesakes.get(name) === 1 ? inherited : fingerprint;
      if (mark && isInclude(task)) this.#marks.set(key, mark);
      const given = 'args' in task.action && task.action.args.templates.length === 0 ? task.action.args.values : {};
      return {
        key,
        fingerprint,
        loop: task.loop && digest(task.loop.source.value),
        file: task.position.file,
        isInclude: isInclude(task),
        traits: traitsOf(task),
        args: asWritten(given) as Dict,
        target: targetOf(task),
      };
    });
  }
}
