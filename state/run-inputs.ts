/** What this run's tasks read, in the form that is stored and compared. */
import { pythonStr } from '../module_utils/python/repr.ts';
import { isDict, type Value } from '../module_utils/values.ts';
import type { Inputs, RunReads } from '../runner/tracking/inputs.ts';
import type { TaskPass } from '../runner/tracking/ledger.ts';
import { Digests } from './digests.ts';
import type { Project } from './project.ts';
import { ProjectFiles } from './project-files.ts';
import { choosesManifests } from './reach.ts';
import { addressText, type StateEntry, type StateRecord, type StoredItem, type Want } from './record.ts';
import type { Naming, RunRecord } from './run-record.ts';

export interface RunInputsOptions {
  readonly record: StateRecord;
  readonly project: Project;
  readonly run: RunRecord;
  readonly reads: RunReads;
  /** The folder that the command was started in. */
  readonly cwd: string;
  readonly started: number;
  isSecret(this: void, text: string): boolean;
}

const listed = (keys: ReadonlySet<string>): string[] | undefined => (keys.size > 0 ? [...keys].sort() : undefined);

function wordsIn(value: Value): string[] {
  if (Array.isArray(value) || isDict(value)) return Object.values(value).flatMap(wordsIn);
  return (
    pythonStr(value)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  );
}

/** It remembers its answers, so only one that is made after the last task is exact. */
export class RunInputs {
  readonly reads: RunReads;
  readonly files: ProjectFiles;
  readonly digests: Digests;
  readonly #options: RunInputsOptions;
  readonly #items = new Map<string, ReadonlySet<string> | undefined>();

  constructor(options: RunInputsOptions) {
    const { record, project, reads, cwd, started, isSecret } = options;
    this.#options = options;
    this.reads = reads;
    this.files = new ProjectFiles(project.root, cwd, reads, started);
    this.digests = new Digests(record.lineage, project.root, isSecret);
  }

  /** Something among the inputs that only a run can tell. */
  runTimeIn({ runTime, files }: Inputs): string | undefined {
    return runTime ?? [...files].map((path) => this.files.runTime(path)).find(Boolean);
  }

  /** The same for a task on any host. */
  runTimeOf(task: string, part: 'inputs' | 'loop' | 'conditions' = 'inputs'): string | undefined {
    const hosts = [...(this.reads.tasks.get(task)?.byHost.values() ?? [])];
    return hosts.map((reads) => this.runTimeIn(reads[part])).find(Boolean);
  }

  /** The digests of a task's loop items, if they are known and come from the project's own text. */
  itemsOf(task: string): ReadonlySet<string> | undefined {
    if (!this.#items.has(task)) {
      const reads = this.reads.tasks.get(task);
      const isSource = reads?.loopIsKnown && !this.runTimeOf(task, 'loop');
      this.#items.set(task, isSource ? new Set([...reads.items].map((name) => this.itemDigest(name))) : undefined);
    }
    return this.#items.get(task);
  }

  /** Empty for an item that is itself a secret. */
  itemDigest(name: string): string {
    const { record, isSecret } = this.#options;
    const isHidden =
      !name.startsWith('[') &&
      isSecret(name) &&
      ![...record.entries.values()].some((entry) => addressText(entry).includes(name));
    return isHidden ? '' : this.digests.ofItem(name);
  }

  /** The selection values that a task read on a host. An unset `-e` value counts only if an import's name asked for it. */
  selectionOf(task: string, host: string): string[] {
    const reads = this.reads.tasks.get(task)?.byHost.get(host);
    const groups = this.reads.selectionValue(`groups:${host}`) === undefined ? [] : [`groups:${host}`];
    const read = [...(reads?.inputs.selection ?? []), ...(reads?.conditions.selection ?? [])];
    return [...new Set([...groups, ...this.reads.importSelection(), ...read])].sort();
  }

  /** False for an object that any item would have named, such as a shared Secret that the first one creates. */
  #belongsToItem({ task, items }: TaskPass, { name, namespace = '' }: StateEntry): boolean {
    const { tasks } = this.#options.run;
    const seen = tasks.get(task);
    if (seen && choosesManifests(seen)) return true;
    const isInAddress = (word: string): boolean => name.includes(word) || namespace.split('-').includes(word);
    return items.some(({ loop, value }) => tasks.get(loop)?.target === 'by item' || wordsIn(value).some(isInAddress));
  }

  wantOf({ pass, generated }: Naming, entry: StateEntry): Want {
    const { project } = this.#options;
    const { task, host } = pass;
    const inputs = this.reads.tasks.get(task)?.byHost.get(host)?.inputs;
    const address = addressText(entry);
    const selection = this.selectionOf(task, host).map(
      (name) => [name, this.digests.ofSelection(name, this.reads.selectionValue(name), address)] as const,
    );
    const items = (this.#belongsToItem(pass, entry) ? pass.items : []).flatMap(({ loop, name }): StoredItem[] => {
      const ofLoop = this.reads.tasks.get(loop)?.byHost.get(host)?.loop;
      const digest = ofLoop && !this.runTimeIn(ofLoop) && this.itemDigest(name);
      return digest ? [{ loop, digest, setBy: listed(ofLoop.setBy) }] : [];
    });
    return {
      task,
      items: items.length > 0 ? items : undefined,
      inputs: {
        project: project.id,
        revision: project.stored.revision,
        inventory: project.inventory,
        host,
        selection: Object.fromEntries(selection),
        runTime: generated ? 'a generated name' : inputs && this.runTimeIn(inputs),
        setBy: inputs && listed(inputs.setBy),
      },
    };
  }
}
