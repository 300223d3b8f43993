import { resolve } from 'node:path';
import { describeFailure, fileAt } from '../../module_utils/builtin/web.ts';
import { readText } from '../../module_utils/files.ts';
import { displayUrl, fetchText, HttpError } from '../../module_utils/http/client.ts';
import type { HttpRequest } from '../../module_utils/http/types.ts';
import { convert } from '../../module_utils/spec/convert.ts';
import { type Dict, dictEntries, dictGet, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { asMapping, asText, toText } from '../python/protocols.ts';
import { toValue } from '../runtime/finalize.ts';
import { mapInOrder } from '../waiting.ts';
import { type BuiltinContext, readOptions } from './options.ts';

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

const DEFAULTS = {
  split_lines: true,
  validate_certs: true,
  use_proxy: true,
  use_netrc: true,
  use_gssapi: false,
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
};

/** The options that `ansible_lookup_url_NAME` sets, as a variable or, in capitals, in the environment. */
const SETTING_NAMES = {
  ca_path: 'ca_path',
  ciphers: 'ciphers',
  follow_redirects: 'follow_redirects',
  force: 'force',
  force_basic_auth: 'force_basic_auth',
  http_agent: 'agent',
  timeout: 'timeout',
  unix_socket: 'unix_socket',
  unredirected_headers: 'unredir_headers',
  use_gssapi: 'use_gssapi',
  use_netrc: 'use_netrc',
};

async function readSettings({ scope, env }: BuiltinContext): Promise<Dict> {
  const settings: Dict = {};
  const variables = new Set(scope.variables.names());
  for (const [option, suffix] of Object.entries(SETTING_NAMES)) {
    const name = `ansible_lookup_url_${suffix}`;
    const value = variables.has(name) ? toValue(await scope.read(name)) : env[name.toUpperCase()];
    if (value !== undefined) settings[option] = value;
  }
  return settings;
}

async function read(request: HttpRequest, context: BuiltinContext): Promise<string> {
  try {
    const file = fileAt(request.url);
    return file === undefined ? await fetchText(request, context) : readText(file);
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    const shown = displayUrl(request.url);
    if (error.reason.startsWith('HTTP Error')) return fail(`Received HTTP error for ${shown} : ${error.reason}`);
    return fail(
      `Failed lookup url for ${shown} : ${describeFailure(error).replace('Request failed: ', '')}`,
      error.hint,
    );
  }
}

/** Ansible splits the bytes, so a form feed or a Unicode separator does not end a line. */
function linesOf(body: string): string[] {
  const lines = body.split(/\r\n?|\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

const listOf = (value: Value): string[] => convert('list', value).map(asText);

export default async function url(terms: Value[], given: Dict, context: BuiltinContext): Promise<Value[]> {
  const options = readOptions({ ...(await readSettings(context)), ...given }, DEFAULTS, context);
  if (options.use_gssapi) fail('runbook does not support the option use_gssapi');
  const headers = dictEntries(asMapping(options.headers ?? {})).map((header) => header.map(toText) as [string, string]);
  const request = {
    headers: {
      'User-Agent': options.http_agent,
      ...(options.force ? { 'Cache-Control': 'no-cache' } : {}),
      ...Object.fromEntries(headers),
    },
    unredirectedHeaders: listOf(options.unredirected_headers ?? []),
    ciphers: options.ciphers ? listOf(options.ciphers) : undefined,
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
  const bodies = await mapInOrder(terms, (term) => read({ ...request, url: asText(term) }, context));
  return options.split_lines ? bodies.flatMap(linesOf) : bodies;
}
