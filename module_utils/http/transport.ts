import { readFileSync } from 'node:fs';
import type { Agent, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { basicAuthorization, credentialsInUrl } from './credentials.ts';
import { proxyFor } from './proxy.ts';
import type { Hop } from './redirects.ts';
import { systemBundle } from './trust.ts';
import type { HttpContext, HttpRequest } from './types.ts';

const DEFAULT_SILENCE_SECONDS = 30;

function tlsOptions(request: HttpRequest, hop: Hop, env: HttpContext['env']): RequestOptions {
  const read = (path: string | undefined): Buffer | undefined => (path ? readFileSync(path) : undefined);
  const validates = request.validateCerts ?? true;
  const system = env.NODE_EXTRA_CA_CERTS ? undefined : systemBundle();
  return {
    rejectUnauthorized: validates,
    ca: validates ? (request.ca ?? read(request.caPath ?? env.SSL_CERT_FILE ?? system)) : undefined,
    cert: hop.trusted ? read(request.clientCert) : undefined,
    key: hop.trusted ? read(request.clientKey ?? request.clientCert) : undefined,
    ciphers: request.ciphers?.join(':'),
  };
}

async function agentFor({ protocol }: URL, { agents }: HttpRequest): Promise<Agent | false> {
  if (!agents) return false;
  const client = protocol === 'https:' ? await import('node:https') : await import('node:http');
  const agent = agents.get(protocol) ?? new client.Agent({ keepAlive: true });
  agents.set(protocol, agent);
  return agent;
}

async function route(
  request: HttpRequest,
  hop: Hop,
  context: HttpContext,
  signal: AbortSignal,
): Promise<RequestOptions> {
  const { url } = hop;
  const { path = url.pathname + url.search } = hop;
  const secure = url.protocol === 'https:';
  const locate = (target: URL): RequestOptions => ({
    protocol: target.protocol,
    hostname: target.hostname.replace(/^\[|\]$/g, ''),
    port: target.port,
  });
  const direct: RequestOptions = {
    ...locate(url),
    ...(secure ? tlsOptions(request, hop, context.env) : {}),
    path,
    headers: hop.headers,
  };
  if (request.unixSocket && hop.trusted) return { ...direct, socketPath: request.unixSocket, agent: false };
  const proxy = request.useProxy === false ? undefined : proxyFor(url, context.env);
  if (!proxy) return { ...direct, agent: await agentFor(url, request) };
  const user = credentialsInUrl(proxy);
  if (user?.password) context.secret(user.password);
  if (secure) {
    const { tunnelAgent } = await import('./tunnel.ts');
    const keepAlive = request.agents !== undefined;
    const agent =
      request.agents?.get('tunnel') ??
      tunnelAgent(true, { proxy, signal: keepAlive ? undefined : signal }, { keepAlive });
    request.agents?.set('tunnel', agent);
    return { ...direct, agent };
  }
  const headers = { Host: url.host, ...hop.headers, ...(user && { 'Proxy-Authorization': basicAuthorization(user) }) };
  return { ...direct, ...locate(proxy), path: url.origin + path, headers, agent: await agentFor(proxy, request) };
}

/** Sends one request, and gives the reply once its headers are in. */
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
