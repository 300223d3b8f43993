/**
 * Evaluation is synchronous. When it needs something asynchronous it throws a `Suspension`, and starts again once that
 * is at hand. What must not happen twice is answered from a journal, and each attempt mutates only its own copies.
 */
import { limits } from '../../module_utils/limits.ts';
import type { Environment } from '../environment.ts';
import { LimitFault } from '../errors.ts';
import { MOST_STEPS, pastLimit } from '../python/bounds.ts';

export class Suspension {
  readonly until: Promise<unknown> | undefined;

  constructor(until?: Promise<unknown>) {
    this.until = until;
  }
}

/** Code that is imported only when a template first needs it. */
export function onDemand<T>(load: () => Promise<T>): () => T {
  let loaded: T | undefined;
  return () => {
    if (loaded === undefined) throw new Suspension(load().then((module) => (loaded = module)));
    return loaded;
  };
}

type Outcome = { readonly value: unknown } | { readonly error: unknown };

// A nested rendering costs about this many loop passes.
const STEPS_PER_CALL = 10;

export class Session {
  readonly environment: Environment;
  /** Whether variables are read as private copies. Few templates mutate, so the others never pay for copying. */
  isolated = false;
  readonly #journal = new Map<string, Outcome[]>();
  readonly #used = new Map<string, number>();
  #steps = 0;
  #depth = 0;

  constructor(environment: Environment) {
    this.environment = environment;
  }

  async run<T>(attempt: () => T): Promise<T> {
    for (;;) {
      try {
        return attempt();
      } catch (error) {
        if (!(error instanceof Suspension)) throw error;
        await error.until;
        this.#used.clear();
        this.#steps = 0;
      }
    }
  }

  isolate(): void {
    if (this.isolated) return;
    this.isolated = true;
    throw new Suspension();
  }

  /** Runs an effect, or gives what it gave at this point of an earlier attempt. */
  once<T>(kind: string, effect: () => T | Promise<T>): T {
    const outcomes = this.#journal.get(kind) ?? [];
    const index = this.#used.get(kind) ?? 0;
    this.#journal.set(kind, outcomes);
    this.#used.set(kind, index + 1);
    let outcome = outcomes[index];
    if (!outcome) {
      const value = effect();
      if (value instanceof Promise) {
        const settled = value.then(
          (result) => (outcomes[index] = { value: result }),
          (error: unknown) => (error instanceof Suspension ? error.until : (outcomes[index] = { error })),
        );
        throw new Suspension(settled);
      }
      outcome = outcomes[index] = { value };
    }
    if ('error' in outcome) throw outcome.error;
    return outcome.value as T;
  }

  step(count = 1): void {
    this.#steps += count;
    if (this.#steps > MOST_STEPS) pastLimit('The number of loop passes and calls', MOST_STEPS);
  }

  /** Enters a variable, a macro or another file. */
  descend<T>(inner: () => T): T {
    if (this.#depth >= limits.variableDepth) {
      throw new LimitFault(`Recursive loop detected in template: past the limit of ${limits.variableDepth} levels`, {
        hint: 'A variable, macro or template file probably refers to itself.',
      });
    }
    this.step(STEPS_PER_CALL);
    this.#depth++;
    try {
      return inner();
    } finally {
      this.#depth--;
    }
  }
}
