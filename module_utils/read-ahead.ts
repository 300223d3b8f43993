/** Tells a run when what it has read ahead of its tasks may no longer be true. This file loads nothing else. */
import type { RunResource } from './module.ts';

/** `write` is one request of this run to a cluster. `anything` is other work that may change one, or let time pass. */
export type Disturbance = 'write' | 'anything';

interface Store {
  drop(cause: Disturbance): void;
}

export class ReadAhead {
  isOn = true;
  #working = 0;
  readonly #stores = new Set<Store>();

  get isAllowed(): boolean {
    return this.isOn && this.#working === 0;
  }

  /** Has the store told of each drop. */
  keep(store: Store): void {
    this.#stores.add(store);
  }

  drop(cause: Disturbance = 'anything'): void {
    for (const store of this.#stores) store.drop(cause);
    if (cause === 'anything') this.#stores.clear();
  }

  /** Nothing is read ahead until the work is over. */
  async without<T>(work: () => Promise<T>, cause?: Disturbance): Promise<T> {
    this.drop(cause);
    this.#working++;
    try {
      return await work();
    } finally {
      this.#working--;
    }
  }
}

export const READ_AHEAD: RunResource<ReadAhead> = { create: () => new ReadAhead(), dispose: (state) => state.drop() };
