import { isAbsolute, relative } from 'node:path';
import type { Diagnostic, RunEvent } from '../events/types.ts';
import { oneLine, printable, type Style, truncate, wrap } from './style.ts';

const SNIPPET_WIDTH = 160;

/** A path as the user would type it. */
export function displayPath(file: string, cwd: string): string {
  const near = isAbsolute(file) ? relative(cwd, file) : file;
  return oneLine(near.startsWith('..') ? file : near);
}

/** The diagnostic that follows a failed task's end, which a view has already shown. */
export function repeatsFailure(event: RunEvent): boolean {
  return event.type === 'diagnostic' && event.task !== undefined && event.diagnostic.severity === 'error';
}

/** The place of a diagnostic, with its source line, and its remedy. */
export function contextLines(
  { range, snippet, detail }: Diagnostic,
  style: Style,
  cwd: string,
  columns?: number,
): string[] {
  const lines: string[] = [];
  if (range)
    lines.push(style.dim(`  Origin: ${displayPath(range.filename, cwd)}:${range.start.line}:${range.start.column}`));
  if (snippet)
    lines.push(`  ${style.dim(`${snippet.start_line} |`)} ${truncate(oneLine(snippet.code), SNIPPET_WIDTH)}`);
  if (detail) lines.push(...indented(detail, '  ', columns).map(style.cyan));
  return lines;
}

export function diagnosticLines(diagnostic: Diagnostic, style: Style, cwd: string, columns?: number): string[] {
  const { severity, summary } = diagnostic;
  const [first = '', ...rest] = indented(`[${severity.toUpperCase()}]: ${summary}`, '  ', columns);
  const heading = [first.trimStart(), ...rest];
  const context = severity === 'error' ? diagnostic : { ...diagnostic, snippet: undefined };
  return [
    ...heading.map(severity === 'error' ? style.red : style.magenta),
    ...contextLines(context, style, cwd, columns),
  ];
}

/** With `columns`, as in a terminal, long lines are wrapped. */
export function indented(text: string, indent: string = '  ', columns?: number): string[] {
  const lines = printable(text.trimEnd()).split('\n');
  const rows = columns === undefined ? lines : lines.flatMap((line) => wrap(line, columns - indent.length));
  return rows.map((row) => (row ? indent + row : row));
}
