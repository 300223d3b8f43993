import { formatPosition, errorMessage, RunbookError } from '../module_utils/errors.ts';
import { toDiagnostic } from '../events/diagnostics.ts';
import type { Diagnostic } from '../events/types.ts';

export type Level = 'debug' | 'info' | 'warn' | 'error';

export type Fields = Readonly<Record<string, unknown>>;

/** Takes one line of the log. Whatever comes from a run has been masked by that run. */
export type LogSink = (level: Level, message: string, fields: Fields) => void;

/** A diagnostic's place and remedy. */
export function detailsOf({ range, detail }: Diagnostic): Fields {
  return { at: range && formatPosition({ file: range.filename, ...range.start }), hint: detail || undefined };
}

export class Log {
  readonly #sink: LogSink;
  readonly #fields: Fields;

  constructor(sink: LogSink, fields: Fields = {}) {
    this.#sink = sink;
    this.#fields = fields;
  }

  /** A log whose every line also has these fields. */
  with(fields: Fields): Log {
    return new Log(this.#sink, { ...this.#fields, ...fields });
  }

  write(level: Level, message: string, fields?: Fields): void {
    this.#sink(level, message, { ...this.#fields, ...fields });
  }

  failure(message: string, error: unknown): void {
    const bug = error instanceof RunbookError ? undefined : true;
    this.write('error', message, { error: errorMessage(error), ...detailsOf(toDiagnostic(error)), bug });
  }
}
