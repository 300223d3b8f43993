import type { Position } from '../module_utils/errors.ts';
import type { TemplateOptions } from '../module_utils/module.ts';
import { dictEntries, dictFrom, isDict, type Value } from '../module_utils/values.ts';
import type { Environment } from './environment.ts';
import { fail } from './errors.ts';
import { isWrapped } from './inspect.ts';
import { callLoopLookup } from './lookups/call.ts';
import { OMIT } from './python/markers.ts';
import { toText, truthy, typeName } from './python/protocols.ts';
import { locate, type Origin } from './runtime/frame.ts';
import { renderTemplate, renderTemplateFile, renderText } from './runtime/render.ts';
import { Scope } from './runtime/scope.ts';
import { Session } from './runtime/session.ts';
import { settle, settleForText, toValue } from './runtime/settle.ts';
import { needsRendering, type Source, Template, wasWritten } from './source.ts';

export type { Environment, Lookup, LookupContext, Plugins, UserFunction } from './environment.ts';
export { TemplateError, UndefinedError } from './errors.ts';
export { type Inspection, inspect, type Reference } from './inspect.ts';
export { hasLookup } from './lookups/index.ts';
export type { Source, SourceDict, TrustOptions, Variables } from './source.ts';
export { assembled, Deferred, needsRendering, ScopeView, Template, trust, trustText } from './source.ts';

function located<T>(origin: Origin, source: string, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    throw locate(error, origin, { line: 1, source });
  }
}

function inSession<T>(
  environment: Environment,
  origin: Origin,
  source: string,
  attempt: (scope: Scope) => T,
): Promise<T> {
  const session = new Session(environment);
  return session.run(() => located(origin, source, () => attempt(new Scope(session))));
}

function renderWith<T>(finish: (value: unknown) => T, root: Source, environment: Environment): Promise<T> {
  return inSession(environment, undefined, '', ({ session }) => {
    const visit = (source: Source): unknown => {
      if (!needsRendering(source)) return source;
      if (Array.isArray(source)) return source.map(visit).filter((item) => item !== undefined);
      if (isDict(source)) {
        const entries = dictEntries<Source>(source).map(([key, item]) => [key, visit(item)] as const);
        return dictFrom(entries.filter(([, item]) => item !== undefined));
      }
      const scope = new Scope(session);
      if (!(source instanceof Template)) return finish(scope.open(source));
      return located(source.position, source.text, () => finish(renderTemplate(source, scope)));
    };
    return visit(root) as T;
  });
}

/** Renders every template in a value, dropping omitted keys and items. Gives `undefined` if it is all omitted. */
export function render(source: Source, environment: Environment): Promise<Value | undefined> {
  return renderWith(toValue, source, environment);
}

/** As `render`, for a value that will be a variable again (set_fact), so that a datetime stays one. */
export function renderVariable(source: Source, environment: Environment): Promise<Source | undefined> {
  return renderWith((value) => (value === OMIT ? undefined : (settle(value) as Source)), source, environment);
}

/** Evaluates a bare expression, as in `debug: var=`. The caller vouches that an author wrote it. */
export function evaluate(
  expression: string,
  environment: Environment,
  position?: Position,
): Promise<Value | undefined> {
  return inSession(environment, position, expression, (scope) =>
    toValue(renderText(expression, 'expression', position, scope)),
  );
}

function allowsBroken(scope: Scope): boolean {
  return scope.session.environment.settings?.().ALLOW_BROKEN_CONDITIONALS === true;
}

function decide(condition: Source, scope: Scope, position: Position | undefined): unknown {
  const text = condition instanceof Template ? condition.text : condition;
  // An empty item in a list of conditions.
  if (text === null) return true;
  if (typeof text !== 'string') return scope.open(text);
  if (text.trim() === '') return allowsBroken(scope) || fail('Empty conditional expressions are not allowed');
  if (!isWrapped(text)) return renderText(text, 'condition', position, scope);
  const result = renderText(text, 'template', position, scope);
  if ((result === null || result === '') && allowsBroken(scope)) return true;
  if (typeof result !== 'string') return result;
  if (wasWritten(result)) return renderText(result, 'condition', position, scope);
  return fail('Encountered untrusted template or expression', 'Write the condition without {{ }} around it.');
}

/** One condition of `when`, `until` or `that`: a boolean, a string that an author wrote, or a Template. */
export function isTrue(condition: Source, environment: Environment, position?: Position): Promise<boolean> {
  const [text, origin] =
    condition instanceof Template ? [condition.text, condition.position ?? position] : [condition, position];
  return inSession(environment, origin, typeof text === 'string' ? text : '', (scope) => {
    const result = decide(condition, scope, origin);
    if (typeof result === 'boolean') return result;
    if (allowsBroken(scope)) return truthy(result);
    return fail(
      `Conditional result (${toText(truthy(result))}) was derived from value of type '${typeName(result)}'. Conditionals must have a boolean result`,
      "Compare the value, or add '| bool' or 'is truthy'.",
    );
  });
}

export function renderFile(path: string, environment: Environment, options?: TemplateOptions): Promise<string> {
  return inSession(environment, undefined, '', (scope) => {
    const result = renderTemplateFile(path, scope, options);
    return result === OMIT || result === null ? '' : located(path, '', () => toText(settleForText(result)));
  });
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
  return inSession(environment, position, `with_${lookup}`, (scope) =>
    callLoopLookup(scope, lookup, scope.open(terms), folder),
  );
}
