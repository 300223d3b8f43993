/** /healthz, /readyz and /metrics. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo, Server, Socket } from 'node:net';
import type { Registry } from 'prom-client';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { dictAt, valueAt } from '../module_utils/k8s/objects.ts';
import type { Dict } from '../module_utils/values.ts';
import { selfSignedCertificate } from './certificate.ts';
import type { Log } from './log.ts';

export interface BindAddress {
  /** Without one, every address of the machine. */
  readonly host: string | undefined;
  readonly port: number;
}

export interface MetricsSettings {
  readonly address: BindAddress;
  readonly secure: boolean;
  readonly requireRbac: boolean;
  readonly http2: boolean;
}

export type Close = () => void;

function answer(response: ServerResponse, status: number, text: string, type = 'text/plain; charset=utf-8'): void {
  response.writeHead(status, { 'content-type': type }).end(text);
}

function pathIn({ url = '' }: IncomingMessage): string {
  return url.replace(/\?.*/s, '');
}

async function listen(server: Server, what: string, { host, port }: BindAddress, log: Log): Promise<Close> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (cause) {
    throw new RunbookError(`Cannot serve ${what}: ${errorMessage(cause)}`, { cause });
  }
  log.write('info', `Serving ${what}`, { port: (server.address() as AddressInfo).port });
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}

export function serveProbes(address: BindAddress, log: Log): Promise<Close> {
  const server = createServer((request, response) => {
    if (/^\/(healthz|readyz)(?:\/\1?)?$/.test(pathIn(request))) answer(response, 200, 'ok');
    else answer(response, 404, 'Not Found');
  });
  return listen(server, 'health probes', address, log);
}

/** Asks the API server who the scraper is, and whether it may get /metrics. Gives the HTTP status. */
async function authorize(client: KubeClient, authorization = ''): Promise<200 | 401 | 403> {
  const review = async (group: string, kind: string, spec: Dict): Promise<Dict> => {
    const apiVersion = `${group}.k8s.io/v1`;
    const path = `/apis/${apiVersion}/${kind.toLowerCase()}s`;
    return dictAt(await client.json({ method: 'POST', path, body: { apiVersion, kind, spec }, tries: 2 }), 'status');
  };
  const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  const identity = token && (await review('authentication', 'TokenReview', { token }));
  if (valueAt(identity, 'authenticated') !== true) return 401;
  const { username = '', ...rest } = dictAt(identity, 'user');
  const spec = { ...rest, user: username, nonResourceAttributes: { path: '/metrics', verb: 'get' } };
  return (await review('authorization', 'SubjectAccessReview', spec)).allowed === true ? 200 : 403;
}

export function serveMetrics(
  settings: MetricsSettings,
  registry: Registry,
  client: KubeClient,
  log: Log,
): Promise<Close> {
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (pathIn(request) !== '/metrics') return answer(response, 404, 'Not Found');
    const status = settings.requireRbac ? await authorize(client, request.headers.authorization) : 200;
    if (status !== 200) return answer(response, status, status === 401 ? 'Unauthorized' : 'Forbidden');
    answer(response, 200, await registry.metrics(), registry.contentType);
  }
  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    serve(request, response).catch((error: unknown) => {
      log.failure('Cannot answer a request for metrics', error);
      answer(response, 500, 'Internal Server Error');
    });
  };
  let server: Server = createServer();
  if (settings.secure) {
    const certificate = selfSignedCertificate();
    server = settings.http2 ? createSecureServer({ ...certificate, allowHTTP1: true }) : createTlsServer(certificate);
  }
  return listen(server.on('request', handle), 'metrics', settings.address, log);
}
