/** One request to the API server, with its deadline and retries. */
import { constants } from 'node:buffer';
import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { errorCode, RunbookError } from '../../errors.ts';
import { compactJson, parseJson } from '../../json.ts';
import type { RunContext } from '../../module.ts';
import { isDict, type Value } from '../../values.ts';
import { ApiError } from '../errors.ts';
import { textsAt } from '../objects.ts';
import type { Connection, Route } from './connection.ts';
import {
  connectionError,
  firstDeadline,
  isBrokenLine,
  isPassingRefusal,
  isRace,
  isUnreached,
  MAX_TRIES,
  pauseBefore,
  RETRY_WINDOW_MS,
} from './retry.ts';
import type { Settings } from './settings.ts';

/** A list repeats the parameter, as exec's `command` needs. */
export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export interface ApiRequest {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Already escaped: build it with `pathOf`. */
  readonly path: string;
  readonly query?: Query | undefined;
  readonly body?: Value | undefined;
  readonly contentType?: string | undefined;
  readonly accept?: string | undefined;
  /** Doing it twice would differ from doing it once, so it is not sent again after an unclear outcome. */
  readonly once?: boolean | undefined;
  /** Fewer tries than usual, where a failure is cheap. */
  readonly tries?: number | undefined;
  /** A 429 is the answer itself, as from an eviction that a disruption budget forbids, and is not retried. */
  readonly final429?: boolean | undefined;
  /** The body names the resourceVersion that it is meant for, so a conflict will not pass. */
  readonly pinned?: boolean | undefined;
  /** The caller reads the body as it comes, so it is not compressed, and the deadline ends with the headers. */
  readonly streamed?: boolean | undefined;
  /** Ends a read early; the run's own signal always does. */
  readonly signal?: AbortSignal | undefined;
  /** Receives the server's warnings, which otherwise go to the user. */
  readonly onWarning?: ((text: string) => void) | undefined;
}

export function pathWithQuery({ path, query = {} }: Pick<ApiRequest, 'path' | 'query'>): string {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query)) {
    const values = given ?? [];
    for (const value of typeof values === 'object' ? values : [values]) search.append(name, String(value));
  }
  return search.size > 0 ? `${path}?${search.toString()}` : path;
}

function readRaw(response: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    response.on('data', (chunk: Buffer) => chunks.push(chunk));
    response.on('end', () => resolve(Buffer.concat(chunks)));
    response.on('error', reject);
  });
}

export async function readBody(response: IncomingMessage): Promise<Buffer> {
  const body = await readRaw(response);
  if (response.headers['content-encoding'] !== 'gzip' || body.length === 0) return body;
  // No longer text could be parsed.
  return process.getBuiltinModule('node:zlib').gunzipSync(body, { maxOutputLength: constants.MAX_STRING_LENGTH });
}

export async function readRefusal(response: IncomingMessage, maybeApplied = false): Promise<ApiError> {
  const status = response.statusCode ?? 0;
  const text = (await readBody(response)).toString();
  if (status < 400)
    return new ApiError(status, `The server redirects to ${response.headers.location}, which is not followed`);
  try {
    const body = parseJson(text);
    return new ApiError(status, isDict(body) ? body : text, maybeApplied);
  } catch {
    return new ApiError(status, text, maybeApplied);
  }
}

/** A DELETE with a body ignores its query, and really deletes. */
function changesNothing({ method = 'GET', query, body }: ApiRequest): boolean {
  if (method === 'GET') return true;
  return method === 'DELETE' && body !== undefined ? textsAt(body, 'dryRun').includes('All') : query?.dryRun === 'All';
}

function reportWarnings(response: IncomingMessage, warn: (text: string) => void): void {
  for (const [, text = ''] of response.headers.warning?.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g) ?? []) {
    warn(text.replace(/\\(.)/g, '$1'));
  }
}

