import { RunbookError } from '../errors.ts';
import type { HttpContext } from './types.ts';

function variable(env: HttpContext['env'], name: string): string | undefined {
  return env[name] ?? env[name.toUpperCase()];
}

function isExempt(url: URL, noProxy: string): boolean {
  const names = [url.hostname.replace(/^\[|\]$/g, ''), url.host];
  return noProxy
    .toLowerCase()
    .split(',')
    .map((entry) => entry.trim().replace(/^\*?\./, ''))
    .some((entry) => entry === '*' || names.some((name) => name === entry || name.endsWith(`.${entry}`)));
}

/** The proxy that the environment names for this address, if any. */
export function proxyFor(url: URL, env: HttpContext['env']): URL | undefined {
  const name = `${url.protocol.slice(0, -1)}_proxy`;
  const value = variable(env, name);
  if (!value || isExempt(url, variable(env, 'no_proxy') ?? '')) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  if (!URL.canParse(address) || !/^https?:/i.test(address)) {
    throw new RunbookError(`${name} is not the address of an HTTP proxy`, { hint: 'Write it as http://HOST:PORT.' });
  }
  return new URL(address);
}
