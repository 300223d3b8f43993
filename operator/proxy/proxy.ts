/**
 * The API server as the programs of a reconcile see it. It listens on loopback, takes only the token of a reconcile that
 * is running, and sends each request on as the operator. It speaks TLS because kubectl and helm send no token without.
 */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type ClientRequest, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { errorCode, errorMessage, RunbookError } from '../../module_utils/errors.ts';
import type { KubeClient } from '../../module_utils/k8s/client.ts';
import { USER_AGENT } from '../../module_utils/k8s/connection/connection.ts';
import { ApiError } from '../../module_utils/k8s/errors.ts';
import { selfSignedCertificate } from '../certificate.ts';
import { type Ownership, verbOf } from '../ownership.ts';
import { readBody } from './bodies.ts';

/** One reconcile's way in. */
export interface Pass {
  readonly token: string;
  /** The text of a kubeconfig that uses it. */
  readonly kubeconfig: string;
  /** Refuses the token from now on, and cuts off the requests that are still open. */
  revoke(): void;
}

interface Holder {
  readonly ownership: Ownership | undefined;
  readonly open: Set<Duplex | ServerResponse>;
}

const USUAL_PORT = 8888;
/** Well above what an API server takes. */
const LARGEST_OBJECT_BYTES = 16 * 1024 * 1024;

function refuse(response: ServerResponse, code: number, message: string): void {
  if (response.headersSent) return void response.destroy();
  const reason = STATUS_CODES[code]?.replaceAll(' ', '');
  const status = { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message };
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(status));
}

async function readObject(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= LARGEST_OBJECT_BYTES) chunks.push(chunk);
  }
  if (size > LARGEST_OBJECT_BYTES) throw new ApiError(413, 'The object is too large');
  return Buffer.concat(chunks);
}

/** Gives the body to send in place of the request's own, if it had to be read. */
async function addOwnership(request: IncomingMessage, ownership: Ownership): Promise<Buffer | undefined> {
  const { pathname, searchParams } = new URL(`https://proxy${request.url}`);
  const contentType = request.headers['content-type'];
  const verb = verbOf(request.method, contentType);
  const address = verb || request.method === 'GET' ? await ownership.addressOf(pathname) : undefined;
  if (!address) return undefined;
  await ownership.lookAt(address);
  if (!verb) return undefined;
  const bytes = await readObject(request);
  const body = readBody(bytes, contentType);
  if (!body) return bytes;
  const fieldManager = searchParams.get('fieldManager') ?? undefined;
  return body.with(await ownership.marksFor({ verb, address, metadata: body.metadata, fieldManager }));
}

function headOf({ statusCode, statusMessage, rawHeaders }: IncomingMessage): string {
  const lines = rawHeaders.flatMap((text, index) => (index % 2 === 0 ? `${text}: ${rawHeaders[index + 1]}\r\n` : []));
  const kept = lines.filter((line) => !/^transfer-encoding:/i.test(line));
  return `HTTP/1.1 ${statusCode} ${statusMessage}\r\n${kept.join('')}\r\n`;
}

export class ApiProxy {
  readonly #client: KubeClient;
  readonly #certificate = selfSignedCertificate();
  readonly #server: Server;
  /** By the value of the Authorization header. */
  readonly #holders = new Map<string, Holder>();
  #url = '';

