/** Turns the server's refusals into the failures that playbooks know. */
import { ModuleError, RunbookError } from '../errors.ts';
import { ApiError, ConnectionError, isApiError } from './errors.ts';
import { groupOf } from './objects.ts';
import type { Target } from './target.ts';

const IMMUTABLE =
  /is immutable|may not change once set|updates to statefulset spec|pod updates may not change|cannot change roleRef/;

/** The fields that a refusal calls immutable. Empty if it has any other complaint, as a typo would give. */
export function immutableFields(error: unknown): string[] {
  if (!isApiError(error, 422)) return [];
  const fields = error.causes.filter(({ message }) => IMMUTABLE.test(message)).map(({ field }) => field);
  return fields.length === error.causes.length ? [...new Set(fields)] : [];
}

/** A refusal may quote a whole object or patch: kilobytes that say nothing, and that hold a Secret's values. */
function withoutEchoes(message: string): string {
  return message
    .replace(/Invalid value: "(?:\{|map\[|\[)(?:[^"\\]|\\.)*"/g, 'Invalid value')
    .replace(/Invalid value: (?:\{|[\w.]+\{).{200,}?\}(?=: )/g, 'Invalid value')
    .replace(/got &\{?value\.\w+\{.*/g, 'got another type');
}

/** The server's words. Ansible shows the raw Status, so its reason and code are spelt as playbooks look for them. */
function explainRefusal(error: ApiError): string {
  const { message, reason, status: code, phrase } = error;
  return `${withoutEchoes(message)} ${reason ? JSON.stringify({ reason, code }) : `(${code} ${phrase})`}`;
}

/** Puts a lead such as "Failed to create object" before an error. The original stays as the `cause`. */
export function failure(lead: string, error: unknown): unknown {
  if (!(error instanceof RunbookError) || error instanceof ConnectionError || error instanceof ModuleError)
    return error;
  if (!(error instanceof ApiError))
    return new ModuleError(`${lead}: ${error.message}`, { cause: error, hint: error.hint });
  const immutable = immutableFields(error).join(', ');
  return new ModuleError(`${lead}: ${explainRefusal(error)}`, {
    cause: error,
    hint: immutable ? `${immutable} cannot change on an existing object. See the k8s option recreate.` : error.hint,
    result: { reason: error.phrase },
    // Admission refuses an object for want of another, such as a pod's service account, with a 403 or a 500.
    notFound: error.body.kind === 'Status' && /" not found/.test(error.message),
  });
}

export async function failingAs<T>(lead: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw failure(lead, error);
  }
}

/** The refusal behind an error, if there is one. */
export function refusalOf(error: unknown): ApiError | undefined {
  if (error instanceof ApiError) return error;
  return error instanceof RunbookError ? refusalOf(error.cause) : undefined;
}

/** The server's own answer for an object that a task needs and that does not exist. */
export function notFound({ resource, name }: Target): ApiError {
  const plural = [resource.plural, groupOf(resource.apiVersion)].filter(Boolean).join('.');
  return new ApiError(404, { kind: 'Status', reason: 'NotFound', message: `${plural} "${name}" not found` });
}

export const READ_FAILED = 'Failed to retrieve requested object';
