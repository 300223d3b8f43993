/** Finds the user's Ansible without starting it. */
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { RunbookError } from '../../module_utils/errors.ts';
import { type Environment, homeFolder, isFolder } from '../../module_utils/files.ts';
import { findProgram, runProcess } from '../../module_utils/process.ts';

export interface Installation {
  /** Absent when `ansible-playbook` is a wrapper that must be asked. */
  readonly python: string | undefined;
  readonly command: string | undefined;
}

function locate(program: string, env: Environment): string | undefined {
  return program.includes('/') ? program : findProgram(program, env);
}

/** pip writes the interpreter on the first line or, if its path is long, into a line of shell below it. */
function interpreterOf(script: string, env: Environment): string | undefined {
  const start = readFileSync(script).toString('utf8', 0, 1000);
  const [, named] =
    /^#! *(?:\/usr\/bin\/env +)?(\S*python[\d.]*)\s/.exec(start) ??
    /^'''exec' ["']?(.*?python[\d.]*)["']? /m.exec(start) ??
    [];
  return named && locate(named, env);
}

export function findInstallation(env: Environment): Installation | undefined {
  const chosen = env.RUNBOOK_PYTHON;
  if (chosen === 'none') return undefined;
  if (chosen) return { python: locate(chosen, env) ?? chosen, command: undefined };
  const command = findProgram('ansible-playbook', env);
  return command === undefined ? undefined : { python: interpreterOf(command, env), command };
}

export async function pythonOf({ python, command = '' }: Installation, env: Environment): Promise<string> {
  const found =
    python ?? /^ *python version.*\((\/.*)\)$/m.exec((await runProcess(command, ['--version'], { env })).stdout)?.[1];
  if (found) return found;
  throw new RunbookError(`Could not tell which Python ${command} uses`, { hint: 'Name it in RUNBOOK_PYTHON.' });
}

/** Where pip, conda and Linux distributions put libraries, and with them the collections of the `ansible` package. */
export function libraryFolders({ python, command }: Installation, env: Environment): string[] {
  const programs = [python, command && realpathSync(command)].filter((program) => program !== undefined);
  const prefixes = [join(homeFolder(env), '.local'), ...programs.map((program) => dirname(dirname(program)))];
  return [...new Set(prefixes)]
    .map((prefix) => join(prefix, 'lib'))
    .filter(isFolder)
    .flatMap((lib) =>
      readdirSync(lib)
        .filter((name) => name.startsWith('python3'))
        .map((name) => join(lib, name)),
    )
    .flatMap((folder) => [join(folder, 'site-packages'), join(folder, 'dist-packages')])
    .filter((folder) => isFolder(join(folder, 'ansible_collections')));
}
