/** A place in a user's file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface ErrorDetails {
  readonly cause?: unknown;
  readonly position?: Position | undefined;
  /** What the user can do about it. */
  readonly hint?: string | undefined;
  /** It failed for want of something that an earlier task could make: an object, a kind, a release, a chart. */
  readonly notFound?: boolean | undefined;
}

/** Any failure that is the input's or the environment's. Every other error is a bug in runbook. */
export class RunbookError extends Error {
  readonly position: Position | undefined;
  readonly hint: string | undefined;
  readonly notFound: boolean;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.position = details.position;
    this.hint = details.hint;
    this.notFound = details.notFound ?? false;
  }
}

/** Fails a task. `result` joins `failed` and `msg` in the registered result: `changed`, `rc`, what was written. */
export class ModuleError extends RunbookError {
  readonly result: Readonly<Record<string, unknown>>;

  constructor(message: string, details: ErrorDetails & { readonly result?: Readonly<Record<string, unknown>> } = {}) {
    super(message, details);
    this.result = details.result ?? {};
  }
}

/** Whether an error, or any of its causes, is for want of something. To learn if one object exists, use `client.get`. */
export function isNotFound(error: unknown): boolean {
  if (error instanceof RunbookError && error.notFound) return true;
  return error instanceof Error && isNotFound(error.cause);
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

/** For `catch`: gives `undefined` for a failure that we foresaw, and throws a bug on. */
export function unlessOurs(error: unknown): undefined {
  if (!(error instanceof RunbookError)) throw error;
}
