import type { TemplateOptions } from '../../module_utils/module.ts';
import type { Body, Mention } from './ast.ts';
import { readDialect } from './dialect.ts';
import { parseExpression } from './expressions.ts';
import { tokenizeExpression, tokenizeTemplate } from './lexer.ts';
import { parseBody } from './statements.ts';
import { Tokens } from './tokens.ts';

/** A string in a playbook, a template file, or code with no braces around it. */
export type Form = 'template' | 'file' | 'expression' | 'condition';

export interface Parsed {
  readonly body: Body;
  readonly mentions: readonly Mention[];
  readonly declared: ReadonlySet<string>;
  readonly calls: boolean;
  readonly newline: string;
}

export function parse(text: string, form: Form, options?: TemplateOptions): Parsed {
  if (form === 'template' || form === 'file') {
    const { dialect, body, line } = readDialect(text, options);
    const tokens = new Tokens(tokenizeTemplate(body, dialect, line, form === 'template'));
    const statements = parseBody(tokens);
    const { mentions, declared, calls } = tokens;
    return { body: statements, mentions, declared, calls, newline: dialect.newline_sequence };
  }
  const tokens = new Tokens(tokenizeExpression(text), form === 'condition');
  const value = parseExpression(tokens);
  if (tokens.peek().type !== 'eof') tokens.unexpected('the end of the expression');
  const { mentions, declared, calls } = tokens;
  const body: Body = [{ kind: 'output', value, tag: { line: 1, source: text } }];
  return { body, mentions, declared, calls, newline: '\n' };
}
