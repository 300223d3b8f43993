import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';

export interface Access {
  readonly server: string;
  readonly ca?: string | undefined;
  readonly token?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
}

export interface Reply {
  readonly status: number;
  readonly body: unknown;
}

/** Bare requests to a control plane on this machine: no kubeconfig, no discovery and no retry. */
export class Api {
  private readonly access: Access;
  private readonly agent: Agent;

  constructor(access: Access) {
    this.access = access;
    this.agent = new Agent({ keepAlive: true, ca: access.ca, cert: access.cert, key: access.key });
  }

  /** A PATCH is a JSON merge patch unless `contentType` says otherwise. */
  open(method: string, path: string, body?: unknown, contentType?: string): Promise<IncomingMessage> {
    const { server, token } = this.access;
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      'content-type': contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'),
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'runbook-sandbox',
      ...(token ? { authorization: `Bearer ${token}` } : {}),
    };
    return new Promise((resolve, reject) => {
      request(server + path, { method, headers, agent: this.agent }, resolve)
        .on('error', reject)
        .end(payload);
    });
  }

  async request(method: string, path: string, body?: unknown, contentType?: string): Promise<Reply> {
    const response = await this.open(method, path, body, contentType);
    const content = await text(response);
    const isJson = response.headers['content-type']?.includes('json');
    return { status: response.statusCode ?? 0, body: isJson ? JSON.parse(content) : content };
  }

  /** Gives the reply's body, and throws unless the request succeeded. */
  async send(method: string, path: string, body?: unknown, contentType?: string): Promise<unknown> {
    const reply = await this.request(method, path, body, contentType);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  async answers(path: string): Promise<boolean> {
    return this.request('GET', path).then(
      ({ status }) => status === 200,
      () => false,
    );
  }

  close(): void {
    this.agent.destroy();
  }
}
