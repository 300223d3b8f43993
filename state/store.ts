import { RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { type Backend, type Stored, swap } from './backends/backend.ts';
import { Lease } from './lease.ts';
import { bodyText, emptyRecord, parseState, type StateRecord, stateText } from './record.ts';

/** An open state. Without a lock it is a copy to read, and saves nothing. */
export class Store {
  readonly backend: Backend;
  readonly record: StateRecord;
  readonly existed: boolean;
  readonly #lock: Lease | undefined;
  #serial: number;
  #version: string | undefined;
  #savedBody: string | undefined;
  #saving: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;

  private constructor(backend: Backend, stored: Stored | undefined, lock: Lease | undefined) {
    const { record, serial } = stored
      ? parseState(stored.text, backend.location)
      : { record: emptyRecord(), serial: 0 };
    this.backend = backend;
    this.record = record;
    this.existed = stored !== undefined;
    this.#lock = lock;
    this.#serial = serial;
    this.#version = stored?.version;
    this.#savedBody = stored && bodyText(record);
  }

  static async read(backend: Backend): Promise<Store> {
    return new Store(backend, await backend.read('state'), undefined);
  }

  static async lock(backend: Backend, operation: string, context: RunContext): Promise<Store> {
    const lock = await Lease.take(backend, operation, context);
    try {
      return new Store(backend, await backend.read('state'), lock);
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  get writable(): boolean {
    return this.#lock !== undefined;
  }

  async verifyLock(): Promise<void> {
    await this.#lock?.verify();
  }

  /** Resolves once the record as it is now is stored. Calls that come during one save share the next. */
  save(): Promise<void> {
    this.#queued ??= this.#saving
      .catch(() => {})
      .then(() => new Promise((turn) => setImmediate(turn)))
      .then(() => {
        this.#queued = undefined;
        this.#saving = this.#write();
        return this.#saving;
      });
    return this.#queued;
  }

  async close(): Promise<void> {
    try {
      await this.save();
    } finally {
      await this.#lock?.release();
    }
  }

  async #write(): Promise<void> {
    const body = bodyText(this.record);
    if (!this.#lock || body === this.#savedBody) return;
    await this.#lock.verify();
    const version = await swap(
      this.backend,
      'state',
      stateText(this.record.lineage, this.#serial + 1, body),
      this.#version,
    );
    if (version === undefined) {
      throw new RunbookError(`The state ${this.backend.location} was changed by someone else during this run`);
    }
    this.#serial++;
    this.#version = version;
    this.#savedBody = body;
  }
}
