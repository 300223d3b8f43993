import { isAbsolute, relative } from 'node:path';
import type { Diagnostic } from '../runner/events.ts';
import { oneLine, printable, type Style, truncate } from './style.ts';

const SNIPPET_WIDTH = 160;

/** A path as the user would type it. */
export function displayPath(file: string, cwd: string): string {
  const near = isAbsolute(file) ? relative(cwd, file) : file;
  return oneLine(near.startsWith('..') ? file : near);
}

/** The place of a diagnostic, with its source line, and its remedy. */
export function contextLines({ range, snippet, detail }: Diagnostic, style: Style, cwd: string): string[] {
  const lines: string[] = [];
  if (range)
    lines.push(style.dim(`  at ${displayPath(range.filename, cwd)}:${range.start.line}:${range.start.column}`));
  if (snippet)
    lines.push(`  ${style.dim(`${snippet.start_line} |`)} ${truncate(oneLine(snippet.code), SNIPPET_WIDTH)}`);
  if (detail) lines.push(...indented(detail).map(style.cyan));
  return lines;
}

export function diagnosticLines(diagnostic: Diagnostic, style: Style, cwd: string): string[] {
  const { severity, summary } = diagnostic;
  const [first, ...rest] = printable(summary.trimEnd()).split('\n');
  const heading = [`[${severity.toUpperCase()}]: ${first}`, ...rest.map((line) => `  ${line}`)];
  const context = severity === 'error' ? diagnostic : { ...diagnostic, snippet: undefined };
  return [...heading.map(severity === 'error' ? style.red : style.magenta), ...contextLines(context, style, cwd)];
}

export function indented(text: string, indent: string = '  '): string[] {
  return printable(text.trimEnd())
    .split('\n')
    .map((line) => (line ? indent + line : line));
}