  constructor(client: KubeClient) {
    this.#client = client;
    this.#server = createServer({ ...this.#certificate, requestTimeout: 0, keepAliveTimeout: 120_000 })
      .on('request', (request: IncomingMessage, response: ServerResponse) => {
        this.#serve(request, response).catch((error: unknown) =>
          refuse(response, error instanceof ApiError ? error.status : 502, errorMessage(error)),
        );
      })
      .on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
        socket.on('error', () => socket.destroy());
        this.#upgrade(request, socket, head).catch(() => socket.destroy());
      });
  }

  get url(): string {
    return this.#url;
  }

  /** With no port given, it takes the usual one, or any other if that is in use. */
  async listen(port: number | undefined): Promise<void> {
    try {
      await once(this.#server.listen(port ?? USUAL_PORT, '127.0.0.1'), 'listening');
    } catch (cause) {
      if (port === undefined && errorCode(cause) === 'EADDRINUSE') return this.listen(0);
      throw new RunbookError(`--proxy-port: ${errorMessage(cause)}`, { cause });
    }
    this.#url = `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** Without `ownership`, requests pass unaltered. */
  admit(ownership: Ownership | undefined): Pass {
    const token = randomBytes(32).toString('hex');
    const holder: Holder = { ownership, open: new Set() };
    this.#holders.set(`Bearer ${token}`, holder);
    const name = 'operator';
    const authority = Buffer.from(this.#certificate.cert).toString('base64');
    const kubeconfig = JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server: this.#url, 'certificate-authority-data': authority } }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    });
    const revoke = (): void => {
      this.#holders.delete(`Bearer ${token}`);
      for (const stream of holder.open) stream.destroy();
    };
    return { token, kubeconfig, revoke };
  }

  /** The holder of the request's token, who now counts `stream` as open. */
  #enter(request: IncomingMessage, stream: Duplex | ServerResponse): Holder | undefined {
    // A whole URL could have a gateway pass the operator's credentials on to another host.
    const holder = request.url?.startsWith('/') ? this.#holders.get(request.headers.authorization ?? '') : undefined;
    holder?.open.add(stream);
    stream.once('close', () => holder?.open.delete(stream));
    return holder;
  }

  async #open(request: IncomingMessage, body?: Buffer): Promise<ClientRequest> {
    const { connection } = this.#client.session;
    const route = await connection.route(this.#client.context);
    const { host: _host, authorization: _token, expect: _expect, ...passed } = request.headersDistinct;
    if (!request.headers.upgrade) delete passed.connection;
    if (body) delete passed['transfer-encoding'];
    const headers = {
      ...passed,
      ...route.headers,
      // The API server names the manager of a field after it.
      'user-agent': request.headers['user-agent'] ?? USER_AGENT,
      ...(body && { 'content-length': body.length }),
    };
    return route.open(request.method, request.url ?? '/', headers).on('response', ({ statusCode }) => {
      if (statusCode === 401) connection.expire(route.identity);
    });
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const holder = this.#enter(request, response);
    if (!holder) return refuse(response, 401, 'This proxy serves only the programs of a reconcile that is running');
    const body = holder.ownership && (await addOwnership(request, holder.ownership));
    const outgoing = await this.#open(request, body);
    outgoing.on('error', (error) => refuse(response, 502, `Cannot reach the Kubernetes API: ${errorMessage(error)}`));
    if (response.destroyed) return void outgoing.destroy();
    response.once('close', () => response.writableFinished || outgoing.destroy());
    outgoing.on('response', (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.rawHeaders).flushHeaders();
      pipeline(reply, response, () => {});
    });
    if (body) outgoing.end(body);
    else request.pipe(outgoing);
  }

  /** For exec, attach and port-forward. */
  async #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    if (!this.#enter(request, socket)) return void socket.end('HTTP/1.1 401 Unauthorized\r\nconnection: close\r\n\r\n');
    const outgoing = (await this.#open(request)).on('error', () => socket.destroy());
    if (socket.destroyed) return void outgoing.destroy();
    socket.once('close', () => outgoing.destroy());
    outgoing.on('response', (reply) => {
      socket.write(headOf(reply));
      pipeline(reply, socket, () => socket.destroy());
    });
    outgoing.on('upgrade', (reply, upstream, upstreamHead) => {
      socket.write(headOf(reply));
      socket.write(upstreamHead);
      upstream.write(head);
      pipeline(upstream, socket, () => upstream.destroy());
      pipeline(socket, upstream, () => {});
    });
    outgoing.end();
  }
}
