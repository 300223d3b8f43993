/** Credentials that expire: those of a plugin, a token file or the OIDC provider. */
import { resolve } from 'node:path';
import { RunbookError } from '../../errors.ts';
import { readText } from '../../files.ts';
import type { RunContext } from '../../module.ts';
import { textAt } from '../objects.ts';
import type { Identity, Login, Settings } from './settings.ts';

export interface Lease {
  readonly identity: Identity;
  /** Milliseconds since the epoch. */
  readonly expires: number;
  /** What must not be shown. */
  readonly secrets: readonly string[];
}

/** A token file is rotated in place, and a provider tracks its own expiry; both are asked again this often. */
const RECHECK_MS = 60_000;

export async function logIn(login: Login, settings: Settings, context: RunContext): Promise<Lease> {
  const { fields, folder } = login.user;
  if (fields.exec) return (await import('./exec-plugin.ts')).runPlugin(login, settings, context);
  const [tokenFile, provider] = [textAt(fields, 'tokenFile'), textAt(fields, 'auth-provider', 'name')];
  if (!tokenFile && provider !== 'oidc') {
    throw new RunbookError(`The kubeconfig's auth-provider '${provider}' is not supported`, {
      hint: "kubectl has dropped it too. Use your cloud's exec credential plugin.",
    });
  }
  const identity = tokenFile
    ? { authorization: `Bearer ${readText(resolve(folder, tokenFile)).trim()}` }
    : await (await import('./oidc.ts')).askProvider(login, context);
  return {
    identity,
    expires: context.clock.now() + RECHECK_MS,
    secrets: identity.authorization?.split(' ').slice(1) ?? [],
  };
}
