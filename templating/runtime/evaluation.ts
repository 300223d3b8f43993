import { uptime } from '../../module_utils/clock.ts';
import { limits } from '../../module_utils/limits.ts';
import type { TemplateOptions } from '../../module_utils/module.ts';
import type { Deadline, Stops } from '../../module_utils/python/regex-run.ts';
import { READ_AHEAD } from '../../module_utils/read-ahead.ts';
import type { Environment, PluginKind, ReadKind } from '../environment.ts';
import { LimitFault, providerError } from '../errors.ts';
import type { Conversion } from '../older/output.ts';
import { MOST_STEPS, pastLimit } from '../python/bounds.ts';
import type { Mapping } from '../python/protocols.ts';
import type { Template } from '../source.ts';
import type { Awaitable } from '../waiting.ts';
import type { Scope } from './scope.ts';

/** The way back into the evaluator, for the variables, filters and lookups that it imports. Each may give a promise. */
export interface Evaluator {
  renderTemplate(template: Template, scope: Scope): unknown;
  renderFile(path: string, scope: Scope, options?: TemplateOptions, conversion?: Conversion): unknown;
  applyPlugin(kind: PluginKind, name: string, scope: Scope, args: readonly unknown[], keywords?: Mapping): unknown;
  hasPlugin(kind: PluginKind, name: string, environment: Environment): boolean | Promise<boolean>;
}

/** These only read files and variables. Any other may run a program, which could change a cluster. */
const HARMLESS_LOOKUPS = new Set(['template', 'file', 'first_found', 'fileglob', 'vars', 'env', 'dict', 'items']);

// A nested rendering costs about this many loop passes.
const STEPS_PER_CALL = 10;
/** After this many, which take some tens of milliseconds, a loop lets other runs, timers and signals in. */
const STEPS_PER_TURN = 20_000;

/** One call of `render`, `isTrue` or the like, with all the variables and files that it renders on the way. */
export class Evaluation {
  readonly environment: Environment;
  readonly evaluator: Evaluator;
  /** Under the older rules: it has read something that no author wrote. */
  hasReadData = false;
  #steps = 0;
  #turnEnds = STEPS_PER_TURN;
  #depth = 0;
  #regexDeadline: Promise<Deadline | undefined> | undefined;

  constructor(environment: Environment, evaluator: Evaluator) {
    this.environment = environment;
    this.evaluator = evaluator;
  }

  /** Comes before each read of the outside world. */
  beforeRead(kind: ReadKind, name: string): void {
    this.hasReadData = true;
    if (kind === 'lookup') this.environment.beforeLookup?.(name);
    if (kind === 'run-time' || (kind === 'lookup' && !HARMLESS_LOOKUPS.has(name))) {
      this.environment.context.shared(READ_AHEAD).drop();
    }
    this.environment.onRead?.(kind, name);
  }

  /** Comes after each wait, so that a task that was stopped meanwhile reads nothing more. */
  throwIfStopped(): void {
    this.environment.context.signal.throwIfAborted();
  }

  /** All the regular expressions of one evaluation share a deadline. */
  regexStops(): Stops {
    const { context, regexTimeout } = this.environment;
    const deadline = async (): Promise<Deadline | undefined> => {
      const limit = await regexTimeout?.();
      return limit && { at: uptime() + limit.seconds * 1000, failure: providerError(limit.failure) };
    };
    return { signal: context.signal, deadline: () => (this.#regexDeadline ??= deadline()) };
  }

  step(count = 1): void {
    this.#steps += count;
    if (this.#steps > MOST_STEPS) pastLimit('The number of loop passes and calls', MOST_STEPS);
  }

  /** Gives a promise to wait for, once this evaluation has had the process to itself for long enough. */
  giveWay(): Promise<void> | undefined {
    if (this.#steps < this.#turnEnds) return undefined;
    this.#turnEnds = this.#steps + STEPS_PER_TURN;
    return new Promise((resolve) => setImmediate(resolve)).then(() => this.throwIfStopped());
  }

  /** Enters a variable, a macro or another file. */
  descend<T>(inner: () => Awaitable<T>): Awaitable<T> {
    if (this.#depth >= limits.variableDepth) {
      throw new LimitFault(`Recursive loop detected in template: past the limit of ${limits.variableDepth} levels`, {
        hint: 'A variable, macro or template file probably refers to itself.',
      });
    }
    this.step(STEPS_PER_CALL);
    this.#depth++;
    try {
      const result = inner();
      if (!(result instanceof Promise)) return result;
      this.#depth++;
      return result.finally(() => this.#depth--);
    } finally {
      this.#depth--;
    }
  }
}
