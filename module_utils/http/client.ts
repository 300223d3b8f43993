import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream';
import { errorCode, errorMessage, RunbookError } from '../errors.ts';
import { answerChallenge, basicAuthorization, type Credentials, findCredentials } from './credentials.ts';
import { type Hop, nextHop } from './redirects.ts';
import { send } from './transport.ts';
import type { HttpContext, HttpRequest, HttpResponse } from './types.ts';

const MAX_REDIRECTS = 10;
/** Ends a transfer that never falls silent for long enough to time out. */
const DEADLINE_SECONDS = 3600;
/** For a reply that is held in memory, after unpacking. A download to a file has no limit. */
const MAX_BODY_BYTES = 128 * 1024 * 1024;

/** No usable answer came. `reason` says why without naming the address, and `cause` is the system's error. */
export class HttpError extends RunbookError {
  readonly reason: string;
  /** The server's certificate was not accepted. */
  readonly untrusted: boolean;

  constructor(url: string, reason: string, cause?: unknown) {
    const untrusted = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(errorCode(cause) ?? '');
    const hint = untrusted ? "Name the server's certificate authority in ca_path or SSL_CERT_FILE." : undefined;
    super(`Cannot fetch ${url}: ${reason}`, { cause, hint });
    this.reason = reason;
    this.untrusted = untrusted;
  }
}

/** The address without its user name and password, fit to show. */
export function displayUrl(url: string | URL): string {
  return String(url).replace(/^(\w+:\/\/)[^/?#]*@/, '$1');
}

function parseUrl(text: string): URL {
  if (!/^\s*https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new HttpError(displayUrl(text), `unknown url type: '${displayUrl(text)}' is not an http or https address`);
  }
  return new URL(text);
}

function asHttpError(error: unknown, url: URL, context: HttpContext): unknown {
  if (context.signal.aborted) return context.signal.reason;
  if (error instanceof RunbookError) return error;
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  const late = errorCode(cause) === 'ABORT_ERR';
  // OpenSSL wraps its few words in codes and the names of its source files.
  const reason = errorMessage(cause).replace(/^.*:SSL routines:[^:]*:([^:]*).*$/s, 'TLS failed: $1');
  return new HttpError(displayUrl(url), late ? `not finished after ${DEADLINE_SECONDS} s` : reason, cause);
}

async function* readChunks(
  reply: IncomingMessage,
  unpack: boolean,
  url: URL,
  context: HttpContext,
): AsyncGenerator<Buffer> {
  try {
    // An error in either stream also ends the loop that reads the last one.
    yield* unpack ? pipeline(reply, (await import('node:zlib')).createGunzip(), () => {}) : reply;
  } catch (error) {
    throw asHttpError(error, url, context);
  }
}

function withHeader(hop: Hop, name: string, value: string | undefined): Hop {
  return value ? { ...hop, headers: { ...hop.headers, [name]: value } } : hop;
}

async function sendAuthenticated(
  hop: Hop,
  user: Credentials | undefined,
  transmit: (hop: Hop) => Promise<IncomingMessage>,
): Promise<IncomingMessage> {
  const reply = await transmit(hop);
  if (reply.statusCode !== 401 || !user || user.preemptive || !hop.trusted) return reply;
  const answer = answerChallenge(reply.headers['www-authenticate'] ?? '', user, hop.method, hop.url);
  if (!answer) return reply;
  reply.destroy();
  return transmit(withHeader(hop, 'Authorization', answer));
}

/** A server removes a cookie by sending it with a lifetime that is over. */
function isExpired(line: string): boolean {
  const maxAge = /;\s*max-age=(-?\d+)/i.exec(line)?.[1];
  if (maxAge !== undefined) return Number(maxAge) <= 0;
  return Date.parse(/;\s*expires=([^;]*)/i.exec(line)?.[1] ?? '') <= Date.now();
}

function storeCookies(reply: IncomingMessage, cookies: Map<string, string>): void {
  for (const line of reply.headers['set-cookie'] ?? []) {
    const [, name, value = ''] = /^([^=;]+)=([^;]*)/.exec(line) ?? [];
    if (name === undefined) continue;
    if (isExpired(line)) cookies.delete(name.trim());
    else cookies.set(name.trim(), value.trim());
  }
}

export function cookieHeader(cookies: ReadonlyMap<string, string>): string {
  return [...cookies].map(([name, value]) => `${name}=${value}`).join('; ');
}

/** Gives the final reply, whatever its status. Throws `HttpError` when none comes. */
export async function openUrl(request: HttpRequest, context: HttpContext): Promise<HttpResponse> {
  const url = parseUrl(request.url);
  const user = findCredentials(request, url, context);
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(DEADLINE_SECONDS * 1000)]);
  const headers = { 'User-Agent': 'runbook', 'Accept-Encoding': 'identity', ...request.headers };
  const first: Hop = { url, method: request.method ?? 'GET', headers, body: request.body, trusted: true };
  let hop = withHeader(first, 'Authorization', user?.preemptive ? basicAuthorization(user) : undefined);
  const cookies = new Map<string, string>();
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const hasOwnCookie = Object.keys(hop.headers).some((name) => name.toLowerCase() === 'cookie');
    const sent = hop.trusted && !hasOwnCookie ? withHeader(hop, 'Cookie', cookieHeader(cookies)) : hop;
    const reply = await sendAuthenticated(sent, user, (one) => send(request, one, context, signal)).catch((error) => {
      throw asHttpError(error, sent.url, context);
    });
    storeCookies(reply, cookies);
    const status = reply.statusCode ?? 0;
    const policy = request.followRedirects ?? 'urllib2';
    const next = nextHop(hop, { status, location: reply.headers.location }, policy, request.unredirectedHeaders ?? []);
    if (next) {
      reply.destroy();
      hop = next;
      continue;
    }
    const hasBody = hop.method !== 'HEAD' && status !== 204 && status !== 304;
    const unpack =
      hasBody && request.decompress !== false && reply.headers['content-encoding']?.toLowerCase() === 'gzip';
    return {
      status,
      reason: reply.statusMessage ?? '',
      headers: new Map(Object.entries(reply.headersDistinct).map(([name, values]) => [name, values?.join(', ') ?? ''])),
      url: displayUrl(redirects > 0 ? hop.url : request.url),
      redirected: redirects > 0,
      cookies,
      body: readChunks(reply, unpack, hop.url, context),
      discard: () => void reply.destroy(),
    };
  }
  throw new HttpError(displayUrl(url), `more than ${MAX_REDIRECTS} redirects`);
}

export async function readBody(response: HttpResponse): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new HttpError(response.url, `the reply is over ${MAX_BODY_BYTES / 2 ** 20} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function describeStatus({ status, reason }: HttpResponse): string {
  return `HTTP Error ${status}: ${reason}`;
}

/** The body of a successful reply. Any other status is an `HttpError`. */
async function fetchBytes(request: HttpRequest, context: HttpContext): Promise<Buffer> {
  const response = await openUrl(request, context);
  if (response.status >= 200 && response.status < 300) return readBody(response);
  response.discard();
  throw new HttpError(displayUrl(request.url), describeStatus(response));
}

export async function fetchText(request: HttpRequest, context: HttpContext): Promise<string> {
  return new TextDecoder().decode(await fetchBytes(request, context));
}
