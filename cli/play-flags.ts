import { type Command, InvalidArgumentError, Option } from 'commander';
import { RunbookError } from '../module_utils/errors.ts';
import { addDisplayFlags, type DisplayFlags } from './display.ts';
import type { PlaySettings } from '../engine/options.ts';

/** What commander makes of the flags below. */
export interface PlayFlags extends DisplayFlags {
  readonly inventory?: string[];
  readonly limit?: string;
  readonly extraVars?: string[];
  readonly tags?: string[];
  readonly skipTags?: string[];
  readonly startAtTask?: string;
  readonly forks?: number;
  readonly forceHandlers?: boolean;
  readonly connection?: string;
  readonly become?: boolean;
  readonly vaultId?: string[];
  readonly vaultPasswordFile?: string[];
  readonly askVaultPass?: boolean;
  readonly sandbox?: boolean;
  readonly check?: boolean;
  readonly diff?: boolean;
}

const NO_SSH = 'runbook runs every task on this machine, and opens no SSH connection.';
const NO_BECOME = 'runbook does not change user; run it as the user that the tasks need.';

/** Flags of ansible-playbook that runbook cannot honour, with the reason. */
const REFUSED: readonly (readonly [flags: string, reason: string])[] = [
  ['-u, --user <name>', NO_SSH],
  ['-k, --ask-pass', NO_SSH],
  ['-T, --timeout <seconds>', NO_SSH],
  ['--private-key <file>', NO_SSH],
  ['--key-file <file>', NO_SSH],
  ['--connection-password-file <file>', NO_SSH],
  ['--conn-pass-file <file>', NO_SSH],
  ['--ssh-common-args <args>', NO_SSH],
  ['--ssh-extra-args <args>', NO_SSH],
  ['--scp-extra-args <args>', NO_SSH],
  ['--sftp-extra-args <args>', NO_SSH],
  ['-K, --ask-become-pass', NO_BECOME],
  ['--become-user <name>', NO_BECOME],
  ['--become-method <method>', NO_BECOME],
  ['--become-password-file <file>', NO_BECOME],
  ['--become-pass-file <file>', NO_BECOME],
  [
    '-M, --module-path <folder>',
    'Python modules cannot run; TypeScript ones are found in modules/ beside the playbook.',
  ],
  ['--step', 'Preview with --check, or choose tasks with --tags or --start-at-task.'],
  ['--flush-cache', 'runbook keeps no facts between runs, so the flag can be left out.'],
];

/** Other spellings that ansible-playbook accepts. */
const ALIASES: Readonly<Record<string, string>> = {
  '--inventory-file <source>': 'inventory',
  '--vault-pass-file <file>': 'vault-password-file',
  '--ask-vault-password': 'ask-vault-pass',
};

const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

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
    .argument('<playbook...>', 'played in order')
    .option('-e, --extra-vars <vars>', 'variables as key=value, YAML, JSON or @file', collect)
    .option('-i, --inventory <source>', 'a file, a folder, or host names with commas', collect)
    .option('-l, --limit <pattern>', 'only these hosts')
    .option('-t, --tags <tags>', 'only tasks with these tags', collectTags)
    .option('--skip-tags <tags>', 'no tasks with these tags', collectTags)
    .option('--start-at-task <name>', 'skip everything before this task')
    .option('-f, --forks <count>', 'how many hosts or tasks run side by side', positiveInteger)
    .option('--force-handlers', 'run handlers even after a failure')
    .option('-c, --connection <type>', "'local' runs every host on this machine")
    .option('--sandbox', 'run against a throwaway cluster')
    .addOption(new Option('-b, --become').hideHelp())
    .optionsGroup('Vault:')
    .option('--vault-password-file <file>', 'a file, or a program, that gives the password', collect)
    .option('--vault-id <id>', 'LABEL@FILE or LABEL@prompt', collect)
    .option('-J, --ask-vault-pass', 'ask for the password');
  for (const [flags] of REFUSED) command.addOption(new Option(flags).hideHelp());
  for (const [flags, meant] of Object.entries(ALIASES)) {
    const alias = new Option(flags).hideHelp();
    // Passing on commander's own event keeps repeated flags in order.
    const events = command as unknown as NodeJS.EventEmitter;
    command.addOption(alias).on(`option:${alias.name()}`, (value) => events.emit(`option:${meant}`, value));
  }
  return addDisplayFlags(command);
}

/** Throws for a flag that runbook cannot honour. */
export function playSettings(playbooks: readonly string[], flags: PlayFlags): PlaySettings {
  for (const [written, hint] of REFUSED) {
    const option = new Option(written);
    if (option.attributeName() in flags) {
      throw new RunbookError(`${[option.short, option.long].filter(Boolean).join('/')} is not supported`, { hint });
    }
  }
  const { connection, become, verbose, vaultId, vaultPasswordFile } = flags;
  if (connection !== undefined && connection !== 'local' && connection !== 'ansible.builtin.local') {
    throw new RunbookError(`--connection ${connection} is not supported`, { hint: NO_SSH });
  }
  if (become && process.getuid?.() !== 0) {
    throw new RunbookError('-b/--become is supported only for root, where it changes nothing', { hint: NO_BECOME });
  }
  return {
    ...flags,
    playbooks,
    connection: connection === undefined ? undefined : 'local',
    verbosity: verbose,
    vaultIds: vaultId,
    vaultPasswordFiles: vaultPasswordFile,
  };
}
