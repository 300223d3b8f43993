import { ModuleError } from '../../module_utils/errors.ts';
import type { Scope } from '../vars/scope.ts';
import { keywordValue } from './keyword-values.ts';

/** The task's `timeout`, if it has one, and the error for passing it. */
export async function timeLimit(scope: Scope): Promise<{ seconds: number; failure: ModuleError } | undefined> {
  const seconds = await keywordValue('int', scope.frame?.keywords.timeout, scope);
  if (!seconds || seconds < 0) return undefined;
  const result = { timedout: { period: seconds } };
  return { seconds, failure: new ModuleError(`Task failed: Timed out after ${seconds} second(s).`, { result }) };
}
