/** Jinja's expression grammar, from the loosest operator to the tightest. */
import type { Scalar } from '../../module_utils/values.ts';
import { looksLikeTemplate } from '../source.ts';
import type { Arguments, BinaryOperator, Comparison, Expression, FilterCall } from './ast.ts';
import type { Tokens } from './tokens.ts';

export const CONSTANTS: ReadonlyMap<string, Scalar> = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const ARITHMETIC: readonly (readonly BinaryOperator[])[] = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];
const COMPARISONS: readonly Comparison[] = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const LOOKUP_FUNCTIONS = ['lookup', 'query', 'q'];
const NO_ARGUMENTS: Arguments = { positional: [], keywords: [] };
const NONE: Expression = { kind: 'constant', value: null };

export function parseExpression(tokens: Tokens): Expression {
  return tokens.nested(() => {
    const from = tokens.mentions.length;
    let chosen = parseOr(tokens);
    while (tokens.skip('if')) {
      const test = parseOr(tokens);
      const otherwise = tokens.avoidable(() => (tokens.skip('else') ? parseExpression(tokens) : undefined), from);
      chosen = { kind: 'choice', test, chosen, otherwise };
    }
    return chosen;
  });
}

/** One item, or several with commas, which make a tuple without brackets. */
export function parseTuple(tokens: Tokens, parseItem = parseExpression): Expression {
  const first = parseItem(tokens);
  if (!tokens.at(',')) return first;
  const items = [first];
  while (tokens.skip(',') && !tokens.at(')') && tokens.peek().type !== 'end') items.push(parseItem(tokens));
  return { kind: 'tuple', items };
}

export function parseOr(tokens: Tokens): Expression {
  let left = parseAnd(tokens);
  while (tokens.skip('or'))
    left = { kind: 'binary', operator: 'or', left, right: tokens.avoidable(() => parseAnd(tokens)) };
  return left;
}

function parseAnd(tokens: Tokens): Expression {
  let left = parseNot(tokens);
  while (tokens.skip('and'))
    left = { kind: 'binary', operator: 'and', left, right: tokens.avoidable(() => parseNot(tokens)) };
  return left;
}

function parseNot(tokens: Tokens): Expression {
  if (tokens.skip('not')) return { kind: 'unary', operator: 'not', operand: tokens.nested(() => parseNot(tokens)) };
  const first = parseArithmetic(tokens, 0);
  const rest: [Comparison, Expression][] = [];
  for (;;) {
    const negated = tokens.at('in', 1) && tokens.skip('not');
    const operator = tokens.skipAny(COMPARISONS);
    if (!operator) return rest.length === 0 ? first : { kind: 'compare', first, rest };
    rest.push([negated ? 'not in' : operator, parseArithmetic(tokens, 0)]);
  }
}

function parseArithmetic(tokens: Tokens, level: number): Expression {
  const operators = ARITHMETIC[level];
  if (!operators) return parseFilters(tokens, parseUnary(tokens));
  let left = parseArithmetic(tokens, level + 1);
  for (let operator = tokens.skipAny(operators); operator; operator = tokens.skipAny(operators)) {
    left = { kind: 'binary', operator, left, right: parseArithmetic(tokens, level + 1) };
  }
  return left;
}

function parseUnary(tokens: Tokens): Expression {
  const operator = tokens.skipAny(['-', '+']);
  if (operator) return { kind: 'unary', operator, operand: tokens.nested(() => parseUnary(tokens)) };
  return parsePostfix(tokens, parsePrimary(tokens));
}

/** Text that is written in a lookup's term may hold templates. `joined` is set once it is only part of a longer text. */
function embed(node: Expression, joined = false): Expression {
  const within = (inner: Expression): Expression => embed(inner, joined);
  switch (node.kind) {
    case 'constant':
      if (typeof node.value !== 'string' || !looksLikeTemplate(node.value)) return node;
      return { kind: 'embedded', text: node.value, place: joined ? 'part of a term' : 'term' };
    case 'list':
    case 'tuple':
      return { ...node, items: node.items.map((item) => embed(item)) };
    case 'dict':
      return { ...node, pairs: node.pairs.map(([key, value]) => [key, embed(value)] as const) };
    case 'choice':
      return { ...node, chosen: within(node.chosen), otherwise: node.otherwise && within(node.otherwise) };
    case 'binary': {
      const joins = joined || (node.operator !== 'and' && node.operator !== 'or');
      return { ...node, left: embed(node.left, joins), right: embed(node.right, joins) };
    }
    case 'filter':
      if (node.name !== 'default' && node.name !== 'd') return node;
      return {
        ...node,
        target: within(node.target),
        args: { ...node.args, positional: node.args.positional.map(within) },
      };
    default:
      return node;
  }
}

