import { setImmediate } from 'node:timers/promises';

/** Lets a limited number of pieces of work run at once, in the order they were asked for. */
export class Slots {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(size: number) {
    this.#free = size;
  }

  async use<T>(work: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}

const LONGEST_TURN_MS = 50;
let turnStarted = 0;

/** Tasks that never wait would keep signals and timers from being heard. */
export async function letEventsIn(): Promise<void> {
  if (performance.now() - turnStarted < LONGEST_TURN_MS) return;
  await setImmediate();
  turnStarted = performance.now();
}

/** As `Promise.all`, but a rejection waits until the others have settled. */
export async function allSettled<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
