import type { Agent } from 'node:http';
import type { RunContext } from '../module.ts';

export type HttpContext = Pick<RunContext, 'signal' | 'env' | 'secret'>;

export interface TlsOptions {
  /** `true` when absent. */
  readonly validateCerts?: boolean | undefined;
  /** PEM text, in place of `caPath`. */
  readonly ca?: string | undefined;
  /** Paths of PEM files. */
  readonly caPath?: string | undefined;
  readonly clientCert?: string | undefined;
  readonly clientKey?: string | undefined;
  readonly ciphers?: readonly string[] | undefined;
}

/** `safe` follows only for GET and HEAD; `urllib2` also follows a POST that becomes a GET. */
export type RedirectPolicy = 'all' | 'safe' | 'urllib2' | 'none';

export interface HttpRequest extends TlsOptions {
  readonly url: string;
  readonly method?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: Buffer | string | undefined;
  /** How long the server may stay silent. 30 when absent. */
  readonly timeoutSeconds?: number | undefined;
  readonly username?: string | undefined;
  readonly password?: string | undefined;
  /** Sends the password at once, where the default is to wait for a Basic or Digest challenge. */
  readonly forceBasicAuth?: boolean | undefined;
  /** `false` when absent. */
  readonly useNetrc?: boolean | undefined;
  /** `true` when absent: `http_proxy`, `https_proxy` and `no_proxy` apply. */
  readonly useProxy?: boolean | undefined;
  /** Keeps connections open between requests; the caller destroys them. Without it, each request has its own. */
  readonly agents?: Map<string, Agent> | undefined;
  readonly unixSocket?: string | undefined;
  /** `urllib2` when absent. */
  readonly followRedirects?: RedirectPolicy | undefined;
  /** Headers to leave out after any redirect. Credentials are always left out for another host. */
  readonly unredirectedHeaders?: readonly string[] | undefined;
  /** `true` when absent: a gzip-encoded body is unpacked. */
  readonly decompress?: boolean | undefined;
}

export interface HttpResponse {
  readonly status: number;
  /** The status line's text, such as "Not Found". */
  readonly reason: string;
  /** By lower-case name; a repeated header is joined with commas. */
  readonly headers: ReadonlyMap<string, string>;
  /** The address that answered, without credentials. */
  readonly url: string;
  readonly redirected: boolean;
  /** The cookies set by this reply and by the redirects before it. */
  readonly cookies: ReadonlyMap<string, string>;
  /** Read it once, or call `discard`. */
  readonly body: AsyncIterable<Buffer>;
  discard(): void;
}
