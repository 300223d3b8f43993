import type { Agent } from 'node:http';
import type { AgentOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';

export interface Tunnel {
  readonly proxy: URL;
  /** For the CONNECT request. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal | undefined;
}

type Connect = (options: ConnectionOptions, done: unknown) => unknown;

/** An agent that reaches its servers through a proxy's CONNECT. */
export function tunnelAgent(secure: boolean, { proxy, headers, signal }: Tunnel, options: AgentOptions = {}): Agent {
  const proxyRequestOptions = { hostname: proxy.hostname.replace(/^\[|\]$/g, ''), headers: { ...headers }, signal };
  const agent = new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy, proxyRequestOptions });
  const connect = (Reflect.get(agent, 'createConnection') as Connect).bind(agent);
  // hpagent writes an IPv6 address without its brackets. The certificate names it without them too.
  const createConnection: Connect = (target, done) => {
    const { host = '', servername } = target;
    if (!isIPv6(host)) return connect(target, done);
    const check: typeof checkServerIdentity = (_, certificate) => checkServerIdentity(servername || host, certificate);
    return connect({ ...target, host: `[${host}]`, checkServerIdentity: target.checkServerIdentity ?? check }, done);
  };
  return Object.assign(agent, { createConnection });
}
