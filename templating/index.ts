import type { Position } from '../module_utils/errors.ts';
import type { TemplateOptions } from '../module_utils/module.ts';
import { dictEntries, dictFrom, isDict, type Value } from '../module_utils/values.ts';
import type { Environment } from './environment.ts';
import { fail } from './errors.ts';
import { isWrapped } from './inspect.ts';
import { callLoopLookup } from './lookups/call.ts';
import { applyPlugin, findPlugin } from './plugins.ts';
import { OMIT } from './python/markers.ts';
import { toText, truthy, typeName } from './python/protocols.ts';
import { Evaluation, type Evaluator } from './runtime/evaluation.ts';
import { locate, type Origin } from './runtime/locate.ts';
import { renderTemplate, renderTemplateFile, renderText } from './runtime/render.ts';
import { Scope } from './runtime/scope.ts';
import { finalize, finalizeForText, toValue } from './runtime/finalize.ts';
import { needsRendering, type Source, Template } from './source.ts';
import { after, type Awaitable, catching, mapInOrder } from './waiting.ts';

export type {
  Environment,
  ExternalContext,
  ExternalPlugin,
  FindExternal,
  ReadKind,
  Lookup,
  LookupContext,
  Plugins,
  UserFunction,
} from './environment.ts';
export { TemplateError, UndefinedError } from './errors.ts';
export { type Inspection, inspect, type Reference } from './inspect.ts';
export { hasLookup } from './lookups/index.ts';
export type { Source, SourceDict, TrustOptions, Variables } from './source.ts';
export { assembled, Deferred, needsRendering, ScopeView, Template, trust, trustText, WrittenTexts } from './source.ts';

const evaluator: Evaluator = {
  renderTemplate,
  renderFile: renderTemplateFile,
  applyPlugin,
  hasPlugin(kind, name, environment) {
    const plugin = findPlugin(kind, name, environment);
    return plugin?.exists?.() ?? plugin !== undefined;
  },
};

function located<T>(origin: Origin, source: string, step: () => Awaitable<T>): Awaitable<T> {
  return catching(step, (error) => {
    throw locate(error, origin, { line: 1, source });
  });
}

async function evaluating<T>(
  environment: Environment,
  origin: Origin,
  source: string,
  step: (scope: Scope) => Awaitable<T>,
): Promise<T> {
  return located(origin, source, () => step(new Scope(new Evaluation(environment, evaluator))));
}

function renderWith<T>(finish: (value: unknown) => T, root: Source, environment: Environment): Promise<T> {
  return evaluating(environment, undefined, '', (scope) => {
    const visit = (source: Source): unknown => {
      if (!needsRendering(source)) return source;
      if (Array.isArray(source))
        return after(mapInOrder(source, visit), (items) => items.filter((item) => item !== undefined));
      if (isDict(source)) {
        const entries = mapInOrder(dictEntries<Source>(source), ([key, item]) =>
          after(visit(item), (value) => [key, value] as const),
        );
        return after(entries, (ready) => dictFrom(ready.filter(([, item]) => item !== undefined)));
      }
      if (!(source instanceof Template)) return after(scope.inner().open(source), finish);
      return located(source.position, source.text, () => after(renderTemplate(source, scope.inner()), finish));
    };
    return visit(root) as Awaitable<T>;
  });
}

/** Renders every template in a value, dropping omitted keys and items. Gives `undefined` if it is all omitted. */
export function render(source: Source, environment: Environment): Promise<Value | undefined> {
  return renderWith(toValue, source, environment);
}

/** As `render`, for a value that will be a variable again (set_fact), so that a datetime stays one. */
export function renderVariable(source: Source, environment: Environment): Promise<Source | undefined> {
  return renderWith((value) => (value === OMIT ? undefined : (finalize(value) as Source)), source, environment);
}

/** Evaluates a bare expression, as in `debug: var=`. The caller vouches that an author wrote it. */
export function evaluate(
  expression: string,
  environment: Environment,
  position?: Position,
): Promise<Value | undefined> {
  return evaluating(environment, position, expression, (scope) =>
    after(renderText(expression, 'expression', position, scope), toValue),
  );
}

function allowsBroken(scope: Scope): boolean {
  return scope.evaluation.environment.settings?.().ALLOW_BROKEN_CONDITIONALS === true;
}

function decide(condition: Source, scope: Scope, position: Position | undefined): unknown {
  const text = condition instanceof Template ? condition.text : condition;
  // An empty item in a list of conditions.
  if (text === null) return true;
  if (typeof text !== 'string') return scope.open(text);
  if (text.trim() === '') return allowsBroken(scope) || fail('Empty conditional expressions are not allowed');
  if (!isWrapped(text)) return renderText(text, 'condition', position, scope);
  return after(renderText(text, 'template', position, scope), (result) => {
    if ((result === null || result === '') && allowsBroken(scope)) return true;
    if (typeof result !== 'string') return result;
    if (scope.evaluation.environment.written?.has(result))
      return renderText(result, 'condition', position, new Scope(scope.evaluation));
    return fail('Encountered untrusted template or expression', 'Write the condition without {{ }} around it.');
  });
}

/** One condition of `when`, `until` or `that`: a boolean, a string that an author wrote, or a Template. */
export function isTrue(condition: Source, environment: Environment, position?: Position): Promise<boolean> {
  const [text, origin] =
    condition instanceof Template ? [condition.text, condition.position ?? position] : [condition, position];
  return evaluating(environment, origin, typeof text === 'string' ? text : '', (scope) =>
    after(decide(condition, scope, origin), (result) => {
      if (typeof result === 'boolean') return result;
      if (allowsBroken(scope)) return truthy(result);
      return fail(
        `Conditional result (${toText(truthy(result))}) was derived from value of type '${typeName(result)}'. Conditionals must have a boolean result`,
        "Compare the value, or add '| bool' or 'is truthy'.",
      );
    }),
  );
}

export function renderFile(path: string, environment: Environment, options?: TemplateOptions): Promise<string> {
  return evaluating(environment, undefined, '', (scope) =>
    after(renderTemplateFile(path, scope, options), (result) =>
      result === OMIT || result === null ? '' : located(path, '', () => toText(finalizeForText(result))),
    ),
  );
}

/** The items of `with_NAME: terms`. The task's `action` decides which folder `with_first_found` looks in. */
export function loopItems(
  lookup: string,
  terms: Source,
  environment: Environment,
  position?: Position,
  action = '',
): Promise<Value[]> {
  const folder = action.includes('template') ? 'templates' : action.includes('var') ? 'vars' : 'files';
  return evaluating(environment, position, `with_${lookup}`, (scope) =>
    after(scope.open(terms), (opened) => callLoopLookup(scope, lookup, opened, folder)),
  );
}
