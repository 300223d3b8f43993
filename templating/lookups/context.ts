/** What a lookup, or a plugin of another process, is given to reach variables and files with. */
import { existsSync } from 'node:fs';
import { expandPath } from '../../module_utils/files.ts';
import type { Value } from '../../module_utils/values.ts';
import type { ExternalContext, Lookup, LookupContext } from '../environment.ts';
import { toExternal, toValue } from '../runtime/finalize.ts';
import type { Scope } from '../runtime/scope.ts';
import { after, type Awaitable, NotReady, readerOf } from '../waiting.ts';
import type { BuiltinLookup } from './options.ts';
import { candidatesIn } from './search.ts';

export function baseContext({ evaluation, variables }: Scope): Omit<LookupContext, 'variable' | 'renderFile'> {
  const { context, searchPath } = evaluation.environment;
  return {
    checkMode: context.checkMode,
    signal: context.signal,
    clock: context.clock,
    env: context.env,
    cwd: context.cwd,
    shared: (resource) => context.shared(resource),
    warn: (message) => context.warn(message),
    secret: (text) => context.secret(text),
    searchPath,
    findFile: (name, folder) =>
      candidatesIn(searchPath, folder, name.startsWith('~') ? expandPath(name, context.env) : name).find((path) => {
        if (evaluation.environment.previewedFiles?.has(path)) return true;
        evaluation.beforeRead('file', path);
        return existsSync(path);
      }),
    variableNames: () => [...variables.names()],
  };
}

export function externalContext(scope: Scope): ExternalContext {
  // Variables render one at a time, however many are asked for at once.
  let previous: Promise<unknown> = Promise.resolve();
  return {
    ...baseContext(scope),
    variable(name) {
      const value = previous.then(() => after(scope.read(name), toExternal));
      previous = value.catch(() => undefined);
      return value;
    },
  };
}

/**
 * A user's lookup reads variables and template files synchronously. If one of them has to wait, the lookup is stopped
 * there and called again once the value is at hand. The variable or file is still rendered only once.
 */
export function fromUserLookup(lookup: Lookup): BuiltinLookup {
  return (terms, options, { scope }) => {
    const readers = new Map<string, () => Value | undefined>();

    function call(): Awaitable<Value[]> {
      const timesRendered = new Map<string, number>();
      let waiting: Promise<unknown> | undefined;
      const read = (key: string, produce: () => unknown): Value | undefined => {
        try {
          if (waiting) throw new NotReady(waiting);
          const reader = readers.get(key) ?? readerOf(() => after(produce(), toValue));
          readers.set(key, reader);
          return reader();
        } catch (error) {
          if (error instanceof NotReady) waiting = error.until;
          throw error;
        }
      };
      const context: LookupContext = {
        ...baseContext(scope),
        variable: (name) => read(`variable ${name}`, () => scope.read(name)),
        renderFile(path, given) {
          const file = JSON.stringify([path, given], (__, item: unknown) =>
            typeof item === 'bigint' ? `${item}n` : item,
          );
          const times = (timesRendered.get(file) ?? 0) + 1;
          timesRendered.set(file, times);
          return read(`file ${times} ${file}`, () => scope.evaluation.evaluator.renderFile(path, scope, given)) ?? null;
        },
      };
      // The lookup may have caught what stopped it, so neither its result nor its error counts then.
      const succeed = (items: Value[]): Awaitable<Value[]> => (waiting ? waiting.then(call) : items);
      const recover = (error: unknown): Promise<Value[]> => {
        if (!waiting) throw error;
        return waiting.then(call);
      };
      try {
        const items = lookup(terms, options, context);
        return items instanceof Promise ? items.then(succeed, recover) : succeed(items);
      } catch (error) {
        return recover(error);
      }
    }

    return call();
  };
}
