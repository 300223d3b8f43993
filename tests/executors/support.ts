import { cpSync, readdirSync } from 'node:fs';
import { normalise } from '../ansible/normalise.ts';
import type { Run, RunOptions, runAnsible } from '../ansible/run.ts';
import { tempFolder } from '../support/folders.ts';

/** A copy of these fixtures, since Python writes bytecode beside what it imports. */
export function fixtures(): string {
  const folder = tempFolder();
  cpSync(import.meta.dirname, folder, { recursive: true });
  return folder;
}

/** Plays with a new `scratch` folder, whose name is then taken out of the results. */
export async function playIn(
  run: typeof runAnsible,
  playbook: string,
  options: RunOptions,
): Promise<Run & { scratch: string }> {
  const scratch = tempFolder();
  const result = await run(playbook, { ...options, args: ['-e', `scratch=${scratch}`, ...(options.args ?? [])] });
  return { ...result, scratch, records: normalise(result.records, { scratch, name: scratch.split('/').at(-1)! }) };
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const entriesOf = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' });
