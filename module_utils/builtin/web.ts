import { createWriteStream } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { errorCode } from '../errors.ts';
import { isFile } from '../files.ts';
import { HttpError } from '../http/client.ts';
import type { HttpRequest, HttpResponse } from '../http/types.ts';
import type { RunContext } from '../module.ts';
import { pythonStr } from '../python/repr.ts';
import type { Params } from '../spec/types.ts';
import type { Dict } from '../values.ts';
import { refuseOptions } from './attributes.ts';
import { statsOf } from './paths.ts';

/** Documented in docs_fragments/url.yml. */
export const urlSpec = {
  url: { type: 'str', required: true },
  url_password: { type: 'str', aliases: ['password'], noLog: true },
  force: { type: 'bool', default: false },
  force_basic_auth: { type: 'bool', default: false },
  http_agent: { type: 'str', default: 'ansible-httpget' },
  use_proxy: { type: 'bool', default: true },
  use_netrc: { type: 'bool', default: true },
  use_gssapi: { type: 'bool', default: false },
  validate_certs: { type: 'bool', default: true },
  client_cert: { type: 'path' },
  client_key: { type: 'path', noLog: false },
  ciphers: { type: 'list', elements: 'str' },
  decompress: { type: 'bool', default: true },
  unredirected_headers: { type: 'list', elements: 'str', default: [] },
} as const;

type UrlParams = Params<typeof urlSpec> & {
  readonly url_username?: string | undefined;
  readonly headers?: Dict | undefined;
  readonly ca_path?: string | undefined;
  readonly timeout: number;
};

/** `defaults` are headers that the task's own override. */
export function toRequest(
  params: UrlParams,
  defaults: Readonly<Record<string, string>>,
  context: RunContext,
): HttpRequest {
  refuseOptions(params, ['use_gssapi'], 'Send a token in headers, or use url_username and url_password.');
  const given = Object.entries(params.headers ?? {}).map(([name, value]) => [name, pythonStr(value)] as const);
  for (const [name, value] of given) {
    if (/^authorization$|token|secret|api-?key/i.test(name)) context.secret(value.replace(/^\w+ /, ''));
  }
  const locate = (path: string | undefined): string | undefined => (path ? resolve(context.cwd, path) : undefined);
  const fresh = params.force && { 'Cache-Control': 'no-cache' };
  return {
    url: params.url,
    headers: { 'User-Agent': params.http_agent, ...fresh, ...defaults, ...Object.fromEntries(given) },
    timeoutSeconds: params.timeout,
    username: params.url_username,
    password: params.url_password,
    forceBasicAuth: params.force_basic_auth,
    useNetrc: params.use_netrc,
    useProxy: params.use_proxy,
    validateCerts: params.validate_certs,
    caPath: locate(params.ca_path),
    clientCert: locate(params.client_cert),
    clientKey: locate(params.client_key),
    ciphers: params.ciphers,
    decompress: params.decompress,
    unredirectedHeaders: params.unredirected_headers,
  };
}

/** The header that lets the server answer 304 when the file is as new as its own. */
export function sinceHeader(path: string): Record<string, string> {
  const stats = statsOf(path, true);
  return stats?.isFile() ? { 'If-Modified-Since': stats.mtime.toUTCString() } : {};
}

/** Playbooks look for these words of Python's in `msg`, to tell a service that is still starting. */
const failurePhrases: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'Request failed: <urlopen error [Errno 111] Connection refused>',
  EHOSTUNREACH: 'Request failed: <urlopen error [Errno 113] No route to host>',
  ENETUNREACH: 'Request failed: <urlopen error [Errno 101] Network is unreachable>',
  ENOTFOUND: 'Request failed: <urlopen error [Errno -2] Name or service not known>',
  EAI_AGAIN: 'Request failed: <urlopen error [Errno -3] Temporary failure in name resolution>',
  ECONNRESET: 'Connection failure: [Errno 104] Connection reset by peer',
  ETIMEDOUT: 'Connection failure: timed out',
};

export function describeFailure(error: HttpError): string {
  // Node gives this the code of a reset.
  if (error.reason === 'socket hang up') return 'Connection failure: Remote end closed connection without response';
  const label = error.untrusted ? '[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: ' : '';
  return failurePhrases[errorCode(error.cause) ?? ''] ?? `Request failed: <urlopen error ${label}${error.reason}>`;
}

export function describeSuccess(response: HttpResponse): string {
  return `OK (${response.headers.get('content-length') ?? 'unknown'} bytes)`;
}

/** The file that a `file:` address names, or `undefined` for another kind of address. */
export function fileAt(url: string): string | undefined {
  if (!/^file:\/\/(localhost)?\//.test(url)) return undefined;
  const path = fileURLToPath(url);
  if (!isFile(path)) throw new HttpError(url, `[Errno 2] No such file or directory: '${path}'`);
  return path;
}

/** The name for a download into a folder. The server chooses it, so only its last part counts. */
export function fileNameOf(path: string, disposition = ''): string {
  const [, quoted, bare] = /\bfilename=(?:"([^"]*)"|([^;\s]*))/i.exec(disposition) ?? [];
  const names = [quoted ?? bare ?? '', path.endsWith('/') ? '' : path].map((name) => basename(name));
  return names.find((name) => !/^\.{0,2}$|\0/.test(name)) ?? 'index.html';
}

export async function saveBody(response: HttpResponse, file: string): Promise<void> {
  await pipeline(response.body, createWriteStream(file, { mode: 0o600 }));
}
