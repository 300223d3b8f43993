import { setMaxListeners } from 'node:events';
import type { Agent, ClientRequest, OutgoingHttpHeaders } from 'node:http';
import { urlToHttpOptions } from 'node:url';
import { RunbookError } from '../../errors.ts';
import type { RunContext } from '../../module.ts';
import { detachedContext, unlessAborted } from '../../shared-fetch.ts';
import type { Lease } from './login.ts';
import type { Identity, Login, Settings } from './settings.ts';

/** The server also records it as the manager of the fields that we write. */
export const USER_AGENT = 'runbook';

/** An idle socket is closed before the API server would close it under a request. Node lets a process end with it open. */
const KEEP_ALIVE = { keepAlive: true, timeout: 60_000 };

/** Everything needed to open one request, or a WebSocket. */
export interface Route {
  readonly agent: Agent;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly identity: Identity;
  readonly tls: object;
  /** The path is already escaped, and has its query. */
  open(method: string | undefined, path: string, headers: OutgoingHttpHeaders): ClientRequest;
}

async function createAgent(settings: Settings, identity: Identity): Promise<Pick<Route, 'agent' | 'tls' | 'open'>> {
  const secure = settings.server.startsWith('https:');
  const protocol = secure ? await import('node:https') : await import('node:http');
  const tls = secure ? (await import('./tls.ts')).tlsOptions(settings, identity) : {};
  const options = { ...KEEP_ALIVE, ...tls };
  const tunnel = settings.proxy && { proxy: new URL(settings.proxy.url), headers: settings.proxy.headers };
  const agent = tunnel
    ? (await import('../../http/tunnel.ts')).tunnelAgent(secure, tunnel, options)
    : new protocol.Agent(options);
  const server = new URL(settings.server);
  const { hostname, port } = urlToHttpOptions(server);
  const prefix = settings.server.slice(server.origin.length);
  const open: Route['open'] = (method, path, headers) =>
    protocol.request({ hostname, port, method, path: prefix + path, headers, agent });
  return { agent, tls, open };
}

/** The kept-alive sockets and current credentials for one server and user. */
export class Connection {
  readonly settings: Settings;
  /** Until the server has answered once, a failure to connect is a wrong address and not a passing fault. */
  answered = false;
  private readonly agents = new Map<string | undefined, ReturnType<typeof createAgent>>();
  private readonly closing = new AbortController();
  private lease: Lease | undefined;
  private renewal: { readonly lease: Promise<Lease>; readonly stop: AbortController } | undefined;
  private waiting = 0;

  constructor(settings: Settings) {
    this.settings = settings;
    setMaxListeners(0, this.closing.signal);
  }

  /** For a fetch that several tasks or runs share: it ends only when the connection is closed. */
  detach(context: RunContext): RunContext {
    return detachedContext(context, this.closing.signal);
  }

  /** Waits for a shared fetch. When the last task has given up, a credential plugin that holds it up is ended. */
  async waitFor<T>(fetching: Promise<T>, { signal }: RunContext): Promise<T> {
    if (signal === this.closing.signal) return unlessAborted(fetching, signal);
    this.waiting++;
    try {
      return await unlessAborted(fetching, signal);
    } finally {
      if (--this.waiting === 0 && signal.aborted && this.settings.login?.user.fields.exec) this.stopRenewal();
    }
  }

  /** A token file may have been rewritten since the last run, as any other credentials may. */
  beginRun(context: RunContext): void {
    this.maskCredentials(context);
    if (this.settings.login?.user.fields.tokenFile) this.lease = undefined;
  }

  /** Each run has its own secrets, and another run may have fetched the credentials. */
  maskCredentials(context: RunContext): void {
    for (const text of this.lease?.secrets ?? []) context.secret(text);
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
    this.closing.abort();
    this.stopRenewal();
    for (const created of await Promise.allSettled(this.agents.values())) {
      if (created.status === 'fulfilled') created.value.agent.destroy();
    }
  }

  private async identify(context: RunContext): Promise<Identity> {
    const { login, identity } = this.settings;
    if (!login) return identity;
    const current = this.lease && this.lease.expires > context.clock.now() ? this.lease : undefined;
    const lease = current ?? (await this.waitFor(this.renew(login, context), context));
    for (const text of lease.secrets) context.secret(text);
    return lease.identity;
  }

  private stopRenewal(): void {
    this.renewal?.stop.abort(new RunbookError('The login was given up'));
    this.renewal = undefined;
  }

  private renew(login: Login, context: RunContext): Promise<Lease> {
    if (this.renewal) return this.renewal.lease;
    this.closing.signal.throwIfAborted();
    const stop = new AbortController();
    const fetching = import('./login.ts').then(async ({ logIn }) => {
      this.lease = await logIn(login, this.settings, detachedContext(context, stop.signal));
      return this.lease;
    });
    const lease = unlessAborted(fetching, stop.signal).finally(() => {
      if (this.renewal?.stop === stop) this.renewal = undefined;
    });
    this.renewal = { lease, stop };
    return lease;
  }
}
