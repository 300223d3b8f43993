import type { Position } from '../module_utils/errors.ts';
import type { TemplateOptions } from '../module_utils/module.ts';
import { dictEntries, dictFrom, isDict, type Value } from '../module_utils/values.ts';
import { decide } from './conditions.ts';
import type { Environment } from './environment.ts';
import { callLoopLookup } from './lookups/call.ts';
import { OMIT_TEXT, withoutOmitted } from './older/omit.ts';
import { addWritten } from './older/provenance.ts';
import { applyPlugin, findPlugin } from './plugins.ts';
import { OMIT } from './python/markers.ts';
import { toText } from './python/protocols.ts';
import { Evaluation, type Evaluator } from './runtime/evaluation.ts';
import { locate, type Origin } from './runtime/locate.ts';
import { renderTemplate, renderTemplateFile, renderText } from './runtime/render.ts';
import { Scope } from './runtime/scope.ts';
import { finalize, finalizeForText, toValue } from './runtime/finalize.ts';
import { assembled, KeptText, needsRendering, type Source, Template } from './source.ts';
import { after, type Awaitable, catching, mapInOrder } from './waiting.ts';

export type {
  Environment,
  ExternalContext,
  ExternalPlugin,
  FindExternal,
  ReadKind,
  Lookup,
  LookupContext,
  OlderRules,
  Plugins,
  UserFunction,
} from './environment.ts';
export { TemplateError, UndefinedError } from './errors.ts';
export { filesNamedIn, type Inspection, inspect, type Reference } from './inspect.ts';
export { hasLookup } from './lookups/index.ts';
export type { Source, SourceDict, TrustOptions, Variables } from './source.ts';
export {
  assembled,
  Deferred,
  UnsafeText,
  needsRendering,
  ScopeView,
  Template,
  trust,
  trustText,
  WrittenTexts,
} from './source.ts';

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

/** `finish` is given each template's value, and the scope that it was rendered for. */
function renderWith<T>(
  finish: (value: unknown, scope: Scope) => T,
  root: Source,
  environment: Environment,
): Promise<T> {
  return evaluating(environment, undefined, '', ({ evaluation }) => {
    const visit = (source: Source): unknown => {
      if (!needsRendering(source)) return source;
      if (Array.isArray(source)) {
        const items = mapInOrder(source, visit);
        return after(items, (ready) => assembled(ready.filter((item) => item !== undefined) as Source[]));
      }
      if (isDict(source)) {
        const entries = mapInOrder(dictEntries<Source>(source), ([key, item]) =>
          after(visit(item), (value) => [key, value as Source] as const),
        );
        return after(entries, (ready) => assembled(dictFrom(ready.filter(([, item]) => item !== undefined))));
      }
      const scope = new Scope(evaluation);
      evaluation.hasReadData = false;
      if (!(source instanceof Template)) return after(scope.open(source), (value) => finish(value, scope));
      return located(source.position, source.text, () =>
        after(renderTemplate(source, scope), (value) => {
          const finished = finish(value, scope);
          if (scope.older && environment.written && !evaluation.hasReadData) addWritten(value, environment.written);
          return finished;
        }),
      );
    };
    return visit(root) as Awaitable<T>;
  });
}

async function dropOmitted<T>(rendering: Promise<T>): Promise<T | undefined> {
  const value = await rendering;
  return value === OMIT_TEXT ? undefined : withoutOmitted(value);
}

/** Renders every template in a value, dropping omitted keys and items. Gives `undefined` if it is all omitted. */
export function render(source: Source, environment: Environment): Promise<Value | undefined> {
  const rendering = renderWith(toValue, source, environment);
  return environment.older ? dropOmitted(rendering) : rendering;
}

/** As `render`, for the items of `loop`. Under the older rules they keep `omit`, for the task to drop. */
export function renderItems(source: Source, environment: Environment): Promise<Value | undefined> {
  return renderWith(toValue, source, environment);
}

function toVariable(value: unknown, { older }: Scope): Source | undefined {
  if (older?.isKept(value) && value !== OMIT_TEXT) return new KeptText(value);
  return value === OMIT ? undefined : (finalize(value) as Source);
}

/** As `render`, for a value that will be a variable again (set_fact), so that a datetime stays one. */
export function renderVariable(source: Source, environment: Environment): Promise<Source | undefined> {
  const rendering = renderWith(toVariable, source, environment);
  return environment.older ? dropOmitted(rendering) : rendering;
}

/** Evaluates a bare expression, as in `debug: var=`. The caller vouches that an author wrote it. */
export function evaluate(
  expression: string,
  environment: Environment,
  position?: Position,
): Promise<Value | undefined> {
  const [text, form] = environment.older ? [`{{ ${expression} }}`, 'template' as const] : [expression];
  return evaluating(environment, position, expression, (scope) =>
    after(renderText(text, form ?? 'expression', position, scope), toValue),
  );
}

/** One condition of `when`, `until` or `that`: a boolean, a string that an author wrote, or a Template. */
export function isTrue(condition: Source, environment: Environment, position?: Position): Promise<boolean> {
  const [text, origin] =
    condition instanceof Template ? [condition.text, condition.position ?? position] : [condition, position];
  return evaluating(environment, origin, typeof text === 'string' ? text : '', (scope) =>
    decide(condition, scope, origin),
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
