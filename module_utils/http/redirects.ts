import type { RedirectPolicy } from './types.ts';

/** One request on the way to the final answer. Header names keep the user's spelling. */
export interface Hop {
  readonly url: URL;
  /** With the query, where it must be sent as it was signed: a URL drops `.` and `..`. */
  readonly path?: string;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer | string | undefined;
  /** No redirect has left the host that the user named, so credentials may be sent. */
  readonly trusted: boolean;
}

/** APIs name their credential headers freely (PRIVATE-TOKEN, X-Api-Key), so they are recognised by their words. */
const credentialHeader = /auth|cookie|token|secret|key|pass|credential|session|jwt|signature/i;

function isFollowed(policy: RedirectPolicy, status: number, method: string): boolean {
  if (policy === 'none' || ![301, 302, 303, 307, 308].includes(status)) return false;
  if (policy === 'all' || method === 'GET' || method === 'HEAD') return true;
  return policy === 'urllib2' && method === 'POST' && status <= 303;
}

function isSameHost(from: URL, to: URL): boolean {
  const upgraded = from.hostname === to.hostname && to.protocol === 'https:' && !from.port && !to.port;
  return from.origin === to.origin || upgraded;
}

/** The request that a redirect asks for, or `undefined` when the reply is to be taken as it is. */
export function nextHop(
  hop: Hop,
  reply: { readonly status: number; readonly location: string | undefined },
  policy: RedirectPolicy,
  unredirected: readonly string[],
): Hop | undefined {
  const { status, location } = reply;
  if (!location || !isFollowed(policy, status, hop.method) || !URL.canParse(location, hop.url.href)) return undefined;
  const url = new URL(location, hop.url);
  if (url.protocol !== 'http:' && url.protocol !== 'https:') return undefined;
  const trusted = hop.trusted && isSameHost(hop.url, url);
  const keepsBody = status >= 307;
  const keepsMethod = keepsBody || hop.method === 'HEAD' || (status === 301 && hop.method !== 'POST');
  const dropped = new Set([
    ...unredirected.map((name) => name.toLowerCase()),
    ...(keepsBody ? [] : ['content-length', 'content-type', 'transfer-encoding']),
    ...(trusted ? [] : ['host']),
  ]);
  const headers = Object.entries(hop.headers).filter(
    ([name]) => !dropped.has(name.toLowerCase()) && (trusted || !credentialHeader.test(name)),
  );
  return {
    url,
    method: keepsMethod ? hop.method : 'GET',
    headers: Object.fromEntries(headers),
    body: keepsBody ? hop.body : undefined,
    trusted,
  };
}
