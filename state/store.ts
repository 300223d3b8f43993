import { RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { type Backend, type Stored, swap } from './backends/backend.ts';
import { bodyText, journalLine, parseState, stateText } from './format.ts';
import { Lease } from './lease.ts';
import { emptyRecord, type StateEntry, type StateRecord } from './record.ts';

function referencesOf({ cluster, wantedBy }: StateEntry): string[] {
  return [cluster, ...wantedBy.flatMap(({ inputs }) => inputs?.project ?? [])];
}

/** An open state. Without a lease it is a copy to read, and saves nothing. */
export class Store {
  readonly backend: Backend;
  readonly record: StateRecord;
  readonly existed: boolean;
  readonly #lease: Lease | undefined;
  #serial: number;
  #version: string | undefined;
  /** What is stored, unless a journal follows it. */
  #savedBody: string | undefined;
  /** What the next write must store: these entries, or the whole record. */
  #due: StateEntry[] | 'record' = [];
  /** The clusters and projects in this run's last whole save, which a line of the journal may name. */
  #saved = new Set<string>();
  #journalLines = 0;
  #saving: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;

  private constructor(backend: Backend, stored: Stored | undefined, lease: Lease | undefined) {
    const parsed = stored && parseState(stored.text, backend.location);
    this.backend = backend;
    this.record = parsed?.record ?? emptyRecord();
    this.existed = stored !== undefined;
    this.#lease = lease;
    this.#serial = parsed?.serial ?? 0;
    this.#version = stored?.version;
    this.#savedBody = lease && parsed?.isCompact ? bodyText(this.record) : undefined;
  }

  static async read(backend: Backend): Promise<Store> {
    return new Store(backend, await backend.read('state'), undefined);
  }

  static async lock(backend: Backend, operation: string, context: RunContext): Promise<Store> {
    const lease = await Lease.take(backend, operation, context);
    try {
      return new Store(backend, await backend.read('state'), lease);
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  get writable(): boolean {
    return this.#lease !== undefined;
  }

  async verifyLock(): Promise<void> {
    await this.#lease?.verify();
  }

  /** Resolves once the record as it is now is stored. */
  save(): Promise<void> {
    this.#due = 'record';
    return this.#queue();
  }

  /** Resolves once this entry of the record is stored. It costs the same however many others there are. */
  saveEntry(entry: StateEntry): Promise<void> {
    if (this.#due !== 'record') this.#due.push(entry);
    return this.#queue();
  }

  async close(): Promise<void> {
    try {
      await this.save();
    } finally {
      await this.#lease?.release();
    }
  }

  /** Calls that come during one write share the next. */
  #queue(): Promise<void> {
    this.#queued ??= this.#saving
      .catch(() => {})
      .then(() => new Promise((turn) => setImmediate(turn)))
      .then(() => {
        const due = this.#due;
        this.#queued = undefined;
        this.#due = [];
        this.#saving = this.#write(due);
        return this.#saving;
      });
    return this.#queued;
  }

  async #write(due: StateEntry[] | 'record'): Promise<void> {
    if (!this.#lease) return;
    if (due === 'record' || !(await this.#append(due))) await this.#writeWhole();
  }

  /** Gives false if the whole record must be saved instead. */
  async #append(entries: readonly StateEntry[]): Promise<boolean> {
    const { journal } = this.backend;
    const fits = journal && this.#journalLines + entries.length <= journal.mostLines;
    if (!fits || this.#version === undefined || !entries.flatMap(referencesOf).every((id) => this.#saved.has(id)))
      return false;
    await this.verifyLock();
    const saved = this.#saved;
    // A failed append may leave half a line, after which none may follow.
    this.#saved = new Set();
    this.#savedBody = undefined;
    this.#version = this.#unlessChanged(await journal.append(entries.map(journalLine).join(''), this.#version));
    this.#saved = saved;
    this.#journalLines += entries.length;
    return true;
  }

  async #writeWhole(): Promise<void> {
    const body = bodyText(this.record);
    if (body === this.#savedBody) return;
    const saved = new Set([...this.record.entries.values()].flatMap(referencesOf));
    this.#saved = new Set();
    await this.verifyLock();
    const text = stateText(this.record.lineage, this.#serial + 1, body);
    this.#version = this.#unlessChanged(await swap(this.backend, 'state', text, this.#version));
    this.#serial++;
    this.#savedBody = body;
    this.#saved = saved;
    this.#journalLines = 0;
  }

  #unlessChanged(version: string | undefined): string {
    if (version !== undefined) return version;
    throw new RunbookError(`The state ${this.backend.location} was changed by someone else during this run`);
  }
}
