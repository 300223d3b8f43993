/** Puts a run's flags over ansible.cfg, and gets the passwords for connecting and for `become`. */
import { resolve } from 'node:path';
import type { ConnectionFlags, ConnectionSettings } from '../loader/connection-settings.ts';
import { readVaultPassword } from '../loader/vault.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { expandPath } from '../module_utils/files.ts';
import type { Session } from './session.ts';

async function password(
  session: Session,
  file: string | undefined,
  question: string | undefined,
): Promise<string | undefined> {
  const { cwd, env, askPassword } = session;
  let text: string | undefined;
  if (question !== undefined || file === '-') {
    text = await askPassword?.(question ?? 'Password: ');
    if (text === undefined) {
      const hint = 'With nobody to ask, use --connection-password-file or --become-password-file.';
      throw new RunbookError('No password was entered', { hint });
    }
  } else if (file !== undefined) {
    text = (await readVaultPassword(resolve(cwd, expandPath(file, env)), 'default', env)).password;
  }
  if (text) session.secret(text);
  return text || undefined;
}

const FLAGS = [
  'user',
  'privateKey',
  'timeout',
  'sshCommonArgs',
  'sshExtraArgs',
  'scpExtraArgs',
  'sftpExtraArgs',
  'askPass',
  'connectionPasswordFile',
  'become',
  'becomeUser',
  'becomeMethod',
  'askBecomePass',
  'becomePasswordFile',
] as const satisfies (keyof ConnectionFlags)[];

export async function connectionSettings(
  session: Session,
  configured: ConnectionSettings,
  flags: ConnectionFlags,
): Promise<ConnectionSettings> {
  const given = FLAGS.filter((name) => flags[name] !== undefined).map((name) => [name, flags[name]]);
  const settings: ConnectionSettings = { ...configured, ...Object.fromEntries(given) };
  const { askPass, askBecomePass, connectionPasswordFile, becomePasswordFile } = settings;
  const forSsh = await password(session, connectionPasswordFile, askPass ? 'SSH password: ' : undefined);
  const question = askPass ? 'BECOME password[defaults to SSH password]: ' : 'BECOME password: ';
  const forBecome = await password(session, becomePasswordFile, askBecomePass ? question : undefined);
  const fallback = askPass && askBecomePass ? forSsh : settings.becomePassword;
  return { ...settings, password: forSsh, becomePassword: forBecome ?? fallback };
}
