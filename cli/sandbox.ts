import type { Command } from 'commander';
import { quote } from 'shlex';
import { RunbookError } from '../module_utils/errors.ts';
import { controlPlanePrograms, DEFAULT_NAME, helmFolder, namesAnotherCluster } from '../sandbox/index.ts';
import { bringDown, bringUp, findSandbox } from '../sandbox/kept.ts';
import type { Setup } from '../sandbox/setup.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { watchInterrupts } from './interrupts.ts';
import { print, printError } from './output.ts';

function commandFor(verb: string, name: string): string {
  return `runbook sandbox ${verb}${name === DEFAULT_NAME ? '' : ` ${name}`}`;
}

async function up(name: string, setup: Setup): Promise<void> {
  await controlPlanePrograms(setup);
  await helmFolder(setup);
  const { server, kubeconfig, started } = await bringUp(name, setup);
  print(`The sandbox is ${started ? 'up' : 'already up'} at ${server}. Its pods are simulated: no container runs.`);
  print(`  Kubeconfig: ${kubeconfig}`);
  print(`  Use it:     eval "$(${commandFor('env', name)})"`);
  print(`  Remove it:  ${commandFor('down', name)}`);
}

async function env(name: string, setup: Setup): Promise<void> {
  const sandbox = await findSandbox(name, setup);
  if (!sandbox) {
    throw new RunbookError(`No sandbox named '${name}' is up`, { hint: `Start it with: ${commandFor('up', name)}` });
  }
  const helm = await helmFolder(setup);
  const overriding = Object.keys(setup.env).filter(namesAnotherCluster);
  if (overriding.length > 0) print(`unset ${overriding.map(quote).join(' ')}`);
  print(`export KUBECONFIG=${quote(sandbox.kubeconfig)}`);
  if (helm) print(`export PATH="$PATH":${quote(helm)}`);
}

async function down(name: string, setup: Setup): Promise<void> {
  print((await bringDown(name, setup)) ? 'The sandbox and its data are removed.' : `No sandbox named '${name}' is up.`);
}

const verbs = [
  { verb: 'up', run: up, description: 'Start a sandbox that stays up between runs' },
  { verb: 'env', run: env, description: 'Print the shell commands that point runbook, kubectl and helm at a sandbox' },
  { verb: 'down', run: down, description: 'Stop a sandbox and remove its data' },
];

export function define(command: Command, exit: (code: number) => void): void {
  for (const { verb, run, description } of verbs) {
    command
      .command(verb)
      .description(description)
      .argument('[name]', 'names the sandbox and its kubeconfig context', DEFAULT_NAME)
      .action(async (name: string) => {
        const interrupts = watchInterrupts();
        try {
          await run(name, { env: process.env, signal: interrupts.signal, progress: printError });
        } catch (error) {
          if (!interrupts.signal.aborted) throw error;
          exit(EXIT.interrupted);
        } finally {
          interrupts.stop();
        }
      });
  }
}
