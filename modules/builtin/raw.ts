import { join } from 'shlex';
import { localShell, type Shell, scriptResult } from '../../module_utils/builtin/shell-script.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import type { Params } from '../../module_utils/spec/types.ts';

const spec = { cmd: { type: 'str', required: true }, executable: { type: 'str' } } as const;

async function run(
  { cmd, executable }: Params<typeof spec>,
  context: ModuleContext,
  host: Shell,
): Promise<ModuleResult> {
  if (context.checkMode) return { skipped: true, msg: 'Command would have run if not in check mode' };
  // Where no shell is named, the line is meant for the one that the user logs in with.
  const script = executable ? join([executable, '-c', cmd]) : `exec "\${SHELL:-/bin/sh}" ${join(['-c', cmd])}`;
  return scriptResult(await host.shell(script));
}

export default defineModule({
  name: 'raw',
  spec,
  freeForm: 'cmd',
  checkMode: 'none',
  run: (params, context) =>
    run({ ...params, executable: params.executable || '/bin/sh' }, context, localShell(context)),
  remote: { needsOnlyShell: true, run: ({ local }, context, host) => run(local, context, host) },
});
