/** A kubeconfig's `oidc` provider. */
import { writeFile } from 'node:fs/promises';
import { OpenIDConnectAuth } from '@kubernetes/client-node/dist/oidc_auth.js';
import { errorMessage, RunbookError } from '../../errors.ts';
import { readText } from '../../files.ts';
import { fetchText } from '../../http/client.ts';
import type { RunContext } from '../../module.ts';
import { parsePythonJson } from '../../python/json.ts';
import type { Dict } from '../../values.ts';
import { dictAt, dictsAt, textAt } from '../objects.ts';
import { type KubeconfigEntry, readPem } from './kubeconfig.ts';
import type { Identity, Login } from './settings.ts';

/** The provider's settings with the newest tokens, as a refresh token may be good only once. */
const refreshed = new WeakMap<Login, Dict>();

/** The library's own refresh cannot reach any issuer, and would leave out the client's secret. */
async function refresh(config: Dict, user: KubeconfigEntry, context: RunContext): Promise<object> {
  const setting = (name: string): string => textAt(config, name) ?? '';
  const ca = readPem({ ...user, fields: config }, 'idp-certificate-authority');
  const issuer = `${setting('idp-issuer-url').replace(/\/$/, '')}/.well-known/openid-configuration`;
  const url = textAt(parsePythonJson(await fetchText({ url: issuer, ca }, context)), 'token_endpoint') ?? '';
  const form = new URLSearchParams({
    grant_type: 'refresh_token',
    refresh_token: setting('refresh-token'),
    client_id: setting('client-id'),
    ...(setting('client-secret') && { client_secret: setting('client-secret') }),
  });
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const reply = parsePythonJson(await fetchText({ url, ca, method: 'POST', headers, body: form.toString() }, context));
  if (!textAt(reply, 'id_token')) throw new RunbookError('the issuer gave no id_token');
  return {
    id_token: textAt(reply, 'id_token'),
    refresh_token: textAt(reply, 'refresh_token') ?? setting('refresh-token'),
  };
}

async function saveTokens(file: string, userName: string, config: Dict): Promise<void> {
  const { parseDocument } = await import('yaml');
  const document = parseDocument(readText(file));
  const index = dictsAt(document.toJS() as Dict, 'users').findIndex((user) => user.name === userName);
  for (const token of ['id-token', 'refresh-token']) {
    document.setIn(['users', index, 'user', 'auth-provider', 'config', token], config[token]);
  }
  await writeFile(file, String(document));
}

export async function askProvider(login: Login, context: RunContext): Promise<Identity> {
  const { user, persist } = login;
  const config = refreshed.get(login) ?? { ...dictAt(user.fields, 'auth-provider', 'config') };
  refreshed.set(login, config);
  const before = config['id-token'];
  const request: { headers: Record<string, string> } = { headers: {} };
  try {
    // This refreshes a token that has expired, and stores the new ones in `config`.
    const client = { refresh: () => refresh(config, user, context) };
    const account = { name: user.name, authProvider: { name: 'oidc', config } };
    await new OpenIDConnectAuth().applyAuthentication(account, request, client as never);
  } catch (cause) {
    throw new RunbookError(`Could not refresh the OIDC token: ${errorMessage(cause)}`, { hint: 'Log in again.' });
  }
  if (persist && user.file && config['id-token'] !== before) await saveTokens(user.file, user.name, config);
  return { authorization: request.headers.Authorization };
}
