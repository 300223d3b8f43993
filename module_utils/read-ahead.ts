/** Tells a run when what it has read ahead of its tasks may no longer be true. This file loads nothing else. */
import type { RunResource } from './module.ts';

export class ReadAhead {
  isOn = true;
  #working = 0;
  readonly #stores = new Set<{ clear(): void }>();

  get isAllowed(): boolean {
    return this.isOn && this.#working === 0;
  }

  /** Has the store cleared at the next drop. */
  keep(store: { clear(): void }): void {
    this.#stores.add(store);
  }

  drop(): void {
    for (const store of this.#stores) store.clear();
    this.#stores.clear();
  }

  /** For work that may change a cluster, or let time pass. Nothing is read ahead until it is over. */
  async without<T>(work: () => Promise<T>): Promise<T> {
    this.drop();
    this.#working++;
    try {
      return await work();
    } finally {
      this.#working--;
    }
  }
}

export const READ_AHEAD: RunResource<ReadAhead> = { create: () => new ReadAhead(), dispose: (state) => state.drop() };
