import { existsSync, readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { basicAuthorization, credentialsInUrl } from './credentials.ts';
import { proxyFor } from './proxy.ts';
import type { Hop } from './redirects.ts';
import type { HttpContext, HttpRequest } from './types.ts';

const DEFAULT_SILENCE_SECONDS = 30;

/** Node ignores the system's trust store, which is where a company's own authority is installed. */
const systemBundles = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

function tlsOptions(request: HttpRequest, hop: Hop, env: HttpContext['env']): RequestOptions {
  const read = (path: string | undefined): Buffer | undefined => (path ? readFileSync(path) : undefined);
  const validates = request.validateCerts ?? true;
  const system = env.NODE_EXTRA_CA_CERTS ? undefined : systemBundles.find((path) => existsSync(path));
  return {
    rejectUnauthorized: validates,
    ca: validates ? (request.ca ?? read(request.caPath ?? env.SSL_CERT_FILE ?? system)) : undefined,
    cert: hop.trusted ? read(request.clientCert) : undefined,
    key: hop.trusted ? read(request.clientKey ?? request.clientCert) : undefined,
    ciphers: request.ciphers?.join(':'),
  };
}

async function route(
  request: HttpRequest,
  hop: Hop,
  context: HttpContext,
  signal: AbortSignal,
): Promise<RequestOptions> {
  const { url } = hop;
  const secure = url.protocol === 'https:';
  const locate = (target: URL): RequestOptions => ({
    protocol: target.protocol,
    hostname: target.hostname.replace(/^\[|\]$/g, ''),
    port: target.port,
  });
  const direct: RequestOptions = {
    ...locate(url),
    ...(secure ? tlsOptions(request, hop, context.env) : {}),
    path: url.pathname + url.search,
    headers: hop.headers,
    agent: false,
  };
  if (request.unixSocket && hop.trusted) return { ...direct, socketPath: request.unixSocket };
  const proxy = request.useProxy === false ? undefined : proxyFor(url, context.env);
  if (!proxy) return direct;
  const user = credentialsInUrl(proxy);
  if (user?.password) context.secret(user.password);
  if (secure) {
    const { HttpsProxyAgent } = await import('hpagent');
    const proxyRequestOptions = { signal, headers: {} };
    return { ...direct, agent: new HttpsProxyAgent({ proxy, proxyRequestOptions }) };
  }
  const headers = { Host: url.host, ...hop.headers, ...(user && { 'Proxy-Authorization': basicAuthorization(user) }) };
  return { ...direct, ...locate(proxy), path: url.origin + url.pathname + url.search, headers };
}

/** Sends one request on a connection of its own, and gives the reply once its headers are in. */
export async function send(
  request: HttpRequest,
  hop: Hop,
  context: HttpContext,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const options = await route(request, hop, context, signal);
  const client = options.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const timeout = (request.timeoutSeconds ?? DEFAULT_SILENCE_SECONDS) * 1000;
  return new Promise((resolve, reject) => {
    let reply: IncomingMessage | undefined;
    const outgoing = client.request({ ...options, method: hop.method, signal, timeout }, (incoming) => {
      reply = incoming;
      resolve(incoming);
    });
    outgoing.on('timeout', () =>
      (reply ?? outgoing).destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' })),
    );
    outgoing.on('error', reject);
    // Node leaves the length out for GET and DELETE, and the server would then not read the body.
    if (hop.body !== undefined) outgoing.setHeader('Content-Length', Buffer.byteLength(hop.body));
    outgoing.end(hop.body);
  });
}
