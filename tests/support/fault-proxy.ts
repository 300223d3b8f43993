import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent, request as forward } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFolder } from './folders.ts';

export interface SeenRequest {
  readonly method: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingMessage['headers'];
  readonly body: string;
  /** A write that is not a dry run. */
  readonly writes: boolean;
}

export type Fault =
  /** Answers in the server's place. A text body is sent as plain text. */
  | { status: number; body?: string | object; headers?: Record<string, string> }
  /** `reset` drops the request, `lose-reply` lets it happen first, `cut` breaks the reply in two, `stall` never answers. */
  | 'reset'
  | 'lose-reply'
  | 'cut'
  | 'stall';

export interface ProxyOptions {
  /** Milliseconds added to each request. */
  delay?: number;
  /** Chooses a fault, or none. It may wait, which holds the request back. */
  fault?: (request: SeenRequest) => Fault | undefined | void | Promise<Fault | undefined | void>;
}

export interface FaultProxy {
  readonly url: string;
  /** A kubeconfig that leads through the proxy. */
  readonly kubeconfig: string;
  readonly requests: SeenRequest[];
  /** May be changed while the proxy runs. */
  readonly options: ProxyOptions;
  /** The most real writes that were under way at one moment. */
  readonly mostWritesAtOnce: number;
  /** Drops every connection and refuses new ones for a while, as a restarting server does. */
  restart(milliseconds: number): Promise<void>;
  close(): Promise<void>;
}

/** A plain HTTP proxy on loopback in front of a real API server, as `kubectl proxy` is. It signs in by itself. */
export async function startFaultProxy(
  cluster: { server: string; ca?: string | Buffer; token?: string },
  options: ProxyOptions = {},
): Promise<FaultProxy> {
  const agent = new Agent({ keepAlive: true, ca: cluster.ca });
  const requests: SeenRequest[] = [];
  const writes = { now: 0, most: 0 };

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const body = Buffer.concat(await incoming.toArray());
    const { pathname: path, searchParams: query } = new URL(`http://proxy${incoming.url}`);
    const { method = 'GET', headers } = incoming;
    const dry = method === 'GET' || query.has('dryRun') || (method === 'DELETE' && body.includes('"dryRun":["All"]'));
    const seen = { method, path, query, headers, body: body.toString(), writes: !dry };
    requests.push(seen);
    if (seen.writes) {
      writes.most = Math.max(writes.most, ++writes.now);
      response.on('close', () => writes.now--);
    }
    if (options.delay) await sleep(options.delay);
    const fault = await options.fault?.(seen);
    if (fault === 'stall') return;
    if (fault === 'reset') return void incoming.socket.resetAndDestroy();
    if (typeof fault === 'object') {
      const plain = typeof fault.body !== 'object';
      response.writeHead(fault.status, { 'content-type': plain ? 'text/plain' : 'application/json', ...fault.headers });
      return void response.end(plain ? fault.body : JSON.stringify(fault.body));
    }
    const { host: _host, ...passed } = headers;
    const signedIn = { ...passed, authorization: `Bearer ${cluster.token}` };
    const outgoing = forward(`${cluster.server}${incoming.url}`, { method, agent, headers: signedIn }, (reply) => {
      if (fault === 'lose-reply') return void response.destroy();
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      if (fault === 'cut')
        reply.once('data', (chunk) => response.write(chunk.subarray(0, 9), () => response.destroy()));
      else pipeline(reply, response, () => {});
    });
    response.on('close', () => response.writableFinished || outgoing.destroy());
    outgoing.on('error', () => response.destroy()).end(body);
  }

  const server = createServer((incoming, response) => void serve(incoming, response).catch(() => response.destroy()));
  const listen = (port: number) => new Promise<void>((resolve) => server.listen(port, '127.0.0.1', resolve));
  const stop = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  await listen(0);
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'proxy', cluster: { server: url } }],
    users: [{ name: 'proxy', user: {} }],
    contexts: [{ name: 'proxy', context: { cluster: 'proxy', user: 'proxy' } }],
    'current-context': 'proxy',
  };
  return {
    url,
    kubeconfig: join(tempFolder({ kubeconfig: JSON.stringify(config) }), 'kubeconfig'),
    requests,
    options,
    get mostWritesAtOnce() {
      return writes.most;
    },
    async restart(milliseconds) {
      await stop();
      await sleep(milliseconds);
      await listen(port);
    },
    async close() {
      await stop();
      agent.destroy();
    },
  };
}

/** Spoils about one request in `every`, the same way for the same seed and order of requests. */
export function randomFaults(seed: number, every: number, faults: readonly Fault[]): () => Fault | undefined {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  return () => (random() < 1 / every ? faults[Math.floor(random() * faults.length)] : undefined);
}
