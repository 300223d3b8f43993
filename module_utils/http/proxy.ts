import { RunbookError } from '../errors.ts';
import { bypassesProxy } from './no-proxy.ts';
import type { HttpContext } from './types.ts';

function variable(env: HttpContext['env'], name: string): string | undefined {
  return env[name] ?? env[name.toUpperCase()];
}

/** The proxy that the environment names for this address, if any. */
export function proxyFor(url: URL, env: HttpContext['env']): URL | undefined {
  const name = `${url.protocol.slice(0, -1)}_proxy`;
  const value = variable(env, name);
  // Ansible's uri and get_url do not read an entry such as 10.0.0.0/8 as a network.
  if (!value || bypassesProxy(url, variable(env, 'no_proxy') ?? '', { networks: false })) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  if (!URL.canParse(address) || !/^https?:/i.test(address)) {
    throw new RunbookError(`${name} is not the address of an HTTP proxy`, { hint: 'Write it as http://HOST:PORT.' });
  }
  return new URL(address);
}