function parsePrimary(tokens: Tokens): Expression {
  const { type, text, value = null } = tokens.peek();
  if (type === 'name') {
    tokens.next();
    if (CONSTANTS.has(text)) return { kind: 'constant', value: CONSTANTS.get(text) ?? null };
    tokens.mention('variable', text);
    return { kind: 'name', name: text };
  }
  if (type === 'number') {
    tokens.next();
    return { kind: 'constant', value };
  }
  if (type === 'string') {
    let joined = '';
    while (tokens.peek().type === 'string') joined += tokens.next().value as string;
    if (tokens.isCondition && looksLikeTemplate(joined)) return { kind: 'embedded', text: joined, place: 'condition' };
    return { kind: 'constant', value: joined };
  }
  if (tokens.skip('[')) return { kind: 'list', items: tokens.separated(']', () => parseExpression(tokens)) };
  if (tokens.skip('{')) {
    const pairs = tokens.separated('}', () => {
      const key = parseExpression(tokens);
      tokens.expect(':');
      return [key, parseExpression(tokens)] as const;
    });
    return { kind: 'dict', pairs };
  }
  if (!tokens.skip('(')) return tokens.unexpected('an expression');
  const inner: Expression = tokens.at(')') ? { kind: 'tuple', items: [] } : parseTuple(tokens);
  tokens.expect(')');
  return inner;
}

function parseSubscript(tokens: Tokens, target: Expression): Expression {
  const key = tokens.at(':') ? NONE : parseTuple(tokens);
  const bounds = [key];
  while (bounds.length < 3 && tokens.skip(':')) {
    bounds.push(tokens.at(':') || tokens.at(']') ? NONE : parseExpression(tokens));
  }
  tokens.expect(']');
  return bounds.length === 1 ? { kind: 'item', target, key } : { kind: 'slice', target, bounds };
}

function parsePostfix(tokens: Tokens, start: Expression): Expression {
  let target = start;
  for (;;) {
    if (tokens.skip('.')) {
      target =
        tokens.peek().type === 'number'
          ? { kind: 'item', target, key: parsePrimary(tokens) }
          : { kind: 'attribute', target, name: tokens.name() };
    } else if (tokens.skip('[')) {
      target = parseSubscript(tokens, target);
    } else if (tokens.at('(')) {
      target = parseCall(tokens, target);
    } else {
      return target;
    }
  }
}

function parseCall(tokens: Tokens, target: Expression): Expression {
  tokens.calls = true;
  const args = parseArguments(tokens);
  if (target.kind !== 'name' || !LOOKUP_FUNCTIONS.includes(target.name)) return { kind: 'call', target, args };
  const positional = args.positional.map((term) => embed(term));
  const [plugin] = positional;
  if (plugin?.kind === 'constant' && typeof plugin.value === 'string') tokens.mention('lookup', plugin.value);
  return { kind: 'call', target, args: { ...args, positional } };
}

function parseArguments(tokens: Tokens): Arguments {
  if (!tokens.skip('(')) return NO_ARGUMENTS;
  const positional: Expression[] = [];
  const keywords: [string, Expression][] = [];
  let spread: Expression | undefined;
  let spreadKeywords: Expression | undefined;
  tokens.separated(')', () => {
    if (tokens.skip('*')) {
      spread = parseExpression(tokens);
    } else if (tokens.skip('**')) {
      spreadKeywords = parseExpression(tokens);
    } else if (tokens.at('=', 1)) {
      const name = tokens.name();
      if (keywords.some(([earlier]) => earlier === name)) tokens.fail(`keyword argument repeated: ${name}`);
      tokens.next();
      keywords.push([name, parseExpression(tokens)]);
    } else if (keywords.length > 0 || spread || spreadKeywords) {
      tokens.fail('a positional argument follows a keyword argument');
    } else {
      positional.push(parseExpression(tokens));
    }
  });
  return { positional, keywords, spread, spreadKeywords };
}

function parsePluginName(tokens: Tokens, kind: 'filter' | 'test'): string {
  let name = tokens.name();
  while (tokens.skip('.')) name += `.${tokens.name()}`;
  tokens.mention(kind, name);
  return name;
}

/** The filters that take the name of another plugin, with the place of that argument. */
const NAMES_A_PLUGIN: ReadonlyMap<string, readonly [kind: 'filter' | 'test', index: number]> = new Map([
  ['map', ['filter', 0]],
  ['select', ['test', 0]],
  ['reject', ['test', 0]],
  ['selectattr', ['test', 1]],
  ['rejectattr', ['test', 1]],
]);

export function parseFilterCall(tokens: Tokens): FilterCall {
  const call = { name: parsePluginName(tokens, 'filter'), args: parseArguments(tokens) };
  const [kind, index = 0] = NAMES_A_PLUGIN.get(call.name) ?? [];
  const named = call.args.positional[index];
  if (kind && named?.kind === 'constant' && typeof named.value === 'string') tokens.mention(kind, named.value);
  return call;
}

function parseTest(tokens: Tokens, target: Expression): Expression {
  const negated = tokens.skip('not');
  const name = parsePluginName(tokens, 'test');
  const { type, text } = tokens.peek();
  // `n is divisibleby 3` passes one argument without brackets.
  const bare =
    type === 'name' ? !['else', 'or', 'and', 'if', 'is'].includes(text) : type === 'string' || type === 'number';
  const args =
    bare || tokens.at('[') || tokens.at('{')
      ? { positional: [parsePostfix(tokens, parsePrimary(tokens))], keywords: [] }
      : parseArguments(tokens);
  const test: Expression = { kind: 'test', target, name, args };
  return negated ? { kind: 'unary', operator: 'not', operand: test } : test;
}

function parseFilters(tokens: Tokens, start: Expression): Expression {
  let target = start;
  for (;;) {
    if (tokens.skip('|')) target = { kind: 'filter', target, ...parseFilterCall(tokens) };
    else if (tokens.skip('is')) target = parseTest(tokens, target);
    else if (tokens.at('(')) target = parseCall(tokens, target);
    else return target;
  }
}
