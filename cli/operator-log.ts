/** The operator's log: JSON lines with zap's field names, on stdout. */
import { jsonLine } from '../events/json.ts';
import type { LogSink } from '../operator/log.ts';
import { write } from './output.ts';

export interface LogFlags {
  readonly zapLogLevel?: string;
  readonly zapTimeEncoding: string;
  readonly zapDevel?: boolean;
  readonly zapEncoder?: string;
  readonly zapStacktraceLevel?: string;
}

const LEVELS = ['debug', 'info', 'warn', 'error', 'panic'];

function timestamp(encoding: string): string | number {
  if (encoding === 'epoch') return Date.now() / 1000;
  if (encoding === 'millis') return Date.now();
  return encoding.startsWith('nano') ? Date.now() * 1e6 : new Date().toISOString();
}

export function createLogSink(flags: LogFlags): LogSink {
  const least = LEVELS.indexOf(flags.zapLogLevel ?? (flags.zapDevel ? 'debug' : 'info'));
  const sink: LogSink = (level, msg, fields) => {
    if (LEVELS.indexOf(level) < least && !fields.fatal) return;
    write(process.stdout, jsonLine({ level, ts: timestamp(flags.zapTimeEncoding), msg, ...fields }));
  };
  if (flags.zapEncoder === 'console') sink('warn', '--zap-encoder=console has no effect: the log is always JSON', {});
  if (flags.zapStacktraceLevel) sink('warn', '--zap-stacktrace-level has no effect: the log has no stack traces', {});
  return sink;
}
