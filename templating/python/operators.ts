import { isTuple, tuple } from '../../module_utils/python/objects.ts';
import { fail } from '../errors.ts';
import type { BinaryOperator } from '../syntax/ast.ts';
import { checkItemCount, checkTextLength, repeatText } from './bounds.ts';
import { dateArithmetic, TimeDelta } from './datetime.ts';
import { percentFormat } from './format.ts';
import { calculate, isInteger, isNumeric, negate } from './numbers.ts';
import { isList, toText, typeName } from './protocols.ts';

function concatenate(left: string, right: string): string {
  checkTextLength(left.length + right.length);
  return left + right;
}

function sameKind(original: unknown[], items: unknown[]): unknown[] {
  return isTuple(original) ? tuple(items) : items;
}

function repeat(sequence: unknown, times: unknown): unknown {
  if (!isInteger(times)) return undefined;
  if (typeof sequence === 'string') return repeatText(sequence, Number(times));
  if (!isList(sequence)) return undefined;
  const length = Math.max(sequence.length * Number(times), 0);
  checkItemCount(length);
  return sameKind(
    sequence,
    Array.from({ length }, (_, index) => sequence[index % sequence.length]),
  );
}

export function operate(operator: BinaryOperator, left: unknown, right: unknown): unknown {
  if (operator === '~') return concatenate(toText(left), toText(right));
  if (isNumeric(left) && isNumeric(right)) return calculate(operator, left, right);
  if (operator === '%' && typeof left === 'string') return percentFormat(left, right);
  if (operator === '+' && (typeof left === 'string' || isList(left))) {
    const kind = typeName(left);
    if (kind !== typeName(right)) fail(`can only concatenate ${kind} (not "${typeName(right)}") to ${kind}`);
    if (typeof left === 'string') return concatenate(left, right as string);
    checkItemCount(left.length + (right as unknown[]).length);
    return sameKind(left, left.concat(right));
  }
  return (
    (operator === '*' ? (repeat(left, right) ?? repeat(right, left)) : undefined) ??
    dateArithmetic(operator, left, right) ??
    fail(`unsupported operand type(s) for ${operator}: '${typeName(left)}' and '${typeName(right)}'`)
  );
}

export function applySign(sign: '+' | '-', value: unknown): unknown {
  if (value instanceof TimeDelta) return sign === '+' ? value : new TimeDelta(-value.microseconds);
  if (!isNumeric(value)) return fail(`bad operand type for unary ${sign}: '${typeName(value)}'`);
  return sign === '-' ? negate(value) : negate(negate(value));
}
