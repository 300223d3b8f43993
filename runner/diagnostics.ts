import { errorMessage, type Position, RunbookError } from '../module_utils/errors.ts';
import { readText } from '../module_utils/files.ts';
import { limits } from '../module_utils/limits.ts';
import type { Diagnostic } from './events.ts';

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

/** Longer lines are data, not something to read. */
const LONGEST_SNIPPET = 1000;

/** A file that did not parse has had none of its values masked, so a line such as a kubeconfig's token is left out. */
function mayShowSecret({ summary }: Diagnostic, code: string): boolean {
  return summary.includes('YAML parsing failed') && /(?:pass|secret|token|key)[\w-]*["']?\s*:/i.test(code);
}

/** Whether a line lies under a Secret's `data` or `stringData`, whose values no task has made known yet. */
function isSecretData(lines: readonly string[], line: number): boolean {
  let indent = lines[line - 1]?.search(/\S/) ?? 0;
  for (let index = line - 2; index >= 0 && indent > 0; index--) {
    const above = lines[index] ?? '';
    const own = above.search(/\S/);
    if (own === -1 || own >= indent || /^(?:#|\{[%#])/.test(above.slice(own))) continue;
    if (/^[ -]*"?(?:data|stringData)"?:/.test(above))
      return lines.some((text) => /\bkind"?: *["']?Secret\b/i.test(text));
    indent = own;
  }
  return false;
}

/** Returns a function that adds the source line to a diagnostic, and runs its range to the end of that line. */
export function createSnippetReader(): (diagnostic: Diagnostic) => Diagnostic {
  const files = new Map<string, readonly string[]>();
  return (diagnostic) => {
    const { range } = diagnostic;
    if (!range || diagnostic.snippet) return diagnostic;
    const lines = files.get(range.filename) ?? readLines(range.filename);
    files.set(range.filename, lines);
    const { line, column } = range.start;
    const code = lines[line - 1]?.trimEnd();
    if (!code || code.length > LONGEST_SNIPPET || mayShowSecret(diagnostic, code) || isSecretData(lines, line))
      return diagnostic;
    const end = { line, column: Math.max(column, code.length + 1) };
    return { ...diagnostic, range: { ...range, end }, snippet: { code, start_line: line } };
  };
}

function readLines(file: string): readonly string[] {
  try {
    const text = readText(file);
    // Positions in an encrypted file count the lines of its clear text.
    return text.startsWith('$ANSIBLE_VAULT') ? [] : text.split(/\r\n?|\n/, limits.yamlSeparators);
  } catch {
    return [];
  }
}
