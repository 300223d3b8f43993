import { Command, CommanderError } from 'commander';
import { errorCode, RunbookError } from '../module_utils/errors.ts';
import { toDiagnostic } from '../events/diagnostics.ts';
import { runbookVersion } from '../events/emitter.ts';
import { diagnosticLines } from '../views/diagnostic.ts';
import { createStyle } from '../views/style.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { flush, outputLost, printError, useColour, write } from './output.ts';

/** Each lives in cli/NAME.ts, which is loaded only when it is asked for. */
const COMMANDS: Readonly<Record<string, string>> = {
  play: 'Run playbooks',
  plan: 'Show what playbooks would create, change and delete',
  status: 'Show each recorded object and release, and whether it is ready',
  delete: 'Remove everything that a state records as created',
  state: 'List, forget, adopt or unlock what a state records',
  operator: 'Run an Ansible operator: play a role for each custom resource',
  sandbox: 'Start, use or stop a throwaway cluster',
  lint: 'Check playbooks, roles or a whole project without a cluster',
  sanity: "Check modules' specs against their docs",
  doc: 'List and explain modules, filters, tests and lookups',
  schema: 'Write a JSON Schema for playbooks, for editors',
  new: 'Start a module of your own',
  completion: 'Print a completion script for bash, zsh or fish',
};

/** What users of Terraform and kubectl type first. */
const MEANT: ReadonlyMap<string, string> = new Map([
  ['apply', 'To run a playbook: runbook play PLAYBOOK'],
  ['destroy', 'To remove what a state records: runbook delete'],
]);

/** Under `--json` these promise a whole stream of events, even for a wrong flag. */
const STREAMING = ['play', 'plan', 'status', 'delete', 'state'];

interface CommandFile {
  define(command: Command, exit: (code: number) => void): void;
}

export async function main(argv: readonly string[]): Promise<void> {
  hideSdkNotice();
  process.exitCode = await run(argv);
  flush();
  if (process.exitCode === 0 && outputLost.aborted && errorCode(outputLost.reason) !== 'EPIPE') {
    process.exitCode = EXIT.error;
  }
}

/** On Node 20 the AWS SDK announces that its future versions need a newer one, which is no news about this run. */
function hideSdkNotice(): void {
  const printers = process.listeners('warning');
  process.removeAllListeners('warning').on('warning', (warning) => {
    if (!warning.message.startsWith('NodeVersionSupportWarning')) for (const print of printers) print(warning);
  });
}

async function run(argv: readonly string[]): Promise<number> {
  let exitCode = 0;
  const program = new Command('runbook')
    .description('Runs Ansible playbooks for Kubernetes and Helm')
    .version(runbookVersion())
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: (text) => write(process.stdout, text),
      writeErr: (text) => write(process.stderr, text),
    });
  const wanted = argv[0] === 'help' ? argv[1] : argv[0];
  try {
    if (wanted && /\.ya?ml$/.test(wanted)) {
      throw new RunbookError(`'${wanted}' is not a command`, { hint: `To run it: runbook play ${wanted}` });
    }
    if (wanted && MEANT.has(wanted))
      throw new RunbookError(`'${wanted}' is not a command`, { hint: MEANT.get(wanted) });
    for (const [name, description] of Object.entries(COMMANDS)) {
      const command = program.command(name).description(description);
      if (name !== wanted && wanted !== 'completion') continue;
      const file = (await import(`./${name}.ts`)) as CommandFile;
      file.define(command, (code) => {
        exitCode = code;
      });
    }
    await program.parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) {
      if (error.exitCode === 0 || !argv.includes('--json') || !STREAMING.includes(wanted ?? '')) return error.exitCode;
      const usage = new RunbookError(error.message.replace(/^error: /, ''));
      return (await import('./display.ts')).showSession('apply', { json: true }, () => Promise.reject(usage));
    }
    printError(diagnosticLines(toDiagnostic(error), createStyle(useColour(process.stderr)), process.cwd()).join('\n'));
    return error instanceof RunbookError ? EXIT.error : EXIT.bug;
  }
}
