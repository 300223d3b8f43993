import { SyntaxFault } from '../errors.ts';
import type { Action, Body, Expression, FilterCall, MacroDefinition, Statement, Tag, Target } from './ast.ts';
import { CONSTANTS, parseExpression, parseFilterCall, parseOr, parseTuple } from './expressions.ts';
import type { Tokens } from './tokens.ts';

function declare(tokens: Tokens): string {
  const name = tokens.name();
  if (CONSTANTS.has(name)) tokens.fail(`cannot assign to '${name}'`);
  tokens.declared.add(name);
  return name;
}

function parseTarget(tokens: Tokens): Target {
  const single = (): Target => {
    if (tokens.skip('(')) {
      const inner = tokens.nested(() => parseTarget(tokens));
      tokens.expect(')');
      return inner;
    }
    const name = declare(tokens);
    return tokens.skip('.') ? { namespace: name, attribute: tokens.name() } : name;
  };
  const first = single();
  if (!tokens.at(',')) return first;
  const targets = [first];
  while (tokens.skip(',') && !tokens.at('in') && !tokens.at(')') && !tokens.at('=')) targets.push(single());
  return targets;
}

/** Ends the opening tag, and reads up to one of the closing names, which is left as the next token. */
function parseUntil(tokens: Tokens, closers: readonly string[]): Body {
  tokens.skip(':');
  tokens.endTag();
  return tokens.avoidable(() => tokens.nested(() => parseBody(tokens, closers)));
}

function parseClosed(tokens: Tokens, closer: string): Body {
  const body = parseUntil(tokens, [closer]);
  tokens.next();
  return body;
}

/** A body that runs apart from the loop around it, so that `break` cannot leave it. */
function parseDetached(tokens: Tokens, closer: string): Body {
  const { loops } = tokens;
  tokens.loops = 0;
  const body = parseClosed(tokens, closer);
  tokens.loops = loops;
  return body;
}

function tagBehind(tokens: Tokens): Tag {
  const { line, text } = tokens.peek(-1);
  return { line, source: text };
}

function parseIf(tokens: Tokens): Action {
  const test = parseTuple(tokens, parseOr);
  const body = parseUntil(tokens, ['elif', 'else', 'endif']);
  const tag = tagBehind(tokens);
  const closer = tokens.name();
  if (closer === 'elif')
    return { kind: 'if', test, body, otherwise: [{ ...tokens.avoidable(() => parseIf(tokens)), tag }] };
  return { kind: 'if', test, body, otherwise: closer === 'else' ? parseClosed(tokens, 'endif') : [] };
}

function parseFor(tokens: Tokens): Action {
  const target = parseTarget(tokens);
  tokens.expect('in');
  const items = parseTuple(tokens, parseOr);
  const test = tokens.skip('if') ? parseExpression(tokens) : undefined;
  const recursive = tokens.skip('recursive');
  tokens.declared.add('loop');
  tokens.loops++;
  const body = parseUntil(tokens, ['endfor', 'else']);
  tokens.loops--;
  const otherwise = tokens.name() === 'else' ? parseClosed(tokens, 'endfor') : [];
  return { kind: 'for', target, items, test, recursive, body, otherwise };
}

function parseFilterChain(tokens: Tokens): FilterCall[] {
  const filters: FilterCall[] = [];
  while (tokens.skip('|')) filters.push(parseFilterCall(tokens));
  return filters;
}

function parseSet(tokens: Tokens): Action {
  const target = parseTarget(tokens);
  if (tokens.skip('=')) return { kind: 'set', target, value: parseTuple(tokens) };
  return { kind: 'capture', target, filters: parseFilterChain(tokens), body: parseDetached(tokens, 'endset') };
}

function parseWith(tokens: Tokens): Action {
  const bindings: [Target, Expression][] = [];
  while (tokens.peek().type !== 'end') {
    if (bindings.length > 0) tokens.expect(',');
    const target = parseTarget(tokens);
    tokens.expect('=');
    bindings.push([target, parseExpression(tokens)]);
  }
  return { kind: 'with', bindings, body: parseClosed(tokens, 'endwith') };
}

function parseParameters(tokens: Tokens): MacroDefinition['parameters'] {
  tokens.expect('(');
  const names = new Set<string>();
  return tokens.separated(')', () => {
    const name = declare(tokens);
    if (names.has(name)) tokens.fail(`duplicate argument '${name}'`);
    names.add(name);
    return [name, tokens.skip('=') ? parseExpression(tokens) : undefined] as const;
  });
}

function parseMacro(
  tokens: Tokens,
  name: string,
  parameters: MacroDefinition['parameters'],
  closer: string,
): MacroDefinition {
  const start = tokens.mentions.length;
  const body = parseDetached(tokens, closer);
  for (const special of ['caller', 'varargs', 'kwargs']) tokens.declared.add(special);
  return { name, parameters, body, reads: new Set(tokens.mentions.slice(start).map((mention) => mention.name)) };
}

