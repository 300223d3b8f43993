import type { Agent, ClientRequest, RequestOptions } from 'node:http';
import { errorMessage, RunbookError } from '../../errors.ts';
import type { RunContext } from '../../module.ts';
import type { Lease } from './login.ts';
import type { Identity, Settings } from './settings.ts';

/** The server also records it as the manager of the fields that we write. */
export const USER_AGENT = 'runbook';

/** Everything needed to open one request, or a WebSocket. */
export interface Route {
  readonly agent: Agent;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly identity: Identity;
  readonly tls: object;
  open(url: string, options: RequestOptions): ClientRequest;
}

async function tlsOptions(settings: Settings, { cert, key }: Identity): Promise<object> {
  const { createSecureContext } = await import('node:tls');
  try {
    // One context for all sockets: building it is the slow part of opening one.
    const secureContext = createSecureContext({ ca: settings.ca, cert, key });
    return {
      secureContext,
      rejectUnauthorized: settings.verify,
      ...(settings.serverName && { servername: settings.serverName }),
    };
  } catch (cause) {
    throw new RunbookError(`The client certificate or key cannot be used: ${errorMessage(cause)}`, {
      cause,
      hint: 'Both must be PEM, and belong together.',
    });
  }
}

async function createAgent(settings: Settings, identity: Identity): Promise<Pick<Route, 'agent' | 'tls' | 'open'>> {
  const secure = settings.server.startsWith('https:');
  const protocol = secure ? await import('node:https') : await import('node:http');
  const tls = secure ? await tlsOptions(settings, identity) : {};
  const open: Route['open'] = (url, options) => protocol.request(url, { ...options, ...tls });
  if (!settings.proxy) return { agent: new protocol.Agent({ keepAlive: true, ...tls }), tls, open };
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  const agent = new (secure ? HttpsProxyAgent : HttpProxyAgent)({
    keepAlive: true,
    ...tls,
    proxy: settings.proxy.url,
    proxyRequestOptions: { headers: { ...settings.proxy.headers } },
  });
  return { agent, tls, open };
}

/** The kept-alive sockets and current credentials for one server and user. */
export class Connection {
  readonly settings: Settings;
  /** Until the server has answered once, a failure to connect is a wrong address and not a passing fault. */
  answered = false;
  private readonly agents = new Map<string | undefined, ReturnType<typeof createAgent>>();
  private lease: Lease | undefined;
  private renewal: Promise<Lease> | undefined;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  async route(context: RunContext): Promise<Route> {
    const identity = await this.identify(context);
    const { cert = this.settings.identity.cert, key = this.settings.identity.key, authorization } = identity;
    const agent = this.agents.get(cert) ?? createAgent(this.settings, { cert, key });
    this.agents.set(cert, agent);
    const headers = {
      'user-agent': USER_AGENT,
      ...this.settings.impersonation,
      ...(authorization && { authorization }),
    };
    return { ...(await agent), headers, identity };
  }

  /** Drops credentials that the server refused, and says whether there is a way to get new ones. */
  expire(identity: Identity): boolean {
    if (this.lease?.identity === identity) this.lease = undefined;
    return this.settings.login !== undefined;
  }

  async close(): Promise<void> {
    for (const created of await Promise.allSettled(this.agents.values())) {
      if (created.status === 'fulfilled') created.value.agent.destroy();
    }
  }

  private async identify(context: RunContext): Promise<Identity> {
    const { login, identity } = this.settings;
    if (!login) return identity;
    if (this.lease && this.lease.expires > context.clock.now()) return this.lease.identity;
    this.renewal ??= import('./login.ts')
      .then(({ logIn }) => logIn(login, this.settings, context))
      .finally(() => {
        this.renewal = undefined;
      });
    this.lease = await this.renewal;
    return this.lease.identity;
  }
}
