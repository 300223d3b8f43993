/** Names each task for the ledger, in a way that lasts from one run to the next. */
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { asWritten } from '../loader/data.ts';
import type { Play, Step, Task } from '../loader/playbook.ts';
import { stepsOf, walkSteps } from '../loader/walk.ts';
import { compactJson } from '../module_utils/json.ts';
import { pythonStr } from '../module_utils/python/repr.ts';
import { dictFrom, isDict, type Value } from '../module_utils/values.ts';
import type { Ledger, OutlineTask } from './ledger.ts';
import { moduleName, writtenName } from './names.ts';

type Keys = ReadonlyMap<Task, string>;

const NO_KEYS: Keys = new Map();
const SECRET_NAME = /pass|secret|token|key|^data$|^stringData$/i;

/** A digest of a short secret could be guessed at, so secrets do not go into it. */
function withoutSecrets(value: Value): Value {
  if (typeof value === 'string') return /\bkind["']?:\s*["']?Secret\b/.test(value) ? null : value;
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isDict(value)) return value;
  return dictFrom(
    Object.entries(value).map(([key, item]) => [key, SECRET_NAME.test(key) ? null : withoutSecrets(item)]),
  );
}

function fingerprint(task: Task): string {
  const { action, loop, keywords } = task;
  const args = 'args' in action ? [action.args.values, action.args.templates.map(({ value }) => value)] : [];
  const written = withoutSecrets(asWritten([args, loop?.source.value ?? null, keywords.vars ?? null]));
  return createHash('sha256')
    .update(compactJson([moduleName(task), written]))
    .digest('hex')
    .slice(0, 16);
}

function labelOf(step: Step): string[] {
  if (step.kind === 'role') return [step.name];
  return step.kind === 'block' && step.imported !== undefined ? [basename(step.imported)] : [];
}

export class Outline {
  readonly #ledger: Ledger | undefined;
  readonly #plays = new Map<Play, Keys>();

  constructor(plays: readonly Play[], ledger: Ledger | undefined) {
    this.#ledger = ledger;
    if (!ledger) return;
    const occurrences = new Map<string, number>();
    const described = plays.flatMap((play) => {
      const { keys, tasks } = describe(stepsOf(play), play.name ?? pythonStr(asWritten(play.hosts.value)), occurrences);
      this.#plays.set(play, keys);
      return tasks;
    });
    ledger.outline(described);
  }

  ofPlay(play: Play): Keys {
    return this.#plays.get(play) ?? NO_KEYS;
  }

  /** Every pass of a looped include over one target shares its keys. */
  ofInclude(includedBy: string | undefined, target: string, steps: readonly Step[]): Keys {
    if (!this.#ledger || includedBy === undefined) return NO_KEYS;
    const { keys, tasks } = describe(steps, `${includedBy} > ${basename(target)}`, new Map(), includedBy);
    this.#ledger.outline(tasks);
    return keys;
  }
}

function describe(
  steps: readonly Step[],
  prefix: string,
  occurrences: Map<string, number>,
  includedBy?: string,
): { keys: Keys; tasks: OutlineTask[] } {
  const keys = new Map<Task, string>();
  const tasks: OutlineTask[] = [];
  walkSteps(steps, (task, parents) => {
    if (task.kind !== 'task') return;
    const path = task.id ?? [...parents.flatMap(labelOf), writtenName(task)].join(' > ');
    const base = task.id !== undefined && includedBy === undefined ? path : `${prefix} > ${path}`;
    const occurrence = (occurrences.get(base) ?? 0) + 1;
    occurrences.set(base, occurrence);
    const key = occurrence === 1 ? base : `${base} #${occurrence}`;
    keys.set(task, key);
    const module = task.action.type.startsWith('include') ? 'include' : moduleName(task);
    tasks.push({ key, fingerprint: fingerprint(task), module, includedBy });
  });
  return { keys, tasks };
}
