import { resolve } from 'node:path';
import type { Config } from '../loader/config.ts';
import { parseVaultId, readVaultPassword, type VaultPassword } from '../loader/vault.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { expandPath } from '../module_utils/files.ts';
import type { PlaySettings } from './options.ts';
import type { Session } from './session.ts';

export async function vaultPasswords(
  session: Session,
  settings: PlaySettings,
  config: Config,
): Promise<VaultPassword[]> {
  const files = [
    ...(settings.vaultPasswordFiles ?? []),
    ...(config.vaultPasswordFile ? [config.vaultPasswordFile] : []),
  ];
  const sources = [
    ...[...config.vaultIds, ...(settings.vaultIds ?? [])].map(parseVaultId),
    ...files.map((source) => ({ id: 'default', source })),
    ...(settings.askVaultPass || config.askVaultPass ? [{ id: 'default', source: 'prompt' }] : []),
  ];
  const passwords: VaultPassword[] = [];
  for (const { id, source } of sources) {
    const path = resolve(session.cwd, expandPath(source, session.env));
    passwords.push(
      source === 'prompt' ? await askVaultPassword(session, id) : await readVaultPassword(path, id, session.env),
    );
  }
  return passwords;
}

async function askVaultPassword(session: Session, id: string): Promise<VaultPassword> {
  const password = (
    await session.askPassword?.(id === 'default' ? 'Vault password: ' : `Vault password (${id}): `)
  )?.trim();
  if (password) return { id, password };
  throw new RunbookError('No vault password was entered', { hint: 'With nobody to ask, use --vault-password-file.' });
}
