/** Carries the AWS SDK's requests, since its own transport knows no proxy and no other certificate authority. */
import type { Agent, IncomingMessage } from 'node:http';
import { send } from '../../module_utils/http/transport.ts';
import { systemAuthorities, trustPaths } from '../../module_utils/http/trust.ts';
import type { HttpContext } from '../../module_utils/http/types.ts';

const SILENCE_SECONDS = 60;

interface SignedRequest {
  readonly method: string;
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number;
  readonly path: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Buffer;
}

interface Reply {
  readonly statusCode: number | undefined;
  readonly headers: IncomingMessage['headers'];
  readonly body: IncomingMessage;
}

export class S3Transport {
  readonly #agents = new Map<string, Agent>();
  readonly #context: HttpContext;
  readonly #ca: string;

  constructor(context: HttpContext, ca: string | undefined) {
    this.#context = context;
    this.#ca = ca ?? systemAuthorities(trustPaths(context.env)).join('\n');
  }

  async handle(request: SignedRequest): Promise<{ response: Reply }> {
    const { method, protocol, hostname, port, headers, body } = request;
    const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}`);
    const query = new URLSearchParams(request.query).toString();
    const hop = { url, path: request.path + (query && `?${query}`), method, headers, body, trusted: true };
    const options = { url: url.href, ca: this.#ca, agents: this.#agents, timeoutSeconds: SILENCE_SECONDS };
    const reply = await send(options, hop, this.#context, this.#context.signal);
    return { response: { statusCode: reply.statusCode, headers: reply.headers, body: reply } };
  }

  destroy(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }
}
