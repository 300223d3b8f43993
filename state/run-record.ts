/** What a run saw of its tasks. */
import type { Coverage, OutlineTask, TaskPass } from '../runner/tracking/ledger.ts';
import { type Reach, reachOf } from './reach.ts';

export interface SeenTask extends OutlineTask {
  readonly reach: Reach;
  /** `undefined` when it was never reached. */
  ranInFull: boolean | undefined;
  /** The clusters in which it named something. */
  readonly clusters: Set<string>;
}

/** A task named an object or a release. */
export interface Naming {
  readonly pass: TaskPass;
  readonly kind: string;
  readonly existed: boolean;
  /** The name came from `generateName`. */
  readonly generated: boolean;
}

export const isInside = (key: string, outer: string): boolean => key.startsWith(`${outer} > `);

export class RunRecord {
  readonly tasks = new Map<string, SeenTask>();
  /** By entry key. */
  readonly namings = new Map<string, Naming[]>();
  readonly touchedUids = new Set<string>();
  readonly clusters = new Set<string>();
  /** Why the run as a whole proves nothing, if so. */
  pruneBlocked: string | undefined;
  /** It named an entry that was recorded before it began. */
  namesEarlierEntry = false;
  readonly #playbook: string;
  readonly #includes: SeenTask[] = [];
  /** How the keys start in each file or role that an include loaded. */
  readonly #loaded = new Set<string>();

  constructor(playbook: string) {
    this.#playbook = playbook;
  }

  addTasks(tasks: readonly OutlineTask[], loaded: string | undefined): void {
    if (loaded !== undefined) this.#loaded.add(loaded);
    for (const task of tasks.filter(({ key }) => !this.tasks.has(key))) {
      const seen = { ...task, reach: reachOf(task), ranInFull: undefined, clusters: new Set<string>() };
      this.tasks.set(task.key, seen);
      if (task.isInclude) this.#includes.push(seen);
    }
  }

  ran(key: string, coverage: Coverage): void {
    const task = this.tasks.get(key);
    if (task) task.ranInFull = task.ranInFull !== false && coverage === 'fully';
  }

  /** A task's key after its playbook's name, as messages show it and as format 1 stored it. */
  fullName(key: string): string {
    return `${this.#playbook}: ${key}`;
  }

  /** The includes of this run that are around a task, outermost first. */
  includesAround(key: string): SeenTask[] {
    return this.#includes.filter((include) => isInside(key, include.key));
  }

  /** For a task that this run does not have: the include that did not load it, unless an edit removed it. */
  unloadedBy(key: string): SeenTask | undefined {
    const include = this.includesAround(key).at(-1);
    if (!include || [...this.#loaded].some((part) => isInside(part, include.key) && isInside(key, part)))
      return undefined;
    return include.target === 'fixed' && !this.whyNotInFull(include.key) ? undefined : include;
  }

  isGone(key: string): boolean {
    return !this.tasks.has(key) && !this.unloadedBy(key);
  }

  /** `undefined` if the task ran in full, or is gone. */
  whyNotInFull(key: string): string | undefined {
    const task = this.tasks.get(key);
    const include = task ? undefined : this.unloadedBy(key);
    if (!task && !include) return undefined;
    const partial = [...this.includesAround(key), ...(task ? [task] : [])].find(({ ranInFull }) => !ranInFull);
    if (partial) return `'${this.fullName(partial.key)}' did not run in full`;
    return include && `'${this.fullName(include.key)}' included other tasks this time`;
  }
}
