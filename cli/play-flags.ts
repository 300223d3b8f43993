import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ConnectionFlags } from '../loader/connection-settings.ts';
import { addDisplayFlags, type DisplayFlags } from './display.ts';
import type { PlaySettings } from '../engine/options.ts';
import { collect } from './flag-values.ts';

/** What commander makes of the flags below. */
export interface PlayFlags extends DisplayFlags, ConnectionFlags {
  readonly inventory?: string[];
  readonly limit?: string;
  readonly extraVars?: string[];
  readonly tags?: string[];
  readonly skipTags?: string[];
  readonly startAtTask?: string;
  readonly step?: boolean;
  readonly flushCache?: boolean;
  readonly forks?: number;
  readonly forceHandlers?: boolean;
  readonly connection?: string;
  readonly modulePath?: string[];
  readonly pythonModule?: string[];
  readonly readAhead?: boolean;
  readonly vaultId?: string[];
  readonly vaultPasswordFile?: string[];
  readonly askVaultPass?: boolean;
  readonly ansibleVersion?: string;
  readonly sandbox?: boolean;
  readonly check?: boolean;
  readonly diff?: boolean;
}

/** Other spellings that ansible-playbook accepts. */
const ALIASES: Readonly<Record<string, string>> = {
  '--inventory-file <source>': 'inventory',
  '--vault-pass-file <file>': 'vault-password-file',
  '--key-file <file>': 'private-key',
  '--conn-pass-file <file>': 'connection-password-file',
  '--become-pass-file <file>': 'become-password-file',
  '--ask-vault-password': 'ask-vault-pass',
};

function collectTags(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...value.split(',').map((tag) => tag.trim())].filter(Boolean);
}

export function positiveInteger(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(value);
}

/** The arguments and flags of every command that runs playbooks. */
export function addPlayFlags(command: Command): Command {
  command
    .argument('<playbook...>', 'the playbooks to run, in order')
    .option('-e, --extra-vars <vars>', 'variables as key=value, YAML, JSON or @file', collect)
    .option('-i, --inventory <source>', 'a file, a folder, or host names with commas', collect)
    .option('-l, --limit <pattern>', 'run only on the hosts that match')
    .option('-t, --tags <tags>', 'run only the tasks with these tags', collectTags)
    .option('--skip-tags <tags>', 'skip the tasks with these tags', collectTags)
    .option('--start-at-task <name>', 'skip everything before this task')
    .option('--step', 'ask before each task')
    .option('--flush-cache', 'ignore the facts that earlier runs cached')
    .option('-f, --forks <count>', 'how many hosts or tasks run in parallel', positiveInteger)
    .option('--force-handlers', 'run handlers even after a failure')
    .option('-M, --module-path <folders>', 'more folders of Python modules', collect)
    .option('--no-read-ahead', 'have each task read its own objects from the cluster')
    .option('--python-module <name>', "run Ansible's own module in place of the native one", collect)
    .option('--ansible-version <version>', 'follow the rules of this ansible-core, such as 2.18')
    .option('--sandbox', 'run against a throwaway cluster')
    .optionsGroup('Connecting:')
    .option('-c, --connection <type>', 'ssh, local, or another connection plugin')
    .option('-u, --user <name>', 'the user to log in as')
    .option('--private-key <file>', 'the key to log in with')
    .option('-k, --ask-pass', 'ask for the password to log in with')
    .option('--connection-password-file <file>', 'read the login password from a file or a program')
    .option('-T, --timeout <seconds>', 'how long connecting may take (default: 10)', positiveInteger)
    .option('--ssh-common-args <args>', 'options for ssh, scp and sftp')
    .option('--ssh-extra-args <args>', 'options for ssh alone')
    .option('--scp-extra-args <args>', 'options for scp alone')
    .option('--sftp-extra-args <args>', 'options for sftp alone')
    .option('-b, --become', 'run tasks as another user')
    .option('--become-user <name>', 'the user to become (default: root)')
    .option('--become-method <method>', 'sudo, su, or another become plugin (default: sudo)')
    .option('-K, --ask-become-pass', 'ask for the sudo or su password')
    .option('--become-password-file <file>', 'read the sudo or su password from a file or a program')
    .optionsGroup('Vault:')
    .option('--vault-password-file <file>', 'read the vault password from a file or a program', collect)
    .option('--vault-id <id>', 'LABEL@FILE or LABEL@prompt', collect)
    .option('-J, --ask-vault-pass', 'ask for the vault password');
  for (const [flags, meant] of Object.entries(ALIASES)) {
    const alias = new Option(flags).hideHelp();
    // Passing on commander's own event keeps repeated flags in order.
    const events = command as unknown as NodeJS.EventEmitter;
    command.addOption(alias).on(`option:${alias.name()}`, (value) => events.emit(`option:${meant}`, value));
  }
  return addDisplayFlags(command);
}

export function playSettings(playbooks: readonly string[], flags: PlayFlags): PlaySettings {
  const { verbose, vaultId, vaultPasswordFile, pythonModule } = flags;
  return {
    ...flags,
    playbooks,
    pythonModules: pythonModule,
    verbosity: verbose,
    vaultIds: vaultId,
    vaultPasswordFiles: vaultPasswordFile,
  };
}