function parseCallBlock(tokens: Tokens): Action {
  const parameters = tokens.at('(') ? parseParameters(tokens) : [];
  const call = parseExpression(tokens);
  if (call.kind !== 'call') return tokens.fail('expected a call');
  return { ...call, caller: parseMacro(tokens, 'caller', parameters, 'endcall') };
}

function parseBlock(tokens: Tokens): Action {
  const name = tokens.name();
  const [scoped, required] = [tokens.skip('scoped'), tokens.skip('required')];
  const body = parseDetached(tokens, 'endblock');
  tokens.skip(name);
  tokens.declared.add('super').add('self');
  return { kind: 'block', name, scoped, required, body };
}

function parseContext(tokens: Tokens, byDefault: boolean): boolean {
  const word = tokens.skipAny(['with', 'without']);
  if (word) tokens.expect('context');
  return word ? word === 'with' : byDefault;
}

function parseInclude(tokens: Tokens): Action {
  const file = parseExpression(tokens);
  const ignoreMissing = tokens.skip('ignore');
  if (ignoreMissing) tokens.expect('missing');
  return { kind: 'include', file, ignoreMissing, withContext: parseContext(tokens, true) };
}

function parseImport(tokens: Tokens): Action {
  const file = parseExpression(tokens);
  tokens.expect('as');
  return { kind: 'import', file, names: declare(tokens), withContext: parseContext(tokens, false) };
}

function parseFrom(tokens: Tokens): Action {
  const file = parseExpression(tokens);
  tokens.expect('import');
  const names: [string, string][] = [];
  do {
    const name = declare(tokens);
    names.push([name, tokens.skip('as') ? declare(tokens) : name]);
  } while (tokens.skip(',') && !tokens.at('context', 1));
  return { kind: 'import', file, names, withContext: parseContext(tokens, false) };
}

function parseJump(tokens: Tokens, kind: 'break' | 'continue'): Action {
  return tokens.loops > 0 ? { kind } : tokens.fail(`'${kind}' outside a loop`);
}

const PARSERS = new Map<string, (tokens: Tokens) => Action>([
  ['if', parseIf],
  ['for', parseFor],
  ['set', parseSet],
  ['with', parseWith],
  ['call', parseCallBlock],
  ['block', parseBlock],
  ['include', parseInclude],
  ['import', parseImport],
  ['from', parseFrom],
  ['extends', (tokens) => ({ kind: 'extends', file: parseExpression(tokens) })],
  ['print', (tokens) => ({ kind: 'output', value: parseExpression(tokens) })],
  ['do', (tokens) => ({ kind: 'do', value: parseTuple(tokens) })],
  ['break', (tokens) => parseJump(tokens, 'break')],
  ['continue', (tokens) => parseJump(tokens, 'continue')],
  [
    'macro',
    (tokens) => ({ kind: 'macro', macro: parseMacro(tokens, declare(tokens), parseParameters(tokens), 'endmacro') }),
  ],
  [
    'filter',
    (tokens) => {
      const filters = [parseFilterCall(tokens), ...parseFilterChain(tokens)];
      return { kind: 'capture', filters, body: parseDetached(tokens, 'endfilter') };
    },
  ],
  [
    'autoescape',
    (tokens) => {
      if (!tokens.skipAny(['false', 'False'])) tokens.fail("autoescape is not supported; use the 'escape' filter");
      return { kind: 'with', bindings: [], body: parseClosed(tokens, 'endautoescape') };
    },
  ],
]);

export function parseBody(tokens: Tokens, closers: readonly string[] = []): Body {
  const body: Statement[] = [];
  const openedAt = tokens.peek(closers.length > 0 ? -1 : 0).line;
  const wanted = (): string => closers.map((closer) => `'${closer}'`).join(' or ');
  for (let token = tokens.next(); token.type !== 'eof'; token = tokens.next()) {
    const tag = tagBehind(tokens);
    if (token.type === 'text') {
      body.push({ kind: 'text', text: token.text, tag });
      continue;
    }
    if (token.type === 'output') {
      body.push({ kind: 'output', value: parseTuple(tokens), tag });
    } else {
      if (closers.some((closer) => tokens.at(closer))) return body;
      const name = tokens.name();
      const parse = PARSERS.get(name);
      if (!parse)
        return tokens.fail(`Encountered unknown tag '${name}'${closers.length > 0 ? `, expected ${wanted()}` : ''}`);
      body.push({ ...parse(tokens), tag });
    }
    tokens.endTag();
  }
  if (closers.length > 0) throw new SyntaxFault(`Unexpected end of template, expected ${wanted()}`, openedAt);
  return body;
}
