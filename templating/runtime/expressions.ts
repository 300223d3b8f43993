/** Turns an expression into a closure, which gives a promise only if it had to wait. */
import { tuple } from '../../module_utils/python/objects.ts';
import { dictFrom, dictGet, isDict } from '../../module_utils/values.ts';
import type { PluginKind } from '../environment.ts';
import { fail } from '../errors.ts';
import { applyPlugin } from '../plugins.ts';
import { getAttribute, getItem } from '../python/access.ts';
import { comparisons } from '../python/compare.ts';
import { Callable } from '../python/functions.ts';
import { NOTHING, Undefined } from '../python/markers.ts';
import { applySign, operate } from '../python/operators.ts';
import { asKey, asMapping, iterate, type Mapping, toText, truthy, typeName } from '../python/protocols.ts';
import { getSlice } from '../python/slices.ts';
import { type Source, type SourceDict, Template, VaultText } from '../source.ts';
import type { Arguments, Expression, FilterCall } from '../syntax/ast.ts';
import { after, type Awaitable, mapInOrder } from '../waiting.ts';
import type { Evaluate, Frame } from './frame.ts';
import { resolveName } from './globals.ts';

type Of<Kind> = Extract<Expression, { kind: Kind }>;

/** Evaluates a call's arguments from left to right, and hands them to `call`. */
type WithArguments = (frame: Frame, call: (positional: unknown[], keywords?: Mapping) => unknown) => unknown;

function compileAll(expressions: readonly Expression[]): (frame: Frame) => Awaitable<unknown[]> {
  const items = expressions.map(compileExpression);
  return (frame) => mapInOrder(items, (item) => item(frame));
}

function compileUnary(operand: Expression, operation: (value: unknown) => unknown): Evaluate {
  const evaluate = compileExpression(operand);
  return (frame) => after(evaluate(frame), operation);
}

function compilePair<T>(
  [left, right]: readonly [Evaluate, Evaluate],
  operation: (left: unknown, right: unknown) => T,
): (frame: Frame) => Awaitable<T> {
  return (frame) => after(left(frame), (first) => after(right(frame), (second) => operation(first, second)));
}

function compileArguments({ positional, keywords, spread, spreadKeywords }: Arguments): WithArguments {
  if (keywords.length === 0 && !spread && !spreadKeywords) {
    if (positional.length === 0) return (_, call) => call([]);
    const values = compileAll(positional);
    return (frame, call) => after(values(frame), call);
  }
  const values = compileAll([
    ...positional,
    spread ?? { kind: 'list', items: [] },
    ...keywords.map(([, value]) => value),
    ...(spreadKeywords ? [spreadKeywords] : []),
  ]);
  const count = positional.length;
  return (frame, call) =>
    after(values(frame), (all) => {
      const args = [...all.slice(0, count), ...iterate(all[count])];
      if (keywords.length === 0 && !spreadKeywords) return call(args);
      const named = dictFrom(keywords.map(([name], index) => [name, all[count + 1 + index]]));
      const more = spreadKeywords ? asMapping(all.at(-1)) : {};
      const repeated = Object.keys(more).find((name) => Object.hasOwn(named, name));
      if (repeated !== undefined) fail(`got multiple values for keyword argument '${repeated}'`);
      return call(args, spreadKeywords ? { ...named, ...more } : named);
    });
}

export function compilePlugin(kind: PluginKind, call: FilterCall): (frame: Frame, input: unknown) => unknown {
  const withArguments = compileArguments(call.args);
  return (frame, input) =>
    withArguments(frame, (args, keywords) => applyPlugin(kind, call.name, frame.scope, [input, ...args], keywords));
}

export function compileCall(call: Pick<Of<'call'>, 'target' | 'args'>): (frame: Frame, caller?: Callable) => unknown {
  const callee = compileExpression(call.target);
  const withArguments = compileArguments(call.args);
  return (frame, caller) =>
    after(callee(frame), (target) => {
      const { scope } = frame;
      if (target instanceof Undefined) return scope.settle(target);
      if (!(target instanceof Callable)) return fail(`'${typeName(target)}' object is not callable`);
      return withArguments(frame, (args, keywords) =>
        scope.attempt(() => target.invoke(scope, args, caller ? { ...keywords, caller } : keywords)),
      );
    });
}

function compileBinary({ operator, ...operands }: Of<'binary'>): Evaluate {
  const left = compileExpression(operands.left);
  const right = compileExpression(operands.right);
  if (operator !== 'and' && operator !== 'or')
    return compilePair([left, right], (first, second) => operate(operator, first, second));
  return (frame) => after(left(frame), (first) => (truthy(first) === (operator === 'or') ? first : right(frame)));
}

