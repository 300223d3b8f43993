import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import type { HttpContext, HttpRequest } from './types.ts';

export interface Credentials {
  readonly username: string;
  readonly password: string;
  /** Sent without waiting for a challenge. */
  readonly preemptive: boolean;
}

export function basicAuthorization({ username, password }: Omit<Credentials, 'preemptive'>): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

export function credentialsInUrl(url: URL): Omit<Credentials, 'preemptive'> | undefined {
  return url.username || url.password
    ? { username: unescape(url.username), password: unescape(url.password) }
    : undefined;
}

function fromNetrc(hostname: string, env: HttpContext['env']): Credentials | undefined {
  const path = env.NETRC ?? (env.HOME && join(env.HOME, '.netrc'));
  if (!path || !existsSync(path)) return undefined;
  const words =
    readFileSync(path, 'utf8')
      .replace(/^\s*#.*$/gm, '')
      .match(/"[^"]*"|\S+/g) ?? [];
  const machines = new Map<string | undefined, Map<string, string>>();
  let fields = new Map<string, string>();
  const next = (): string => (words.shift() ?? '').replace(/^"(.*)"$/, '$1');
  while (words.length > 0) {
    const word = next();
    if (word === 'machine' || word === 'default') {
      fields = new Map();
      machines.set(word === 'machine' ? next() : undefined, fields);
    } else {
      fields.set(word, next());
    }
  }
  const entry = machines.get(hostname) ?? machines.get(undefined);
  const [username, password] = [entry?.get('login'), entry?.get('password')];
  return username && password ? { username, password, preemptive: true } : undefined;
}

/** From the options, else the address, else `.netrc`. */
export function findCredentials(request: HttpRequest, url: URL, context: HttpContext): Credentials | undefined {
  const given = request.username
    ? { username: request.username, password: request.password ?? '' }
    : credentialsInUrl(url);
  const hasHeader = Object.keys(request.headers ?? {}).some((name) => name.toLowerCase() === 'authorization');
  const found = given
    ? { ...given, preemptive: request.forceBasicAuth ?? false }
    : request.useNetrc && !hasHeader
      ? fromNetrc(url.hostname, context.env)
      : undefined;
  if (found?.password) {
    context.secret(found.password);
    context.secret(basicAuthorization(found).slice('Basic '.length));
  }
  return found;
}

const digestAlgorithms: Readonly<Record<string, string>> = { MD5: 'md5', SHA: 'sha1', 'SHA-256': 'sha256' };

function digestAuthorization(challenge: string, user: Credentials, method: string, url: URL): string | undefined {
  const fields = new Map(
    [...challenge.matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]*))/g)].map(([, name, quoted, bare]) => [name, quoted ?? bare]),
  );
  const algorithm = fields.get('algorithm')?.toUpperCase() ?? 'MD5';
  const hashName = digestAlgorithms[algorithm];
  if (!hashName) return undefined;
  const hash = (...parts: (string | undefined)[]): string => createHash(hashName).update(parts.join(':')).digest('hex');
  const [realm, nonce, opaque] = [fields.get('realm'), fields.get('nonce'), fields.get('opaque')];
  const uri = url.pathname + url.search;
  const cnonce = fields.has('qop') ? randomBytes(8).toString('hex') : undefined;
  const counted = cnonce ? ['00000001', cnonce, 'auth'] : [];
  const response = hash(hash(user.username, realm, user.password), nonce, ...counted, hash(method, uri));
  const quoted = Object.entries({ username: user.username, realm, nonce, uri, response, opaque, cnonce })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return `Digest ${[...quoted, `algorithm=${algorithm}`, ...(cnonce ? ['qop=auth', 'nc=00000001'] : [])].join(', ')}`;
}

/** The Authorization header that answers a WWW-Authenticate header, or `undefined` for a scheme that is not ours. */
export function answerChallenge(challenge: string, user: Credentials, method: string, url: URL): string | undefined {
  if (/(^|,)\s*basic\b/i.test(challenge)) return basicAuthorization(user);
  return /(^|,)\s*digest\b/i.test(challenge) ? digestAuthorization(challenge, user, method, url) : undefined;
}
