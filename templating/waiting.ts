/**
 * A step of a template gives its value, or a promise of it if it had to wait. So a template that waits for nothing
 * makes no promise, and one that waits goes on from where it stopped.
 */
export type Awaitable<T> = T | Promise<T>;

/**
 * Thrown on reading an item of a list or dict whose own template is waiting. That template goes on, and its value is
 * kept. Only the step that was reading starts again, so a step must read its operands before it does anything else.
 */
export class NotReady {
  /** Never rejects: the next read throws the error. */
  readonly until: Promise<unknown>;

  constructor(until: Promise<unknown>) {
    this.until = until;
  }
}

async function retry<T>(first: NotReady, step: () => Awaitable<T>): Promise<T> {
  for (let { until } = first; ; ) {
    await until;
    try {
      return step();
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      until = error.until;
    }
  }
}

/** Runs `step` on a value as soon as the value, and the items that `step` reads, are at hand. */
export function after<T, R>(value: Awaitable<T>, step: (value: T) => Awaitable<R>): Awaitable<R> {
  if (typeof value === 'object' && value instanceof Promise) return afterPromise(value, step);
  try {
    return step(value);
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    return afterPromise(error.until.then(returning(value)), step);
  }
}

// These two keep closures out of `after`, which would allocate for them on every call.
const returning =
  <T>(value: T) =>
  (): T =>
    value;

function afterPromise<T, R>(waiting: Promise<T>, step: (value: T) => Awaitable<R>): Promise<R> {
  return waiting.then((ready) => after(ready, step));
}

/** `try` and `catch` for a step that may wait. */
export function catching<T>(step: () => Awaitable<T>, recover: (error: unknown) => T): Awaitable<T> {
  try {
    const result = step();
    return result instanceof Promise ? result.catch(recover) : result;
  } catch (error) {
    return error instanceof NotReady ? retry(error, step).catch(recover) : recover(error);
  }
}

/** Runs `step` for each index from `from`, one at a time, until one gives something. The list may grow meanwhile. */
export function firstResult<R>(
  items: readonly unknown[],
  step: (index: number) => Awaitable<R | undefined>,
  from = 0,
): Awaitable<R | undefined> {
  for (let index = from; index < items.length; index++) {
    const result = after(index, step);
    if (result instanceof Promise) return firstResultLater(items, step, index, result);
    if (result !== undefined) return result;
  }
  return undefined;
}

async function firstResultLater<R>(
  items: readonly unknown[],
  step: (index: number) => Awaitable<R | undefined>,
  waitingAt: number,
  waiting: Promise<R | undefined>,
): Promise<R | undefined> {
  let result: Awaitable<R | undefined> = await waiting;
  for (let index = waitingAt + 1; result === undefined && index < items.length; index++) {
    result = after(index, step);
    if (result instanceof Promise) result = await result;
  }
  return result;
}

/** `items.map(step)`, where each step ends before the next begins. */
export function mapInOrder<T, R>(items: readonly T[], step: (item: T, index: number) => Awaitable<R>): Awaitable<R[]> {
  const results: R[] = [];
  const stepAt = (index: number): Awaitable<R> => step(items[index] as T, index);
  while (results.length < items.length) {
    const result = after(results.length, stepAt);
    if (result instanceof Promise) return mapLater(items.length, stepAt, results, result);
    results.push(result);
  }
  return results;
}

async function mapLater<R>(
  length: number,
  stepAt: (index: number) => Awaitable<R>,
  results: R[],
  waiting: Promise<R>,
): Promise<R[]> {
  results.push(await waiting);
  while (results.length < length) {
    const result = after(results.length, stepAt);
    results.push(result instanceof Promise ? await result : result);
  }
  return results;
}

/** `items.filter(test)`, where each test ends before the next begins. */
export function filterInOrder<T>(items: readonly T[], test: (item: T) => Awaitable<boolean>): Awaitable<T[]> {
  return after(mapInOrder(items, test), (kept) => items.filter((_, index) => kept[index]));
}

/**
 * `items.map(read)` for synchronous code. If an item is not ready, the rest are read before the caller starts again,
 * so that it starts again once, and not once for each item.
 */
export function readEach<T, R>(items: readonly T[], read: (item: T) => R, from = 0): R[] {
  const results: R[] = [];
  try {
    for (let index = from; index < items.length; index++) results.push(read(items[index] as T));
    return results;
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    const readRest = (): unknown => firstResult(items, (index) => void read(items[index] as T), from + results.length);
    // The caller meets any error again, in its place.
    throw new NotReady(error.until.then(readRest).catch(() => undefined));
  }
}

/** Gives a synchronous reader of what `produce` gives or throws. `produce` runs once, on the first read. */
export function readerOf<T>(produce: () => Awaitable<T>): () => T {
  let read = (): T => {
    const keep = (value: T): void => {
      read = () => value;
    };
    const keepError = (error: unknown): void => {
      read = () => {
        throw error;
      };
    };
    const waiting = catching(() => after(produce(), keep), keepError);
    if (waiting instanceof Promise) keepError(new NotReady(waiting));
    return read();
  };
  return () => read();
}
