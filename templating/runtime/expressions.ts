/** Turns an expression into a closure. */
import { tuple } from '../../module_utils/python/objects.ts';
import { dictFrom } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { applyPlugin, orMarker } from '../plugins.ts';
import { getAttribute, getItem, getSlice } from '../python/access.ts';
import { comparisons } from '../python/compare.ts';
import { Callable } from '../python/functions.ts';
import { NOTHING, Undefined } from '../python/markers.ts';
import { applySign, operate } from '../python/operators.ts';
import { asKey, asMapping, iterate, type Mapping, truthy, typeName } from '../python/protocols.ts';
import { Template } from '../source.ts';
import type { Arguments, Expression, FilterCall } from '../syntax/ast.ts';
import type { Evaluate, Frame } from './frame.ts';

type Of<Kind> = Extract<Expression, { kind: Kind }>;

interface CompiledArguments {
  positional(frame: Frame): unknown[];
  keywords(frame: Frame): Mapping | undefined;
}

function compileAll(expressions: readonly Expression[]): (frame: Frame) => unknown[] {
  const items = expressions.map(compileExpression);
  return (frame) => items.map((item) => item(frame));
}

function compileArguments(args: Arguments): CompiledArguments {
  const positional = compileAll(args.positional);
  const keywords = args.keywords.map(([name, value]) => [name, compileExpression(value)] as const);
  const spread = args.spread && compileExpression(args.spread);
  const spreadKeywords = args.spreadKeywords && compileExpression(args.spreadKeywords);
  return {
    positional: spread ? (frame) => [...positional(frame), ...iterate(spread(frame))] : positional,
    keywords(frame) {
      if (keywords.length === 0 && !spreadKeywords) return undefined;
      const given = dictFrom(keywords.map(([name, value]) => [name, value(frame)]));
      return spreadKeywords ? { ...given, ...asMapping(spreadKeywords(frame)) } : given;
    },
  };
}

export function compilePlugin(kind: 'filter' | 'test', call: FilterCall): (frame: Frame, input: unknown) => unknown {
  const args = compileArguments(call.args);
  return (frame, input) =>
    applyPlugin(kind, call.name, frame.scope, [input, ...args.positional(frame)], args.keywords(frame));
}

export function compileCall(call: Pick<Of<'call'>, 'target' | 'args'>): (frame: Frame, caller?: Callable) => unknown {
  const callee = compileExpression(call.target);
  const args = compileArguments(call.args);
  return (frame, caller) => {
    const target = callee(frame);
    if (target instanceof Undefined) return target;
    if (!(target instanceof Callable)) return fail(`'${typeName(target)}' object is not callable`);
    const positional = args.positional(frame);
    const keywords = args.keywords(frame);
    return orMarker(() => target.invoke(frame.scope, positional, caller ? { ...keywords, caller } : keywords));
  };
}

function compileBinary({ operator, ...operands }: Of<'binary'>): Evaluate {
  const left = compileExpression(operands.left);
  const right = compileExpression(operands.right);
  if (operator !== 'and' && operator !== 'or') return (frame) => operate(operator, left(frame), right(frame));
  return (frame) => {
    const first = left(frame);
    return truthy(first) === (operator === 'or') ? first : right(frame);
  };
}

function compileComparison(node: Of<'compare'>): Evaluate {
  const first = compileExpression(node.first);
  const rest = node.rest.map(([operator, operand]) => [comparisons[operator], compileExpression(operand)] as const);
  return (frame) => {
    let left = first(frame);
    for (const [holds, operand] of rest) {
      const right = operand(frame);
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

export function compileExpression(node: Expression): Evaluate {
  switch (node.kind) {
    case 'constant':
      return () => node.value;
    case 'embedded':
      return ({ scope, file: { origin } }) =>
        scope.open(new Template(node.text, typeof origin === 'string' ? undefined : origin));
    case 'name':
      return (frame) => frame.resolve(node.name);
    case 'list':
      return compileAll(node.items);
    case 'tuple': {
      const items = compileAll(node.items);
      return (frame) => tuple(items(frame));
    }
    case 'dict': {
      const pairs = node.pairs.map(([key, value]) => [compileExpression(key), compileExpression(value)] as const);
      return (frame) => dictFrom(pairs.map(([key, value]) => [asKey(key(frame)), value(frame)]));
    }
    case 'attribute': {
      const target = compileExpression(node.target);
      return (frame) => getAttribute(target(frame), node.name);
    }
    case 'item': {
      const [target, key] = [compileExpression(node.target), compileExpression(node.key)];
      return (frame) => getItem(target(frame), key(frame));
    }
    case 'slice': {
      const [target, bounds] = [compileExpression(node.target), compileAll(node.bounds)];
      return (frame) => getSlice(target(frame), bounds(frame));
    }
    case 'call':
      return compileCall(node);
    case 'filter':
    case 'test': {
      const [target, apply] = [compileExpression(node.target), compilePlugin(node.kind, node)];
      return (frame) => apply(frame, target(frame));
    }
    case 'unary': {
      const { operator } = node;
      const operand = compileExpression(node.operand);
      return operator === 'not' ? (frame) => !truthy(operand(frame)) : (frame) => applySign(operator, operand(frame));
    }
    case 'binary':
      return compileBinary(node);
    case 'compare':
      return compileComparison(node);
    case 'choice': {
      const [test, chosen] = [compileExpression(node.test), compileExpression(node.chosen)];
      const otherwise = node.otherwise ? compileExpression(node.otherwise) : () => NOTHING;
      return (frame) => (truthy(test(frame)) ? chosen(frame) : otherwise(frame));
    }
  }
}
