/** Which faults pass, and how long to keep trying. */
import { errorCode, errorMessage, RunbookError } from '../../errors.ts';
import type { RunContext } from '../../module.ts';
import { ApiError, ConnectionError } from '../errors.ts';

/** Tries of one request. With the pauses below they span about 16 s, enough for an API server to restart. */
export const MAX_TRIES = 10;
/** No new try starts this long after the first. */
export const RETRY_WINDOW_MS = 60_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 5_000;
const LONGEST_RETRY_AFTER_MS = 30_000;
/** How long the server may be silent on a first try. It doubles each time that it passes, for the sake of slow admission webhooks. */
const FIRST_DEADLINE_SECONDS = 10;

export function firstDeadline(env: RunContext['env']): number {
  const seconds = Number(env.RUNBOOK_REQUEST_TIMEOUT || FIRST_DEADLINE_SECONDS);
  if (!(seconds > 0 && seconds <= 86_400)) {
    throw new RunbookError('RUNBOOK_REQUEST_TIMEOUT must be a number of seconds, above 0 and up to a day');
  }
  return seconds * 1000;
}

/** Doubles with each try, with jitter so that requests sent together do not return together. */
export function pauseBefore(nextTry: number, retryAfter?: string): number {
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** (nextTry - 2), LONGEST_PAUSE_MS) * (0.9 + Math.random() * 0.2);
  return Math.max(backoff, Math.min((Number(retryAfter) || 0) * 1000, LONGEST_RETRY_AFTER_MS));
}

/** Most 500s are lasting, such as an object too large for etcd. A webhook that is starting up is not. */
const PASSING_500 =
  /etcdserver: (leader changed|no leader|request timed out)|connection (refused|reset)|no endpoints available|try again/;

export function isPassingRefusal({ status, message, reason }: ApiError): boolean {
  if (status === 500) return reason === 'ServerTimeout' || PASSING_500.test(message);
  return status === 429 || status === 502 || status === 503 || status === 504;
}

/** Someone else wrote first. A failed precondition or a field that another manager owns is a 409 too, but lasts. */
export function isRace(error: unknown): boolean {
  if (!(error instanceof ApiError) || error.status !== 409 || error.reason !== 'Conflict') return false;
  return !/^Apply failed|Precondition failed|the (UID|ResourceVersion) in the precondition/.test(error.message);
}

const BROKEN = new Set(['ECONNRESET', 'EPIPE', 'ECONNABORTED', 'ETIMEDOUT', 'ERR_STREAM_PREMATURE_CLOSE']);
const UNREACHED = new Set(['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'EAI_AGAIN', 'ECONNECTTIMEOUT']);

/** The request may have arrived before the line broke. */
export function isBrokenLine(error: unknown): boolean {
  return BROKEN.has(errorCode(error) ?? '');
}

/** The request never left. */
export function isUnreached(error: unknown): boolean {
  return UNREACHED.has(errorCode(error) ?? '');
}

/** Whether a request that has used up its tries is still worth repeating by a caller with time to spare. */
export function mayPass(error: unknown): boolean {
  if (error instanceof ApiError) return isPassingRefusal(error);
  return error instanceof ConnectionError && (isBrokenLine(error.cause) || isUnreached(error.cause));
}

export function connectionError(server: string, cause: unknown): ConnectionError {
  const code = errorCode(cause) ?? '';
  const detail = code === 'ECONNREFUSED' ? 'Connection refused' : errorMessage(cause).trim() || code;
  const untrusted = /CERT|SIGNATURE/.test(code);
  const why = untrusted ? `certificate verify failed (${detail})` : detail;
  return new ConnectionError(`Cannot reach the Kubernetes API at ${server}: ${why}`, {
    cause,
    hint: untrusted
      ? "Set ca_cert to the cluster's certificate authority, or validate_certs to false."
      : 'Check that the cluster is running, and that the context, host and proxy are the ones you mean.',
  });
}
