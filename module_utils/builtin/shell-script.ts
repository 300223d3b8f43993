/** What `raw` and `script` share: they need a shell where they run, and nothing else. */
import { ModuleError } from '../errors.ts';
import { waitBeforeCommand } from '../k8s/read-after-write/commands.ts';
import type { ModuleContext, ModuleResult } from '../module.ts';
import { type ProcessResult, runProcess } from '../process.ts';
import type { RemoteHost } from '../remote.ts';
import { outputKeys } from './programs.ts';

export type Shell = Pick<RemoteHost, 'shell'>;

export function localShell(context: ModuleContext): Shell {
  const { env, cwd, signal } = context;
  return {
    async shell(script, input) {
      await waitBeforeCommand(context);
      return runProcess('/bin/sh', ['-c', script], { env, cwd, signal, input });
    },
  };
}

export function scriptResult({ code, stdout, stderr }: ProcessResult): ModuleResult {
  const result = { changed: true, rc: code, ...outputKeys(stdout, stderr) };
  if (code !== 0) throw new ModuleError('non-zero return code', { result });
  return result;
}
