/** Gives a failure its file, line and expression. */
import { type Position, RunbookError } from '../../module_utils/errors.ts';
import { isFile, readText } from '../../module_utils/files.ts';
import {
  Fault,
  isProviderError,
  LimitFault,
  SyntaxFault,
  TemplateError,
  UndefinedError,
  UndefinedFault,
} from '../errors.ts';
import type { Tag } from '../syntax/ast.ts';

/** Where a template's text is: a string at a position, or a whole file, whose lines count. */
export type Origin = Position | string | undefined;

const LONGEST_EXCERPT = 160;

function excerpt(source: string): string {
  const line = source.trim().replace(/\s*\n\s*/g, ' ');
  return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}...` : line;
}

const literalBlocks = new WeakMap<Position, boolean>();

/** Only a `|` block has the same lines in its file as in its text. The file is read once, as `default` makes many errors. */
function positionWithin(start: Position, line: number): Position {
  const { file, column } = start;
  if (!literalBlocks.has(start)) {
    literalBlocks.set(start, isFile(file) && readText(file).split('\n')[start.line - 1]?.[column - 1] === '|');
  }
  return literalBlocks.get(start) ? { file, line: start.line + line, column: 1 } : start;
}

/** Gives a failure its place and its expression, unless it has them already or is not the template's. */
export function locate(thrown: unknown, origin: Origin, tag: Tag): unknown {
  // The engine's own bounds, such as its stack, for what no stated limit caught.
  const error =
    thrown instanceof RangeError ? new LimitFault(`The template is too large or too deep: ${thrown.message}`) : thrown;
  if (
    isProviderError(error) ||
    !(error instanceof Fault || (error instanceof RunbookError && error.constructor === RunbookError))
  )
    return error;
  const isSyntax = error instanceof SyntaxFault;
  const line = isSyntax ? error.line : tag.line;
  const position =
    typeof origin === 'string' ? { file: origin, line, column: 1 } : origin && positionWithin(origin, line);
  const source = isSyntax ? (tag.source.split('\n')[line - 1] ?? '') : tag.source;
  const message = `${isSyntax ? 'Syntax error in template: ' : ''}${error.message}`;
  const Kind = error instanceof UndefinedFault ? UndefinedError : TemplateError;
  return new Kind(source.trim() === '' ? message : `${message}, in: ${excerpt(source)}`, {
    position: error.position ?? position,
    hint: error.hint,
    cause: error,
  });
}
