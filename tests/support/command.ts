import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../../module_utils/package-root.ts';
import { tempFolder } from './folders.ts';
import { refuseInUnitTests } from './suite.ts';

export interface CommandOptions {
  cwd?: string;
  /** Added to PATH and an empty HOME. Nothing else of the caller's environment is passed on. */
  env?: Record<string, string | undefined>;
  input?: string;
}

export interface CommandResult {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A test uses this machine's Ansible or ssh only if it asks to, so a made-up host name is never looked up. */
export const ISOLATED = { RUNBOOK_PYTHON: 'none', ANSIBLE_SSH_EXECUTABLE: 'false' };

let built = process.env.RUNBOOK_TEST_BUILT === '1';

/** The path of the command, built from the source as it is now. */
export function builtCommand(): string {
  refuseInUnitTests('the built command');
  if (!built) execFileSync(process.execPath, [join(packageRoot, 'scripts/build.mjs')], { stdio: 'inherit' });
  built = true;
  return join(packageRoot, 'bin/runbook.cjs');
}

/** Starts the built command, for tests that signal it or read it as it runs. */
export function startRunbook(args: string[], { cwd, env, input }: CommandOptions = {}) {
  const home = tempFolder();
  const child = spawn(process.execPath, [builtCommand(), ...args], {
    cwd: cwd ?? home,
    env: { PATH: process.env.PATH, HOME: home, ...ISOLATED, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise<CommandResult>((resolve) => {
    child.on('close', (code, signal) => resolve({ code, signal, ...output }));
  });
  return { child, output, done };
}

export function runbook(args: string[], options: CommandOptions = {}): Promise<CommandResult> {
  return startRunbook(args, options).done;
}
