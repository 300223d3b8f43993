import { RunbookError } from '../../errors.ts';
import { bypassesProxy } from '../../http/no-proxy.ts';
import type { RunContext } from '../../module.ts';
import type { AuthParams } from '../spec.ts';

export interface ProxySettings {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export function basicAuthorization(userAndPassword: string): string {
  return `Basic ${Buffer.from(userAndPassword).toString('base64')}`;
}

/** By kubectl's rules, under which this machine is always reached directly. */
function proxyOfEnvironment(server: URL, env: RunContext['env']): string | undefined {
  const proxy = server.protocol === 'https:' ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const direct = `localhost,127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ''}`;
  return proxy && !bypassesProxy(server, direct) ? proxy : undefined;
}

/** The proxy to go through, if any: the `proxy` option, else the kubeconfig's `proxy-url`, else the environment's. */
export function chooseProxy(
  server: URL,
  params: AuthParams,
  configured: string | undefined,
  env: RunContext['env'],
): ProxySettings | undefined {
  const given = params.proxy || configured || proxyOfEnvironment(server, env);
  if (!given || bypassesProxy(server, params.no_proxy ?? '')) return undefined;
  const url = given.includes('://') ? given : `http://${given}`;
  if (!/^https?:/.test(url) || !URL.canParse(url)) {
    throw new RunbookError('The proxy must be an http:// or https:// URL', {
      hint: "SOCKS proxies are not supported. Check the proxy option, the kubeconfig's proxy-url and HTTPS_PROXY.",
    });
  }
  const proxyLogin = params.proxy_headers?.proxy_basic_auth ?? env.K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH;
  const login = params.proxy_headers?.basic_auth ?? env.K8S_AUTH_PROXY_HEADERS_BASIC_AUTH;
  const userAgent = params.proxy_headers?.user_agent ?? env.K8S_AUTH_PROXY_HEADERS_USER_AGENT;
  return {
    url,
    headers: {
      ...(proxyLogin && { 'proxy-authorization': basicAuthorization(proxyLogin) }),
      ...(login && { authorization: basicAuthorization(login) }),
      ...(userAgent && { 'user-agent': userAgent }),
    },
  };
}
