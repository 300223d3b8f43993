/** The lookups that run a command or ask a server. */
import { resolve } from 'node:path';
import { runProcess } from '../../module_utils/process.ts';
import { dictEntries, dictGet, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { asMapping, asText, iterate, toText } from '../python/protocols.ts';
import { splitLines, strip } from '../python/strings.ts';
import { mapInOrder } from '../waiting.ts';
import { type BuiltinContext, type BuiltinLookup, readOptions } from './options.ts';

async function outputsOf(commands: readonly Value[], context: BuiltinContext): Promise<string[]> {
  const outputs: string[] = [];
  for (const command of commands.map(toText)) {
    const { env, signal, searchPath } = context;
    const { code, stdout, stderr } = await runProcess('/bin/sh', ['-c', command], {
      env,
      signal,
      cwd: searchPath.at(-1) ?? context.cwd,
    });
    if (code !== 0)
      fail(`lookup_plugin.pipe(${command}) returned ${code}`, stderr.trim().split('\n').at(-1) || undefined);
    outputs.push(stdout);
  }
  return outputs;
}

export const pipe: BuiltinLookup = async (terms, given, context) => {
  readOptions(given, {}, context);
  return (await outputsOf(terms, context)).map((output) => strip(output, null, 'right'));
};

export const lines: BuiltinLookup = async (terms, given, context) => {
  readOptions(given, {}, context);
  return (await outputsOf(terms, context)).flatMap((output) => splitLines(output));
};

const REDIRECTS = {
  all: 'all',
  yes: 'all',
  True: 'all',
  safe: 'safe',
  urllib2: 'urllib2',
  none: 'none',
  no: 'none',
  False: 'none',
} as const;

export const url: BuiltinLookup = async (terms, given, context) => {
  const options = readOptions(
    given,
    {
      split_lines: true,
      validate_certs: true,
      use_proxy: true,
      use_netrc: true,
      username: '',
      password: '',
      force_basic_auth: false,
      force: false,
      headers: undefined,
      unredirected_headers: undefined,
      ciphers: undefined,
      timeout: '10',
      http_agent: 'ansible-httpget',
      follow_redirects: 'urllib2',
      unix_socket: '',
      ca_path: '',
    },
    context,
  );
  const headers = dictEntries(asMapping(options.headers ?? {})).map((header) => header.map(toText) as [string, string]);
  const request = {
    headers: {
      'User-Agent': options.http_agent,
      ...(options.force ? { 'Cache-Control': 'no-cache' } : {}),
      ...Object.fromEntries(headers),
    },
    unredirectedHeaders: iterate(options.unredirected_headers ?? []).map(asText),
    ciphers: options.ciphers ? [options.ciphers].flat().map(asText) : undefined,
    timeoutSeconds: Number(options.timeout) || fail('timeout must be a number of seconds'),
    validateCerts: options.validate_certs,
    useProxy: options.use_proxy,
    useNetrc: options.use_netrc,
    username: options.username || undefined,
    password: options.password || undefined,
    forceBasicAuth: options.force_basic_auth,
    followRedirects:
      dictGet(REDIRECTS, options.follow_redirects) ?? fail('follow_redirects must be all, safe, urllib2 or none'),
    unixSocket: options.unix_socket || undefined,
    caPath: options.ca_path ? resolve(context.cwd, options.ca_path) : undefined,
  };
  const { fetchText } = await import('../../module_utils/http/client.ts');
  const bodies = await mapInOrder(terms, (term) => fetchText({ ...request, url: asText(term) }, context));
  return options.split_lines ? bodies.flatMap((body) => splitLines(body)) : bodies;
};
