/** Joins a project to the user's installed Ansible. Nothing starts until a name needs it. */
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { diagnosticAt } from '../events/diagnostics.ts';
import type { NoteKind } from '../executors/python/channel.ts';
import { Worker } from '../executors/python/worker.ts';
import { type InventoryData, withoutAnsible } from '../loader/ansible.ts';
import type { Config } from '../loader/config.ts';
import { dynamicSource } from '../loader/inventory/index.ts';
import { projectSetting } from '../loader/project-file.ts';
import type { LoadOptions } from '../loader/site.ts';
import type { Vault, VaultPassword } from '../loader/vault.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { type Environment, expandPath } from '../module_utils/files.ts';
import type { Session } from './session.ts';

export interface AnsibleRequest {
  readonly playbooks: readonly string[];
  readonly modulePath?: readonly string[] | undefined;
  readonly pythonModules?: readonly string[] | undefined;
}

export type AnsibleOptions = Pick<LoadOptions, 'modulePath' | 'pythonModules'> & { readonly ansible: Worker };

/** The caller closes `ansible`. */
export function ansibleFor(
  request: AnsibleRequest,
  { cwd, env }: { readonly cwd: string; readonly env: Environment },
  config: Config,
  passwords: readonly VaultPassword[] = [],
): AnsibleOptions {
  const playbookFolders = request.playbooks.map((file) => dirname(resolve(cwd, file)));
  const given = (request.modulePath ?? [])
    .flatMap((list) => list.split(':'))
    .map((path) => resolve(cwd, expandPath(path, env)));
  const places = { folder: playbookFolders[0] ?? cwd, cwd, env };
  return {
    ansible: new Worker({ cwd, env, playbookFolders, modulePath: given, passwords }),
    modulePath: [...given, ...config.modulePath],
    pythonModules: projectSetting('python_modules', request.pythonModules?.join(',') || undefined, places),
  };
}

/** Has Ansible read the inventory, if any of its sources is a script or a plugin. */
export async function readDynamicInventory(
  sources: readonly string[],
  worker: Worker,
  session: Session,
  vault: Vault,
): Promise<InventoryData | undefined> {
  const { cwd, signal, secret, emit } = session;
  const file = dynamicSource(sources, cwd, vault);
  if (file === undefined) return undefined;
  if (!worker.isInstalled) {
    const { message, hint } = withoutAnsible(`The inventory ${file}`);
    throw new RunbookError(message, { hint });
  }
  const note = (kind: NoteKind, text: string): void => {
    if (kind === 'secret') return secret(text);
    // The lines after the first repeat it, and may quote the file.
    const [summary = ''] = text
      .trim()
      .replace(/^\[WARNING\]: */, '')
      .split('\n');
    emit({ type: 'diagnostic', diagnostic: diagnosticAt('warning', summary) });
  };
  const located = sources.map((source) => (existsSync(resolve(cwd, source)) ? resolve(cwd, source) : source));
  return worker.readInventory(located, cwd, { signal, note });
}
