import { ModuleError, RunbookError } from '../../module_utils/errors.ts';
import type { Scope } from '../vars/scope.ts';
import { keywordValue } from './keyword-values.ts';

/** The task's `timeout`, if it has one, and the error for passing it. */
export async function timeLimit(scope: Scope): Promise<{ seconds: number; failure: ModuleError } | undefined> {
  const seconds = await keywordValue('int', scope.frame?.keywords.timeout, scope);
  if (!seconds) return undefined;
  if (seconds < 0)
    throw new RunbookError(`Timeout ${seconds} is invalid: it must not be negative`, scope.frame?.keywords.timeout);
  const result = { timedout: { period: seconds } };
  return { seconds, failure: new ModuleError(`Task failed: Timed out after ${seconds} second(s).`, { result }) };
}