function start(route: Route, { uncompressed }: Settings, request: ApiRequest): ClientRequest {
  const headers = {
    ...route.headers,
    accept: request.accept ?? 'application/json, */*',
    ...(!uncompressed && !request.streamed && { 'accept-encoding': 'gzip' }),
    ...(request.body !== undefined && { 'content-type': request.contentType ?? 'application/json' }),
  };
  const outgoing = route.open(request.method, pathWithQuery(request), headers);
  if (request.body === undefined) return outgoing.end();
  const body = Buffer.from(compactJson(request.body));
  return outgoing.setHeader('content-length', body.length).end(body);
}

/** Runs `read` on the reply, and breaks the line if the server is silent for `deadline` or a signal aborts. */
function exchange<T>(
  outgoing: ClientRequest,
  deadline: number,
  signals: readonly AbortSignal[],
  read: (response: IncomingMessage) => Promise<T>,
): Promise<T> {
  let timer: NodeJS.Timeout;
  let abort: () => void;
  let socket: Socket | undefined;
  const heard = (): void => void timer.refresh();
  return new Promise<T>((resolve, reject) => {
    const stop = (error: unknown): void => {
      reject(error);
      outgoing.destroy();
    };
    timer = setTimeout(() => {
      const code = outgoing.socket?.connecting === false ? 'ETIMEDOUT' : 'ECONNECTTIMEOUT';
      stop(Object.assign(new Error(`no answer within ${deadline / 1000} s`), { code }));
    }, deadline);
    abort = () => stop(signals.find((signal) => signal.aborted)?.reason);
    for (const signal of signals) signal.addEventListener('abort', abort);
    outgoing.on('error', reject).on('response', (response) => {
      // On the socket, as a listener on the reply would take the data from a caller that reads it later.
      socket = response.socket.on('data', heard);
      heard();
      read(response).then(resolve, reject);
    });
  }).finally(() => {
    socket?.off('data', heard);
    clearTimeout(timer);
    for (const signal of signals) signal.removeEventListener('abort', abort);
  });
}

/** Sends until `read` has taken a successful reply, or the fault is one that will not pass. */
export async function send<T>(
  connection: Connection,
  context: RunContext,
  request: ApiRequest,
  read: (response: IncomingMessage) => Promise<T>,
): Promise<T> {
  const { server } = connection.settings;
  const harmless = changesNothing(request);
  if (context.checkMode && !harmless) {
    throw new RunbookError(`Refused to send ${request.method} ${request.path}: check mode allows only dry runs`);
  }
  const signals = request.signal ? [context.signal, request.signal] : [context.signal];
  const began = context.clock.now();
  let deadline = firstDeadline(context.env);
  let maybeApplied = false;
  let renewed = false;
  for (let tries = 1; ; tries++) {
    const route = await connection.route(context);
    for (const signal of signals) signal.throwIfAborted();
    let retryAfter: string | undefined;
    try {
      // A write under way is left to finish on an interrupt, so that its outcome is known.
      return await exchange(
        start(route, connection.settings, request),
        deadline,
        harmless ? signals : [],
        async (response) => {
          connection.answered = true;
          retryAfter = response.headers['retry-after'];
          if ((response.statusCode ?? 0) >= 300) throw await readRefusal(response, maybeApplied);
          reportWarnings(response, request.onWarning ?? ((text) => context.warn(text)));
          return read(response);
        },
      );
    } catch (error) {
      if (signals.some((signal) => signal.aborted && signal.reason === error)) throw error;
      const refusal = error instanceof ApiError ? error : undefined;
      if (refusal?.status === 401 && !renewed && connection.expire(route.identity)) {
        renewed = true;
        continue;
      }
      const unclear = refusal ? isPassingRefusal(refusal) && refusal.status !== 429 : isBrokenLine(error);
      const busy = refusal?.status === 429 ? !request.final429 : isRace(error) && !request.pinned;
      const passing = unclear || busy || (connection.answered && isUnreached(error));
      const spent = tries >= (request.tries ?? MAX_TRIES) || context.clock.now() - began > RETRY_WINDOW_MS;
      if (!passing || spent || (unclear && request.once && !harmless)) throw refusal ?? connectionError(server, error);
      maybeApplied ||= unclear && !harmless;
      if (errorCode(error) === 'ETIMEDOUT') deadline *= 2;
    }
    await context.clock.sleep(pauseBefore(tries + 1, retryAfter), request.signal ?? context.signal);
  }
}