/** Under the older rules, such a template is pasted into the text around it. */
function compileEmbedded({ text, place }: Of<'embedded'>): Evaluate {
  return ({ scope, file: { origin } }) => {
    if (place === 'part of a term' && !scope.older) return text;
    const value = scope.open(new Template(text, typeof origin === 'string' ? undefined : origin));
    return scope.older && place !== 'term' ? after(value, (ready) => toText(ready ?? '')) : value;
  };
}

const SEES_ENCRYPTED = /(?:^|\.)(?:unvault|vault_encrypted)$/;

/** What a variable, or a fixed key of one, holds before it is read. */
function sourceAt(node: Expression, frame: Frame): Source | undefined {
  if (node.kind === 'name') return frame.local(node.name) === undefined ? frame.scope.sourceOf(node.name) : undefined;
  if (node.kind !== 'attribute' && node.kind !== 'item') return undefined;
  const key = node.kind === 'attribute' ? node.name : node.key.kind === 'constant' ? node.key.value : null;
  const container = sourceAt(node.target, frame);
  return Array.isArray(container) || isDict(container) ? dictGet(container as SourceDict, key) : undefined;
}

/** Gives a `!vault` variable as it is written, since the run may not have its password. */
function compileEncrypted(node: Expression): Evaluate {
  const evaluate = compileExpression(node);
  return (frame) => {
    const source = sourceAt(node, frame);
    return source instanceof VaultText ? source.encrypted : evaluate(frame);
  };
}

function compileItem(node: Of<'item'>): Evaluate {
  const [target, key] = [compileExpression(node.target), compileExpression(node.key)];
  return (frame) =>
    after(target(frame), (container) =>
      after(key(frame), (name) => (frame.scope.older && name instanceof Undefined ? name : getItem(container, name))),
    );
}

function compileComparison(node: Of<'compare'>): Evaluate {
  const first = compileExpression(node.first);
  const rest = node.rest.map(([operator, operand]) => [comparisons[operator], compileExpression(operand)] as const);
  const compareFrom = (index: number, frame: Frame, left: unknown): unknown => {
    const link = rest[index];
    if (!link) return true;
    return after(link[1](frame), (right) => link[0](left, right) && compareFrom(index + 1, frame, right));
  };
  return (frame) => after(first(frame), (left) => compareFrom(0, frame, left));
}

export function compileExpression(node: Expression): Evaluate {
  switch (node.kind) {
    case 'constant':
      return () => node.value;
    case 'embedded':
      return compileEmbedded(node);
    case 'name':
      return (frame) => resolveName(frame, node.name);
    case 'list':
      return compileAll(node.items);
    case 'tuple': {
      const items = compileAll(node.items);
      return (frame) => after(items(frame), tuple);
    }
    case 'dict': {
      const pairs = node.pairs.map(([key, value]) =>
        compilePair([compileExpression(key), compileExpression(value)], (name, item) => [asKey(name), item] as const),
      );
      return (frame) =>
        after(
          mapInOrder(pairs, (pair) => pair(frame)),
          dictFrom,
        );
    }
    case 'attribute':
      return compileUnary(node.target, (target) => getAttribute(target, node.name));
    case 'item':
      return compileItem(node);
    case 'slice':
      return compilePair([compileExpression(node.target), compileAll(node.bounds)], (target, bounds) =>
        getSlice(target, bounds as unknown[]),
      );
    case 'call':
      return compileCall(node);
    case 'filter':
    case 'test': {
      const target = SEES_ENCRYPTED.test(node.name) ? compileEncrypted(node.target) : compileExpression(node.target);
      const apply = compilePlugin(node.kind, node);
      return (frame) => after(target(frame), (input) => apply(frame, input));
    }
    case 'unary': {
      const { operator } = node;
      return compileUnary(node.operand, (value) => (operator === 'not' ? !truthy(value) : applySign(operator, value)));
    }
    case 'binary':
      return compileBinary(node);
    case 'compare':
      return compileComparison(node);
    case 'choice': {
      const [test, chosen] = [compileExpression(node.test), compileExpression(node.chosen)];
      const otherwise = node.otherwise ? compileExpression(node.otherwise) : () => NOTHING;
      return (frame) => after(test(frame), (holds) => (truthy(holds) ? chosen(frame) : otherwise(frame)));
    }
  }
}
