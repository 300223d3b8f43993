/** Decides one condition of `when`, `until` or `that`. */
import type { Position } from '../module_utils/errors.ts';
import { fail, SyntaxFault } from './errors.ts';
import { isWrapped } from './inspect.ts';
import { toText, truthy, typeName } from './python/protocols.ts';
import { renderText } from './runtime/render.ts';
import { Scope } from './runtime/scope.ts';
import { looksLikeTemplate, type Source, Template, UnsafeText } from './source.ts';
import { parse } from './syntax/parse.ts';
import { after, type Awaitable } from './waiting.ts';

function allowsBroken(scope: Scope): boolean {
  return scope.evaluation.environment.settings?.().ALLOW_BROKEN_CONDITIONALS === true;
}

function refuseUntrusted(): never {
  return fail('Encountered untrusted template or expression', 'Write the condition without {{ }} around it.');
}

function valueOf(text: string, scope: Scope, position: Position | undefined): unknown {
  if (text.trim() === '') return allowsBroken(scope) || fail('Empty conditional expressions are not allowed');
  if (!isWrapped(text)) return renderText(text, 'condition', position, scope);
  return after(renderText(text, 'template', position, scope), (result) => {
    if ((result === null || result === '') && allowsBroken(scope)) return true;
    if (typeof result !== 'string') return result;
    if (!scope.evaluation.environment.written?.has(result)) return refuseUntrusted();
    return renderText(result, 'condition', position, new Scope(scope.evaluation));
  });
}

/** Whether its templates are all within quotes, where they can give values and need not be pasted in as code. */
function isExpression(text: string): boolean {
  try {
    parse(text, 'condition');
    return true;
  } catch (error) {
    if (error instanceof SyntaxFault) return false;
    throw error;
  }
}

/** Up to ansible-core 2.18, a condition is rendered as a template, and what that gives is the expression. */
function olderValueOf(text: string, scope: Scope, position: Position | undefined): unknown {
  if (text === '') return true;
  if (!looksLikeTemplate(text) || isExpression(text)) return renderText(text, 'condition', position, scope);
  return after(renderText(text, 'template', position, scope), (result) => {
    if (typeof result !== 'string' || result === '') return result;
    const { evaluation } = scope;
    if (evaluation.hasReadData && !evaluation.environment.written?.has(result)) return refuseUntrusted();
    return renderText(result, 'condition', position, new Scope(evaluation));
  });
}

export function decide(condition: Source, scope: Scope, position: Position | undefined): Awaitable<boolean> {
  if (condition instanceof UnsafeText) fail('Encountered untrusted template or expression: it is marked !unsafe');
  const text = condition instanceof Template ? condition.text : condition;
  // An empty item in a list of conditions.
  if (text === null) return true;
  const { older } = scope;
  const value = typeof text === 'string' ? (older ? olderValueOf : valueOf)(text, scope, position) : scope.open(text);
  return after(value, (result) => {
    if (typeof result === 'boolean') return result;
    if (older || allowsBroken(scope)) return truthy(result);
    return fail(
      `Conditional result (${toText(truthy(result))}) was derived from value of type '${typeName(result)}'. Conditionals must have a boolean result`,
      "Compare the value, or add '| bool' or 'is truthy'.",
    );
  });
}
