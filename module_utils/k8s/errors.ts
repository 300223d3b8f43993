import { STATUS_CODES } from 'node:http';
import { RunbookError } from '../errors.ts';
import { type Dict, isDict } from '../values.ts';
import { dictsAt, textAt } from './objects.ts';

const hints: Readonly<Record<number, string>> = {
  401: 'The server refused the credentials. Log in again, or check api_key and the kubeconfig.',
  403: 'Check the permissions of this user with `kubectl auth can-i`.',
};

/** The server's refusal of a request. */
export class ApiError extends RunbookError {
  /** The HTTP status. */
  readonly status: number;
  /** The HTTP phrase, such as "Not Found". */
  readonly phrase: string;
  /** The Status object; empty when the reply was plain text. */
  readonly body: Dict;
  /** An earlier try of this request got no clear answer, so it may have taken effect. */
  readonly maybeApplied: boolean;

  constructor(status: number, body: Dict | string, maybeApplied = false) {
    const phrase = STATUS_CODES[status] ?? `HTTP ${status}`;
    const message = (isDict(body) ? textAt(body, 'message') : body.trim().slice(0, 500)) || phrase;
    super(message, {
      hint: status === 403 && !message.includes(' cannot ') ? undefined : hints[status],
      notFound: status === 404 && isDict(body) && body.kind === 'Status' && body.reason === 'NotFound',
    });
    this.status = status;
    this.phrase = phrase;
    this.body = isDict(body) ? body : {};
    this.maybeApplied = maybeApplied;
  }

  /** The Status reason, such as `AlreadyExists`. */
  get reason(): string {
    return textAt(this.body, 'reason') ?? '';
  }

  get causes(): { readonly field: string; readonly message: string; readonly reason: string }[] {
    return dictsAt(this.body, 'details', 'causes').map((cause) => ({
      field: textAt(cause, 'field') ?? '',
      message: textAt(cause, 'message') ?? '',
      reason: textAt(cause, 'reason') ?? '',
    }));
  }
}

/** No answer came from the server. */
export class ConnectionError extends RunbookError {}

/** The cluster answered, and serves no such kind. An API that is down is an `ApiError` instead. */
export class UnknownKindError extends RunbookError {
  override readonly notFound = true;
}

export function isApiError(error: unknown, ...statuses: readonly number[]): error is ApiError {
  return error instanceof ApiError && (statuses.length === 0 || statuses.includes(error.status));
}

/** The API server's own word that there is no such object. A gateway with no route gives a 404 too. */
export function isNotFoundStatus(error: unknown): boolean {
  return error instanceof ApiError && error.notFound;
}

export function isNameTaken(error: unknown): error is ApiError {
  return isApiError(error, 409) && error.reason === 'AlreadyExists';
}
