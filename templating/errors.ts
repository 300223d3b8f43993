import { RunbookError } from '../module_utils/errors.ts';

/** A template or expression failed. The message names the expression, and the position says where it is. */
export class TemplateError extends RunbookError {}

/** The failure was the use of something undefined, which `debug: var=` and task names put up with. */
export class UndefinedError extends TemplateError {}

/** A failure on its way up to the statement that knows where it happened. */
export class Fault extends RunbookError {}

export class UndefinedFault extends Fault {}

/** A stated limit was passed. `errors='ignore'` does not hide it. */
export class LimitFault extends Fault {}

export class SyntaxFault extends Fault {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

export function fail(message: string, hint?: string): never {
  throw new Fault(message, { hint });
}

const providerErrors = new WeakSet<object>();

/** Whether an error came from the provider of the variables, who expects to get it back as it is. */
export function isProviderError(error: unknown): boolean {
  return error instanceof Object && providerErrors.has(error);
}

export function providerError<T>(error: T): T {
  if (error instanceof Object) providerErrors.add(error);
  return error;
}
