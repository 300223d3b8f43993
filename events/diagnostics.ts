import { errorMessage, type Position, RunbookError } from '../module_utils/errors.ts';
import type { Diagnostic } from './types.ts';

export function diagnosticAt(
  severity: Diagnostic['severity'],
  summary: string,
  position?: Position,
  detail: string = '',
): Diagnostic {
  if (!position) return { severity, summary, detail };
  const start = { line: position.line, column: position.column };
  return { severity, summary, detail, range: { filename: position.file, start, end: start } };
}

/** `fallback` is where to point when the error itself names no place. */
export function toDiagnostic(error: unknown, fallback?: Position): Diagnostic {
  if (error instanceof RunbookError)
    return diagnosticAt('error', error.message, error.position ?? fallback, error.hint);
  const stack = error instanceof Error ? (error.stack?.match(/^ +at .*/gm) ?? []) : [];
  const detail = ['This is a bug in runbook, or in a module or plugin beside the playbook.', ...stack.slice(0, 5)];
  return diagnosticAt('error', errorMessage(error), fallback, detail.join('\n'));
}
