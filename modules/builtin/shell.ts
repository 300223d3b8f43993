import { commandRules, commandSpec, runCommand } from '../../module_utils/builtin/command.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import type { RemoteHost } from '../../module_utils/remote.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(commandSpec, { executable: { type: 'path' } });

async function run(params: Params<typeof spec>, context: ModuleContext, host?: RemoteHost): Promise<ModuleResult> {
  const script = params.argv ? (await import('shlex')).join(params.argv) : (params.cmd ?? '');
  const words = [params.executable || '/bin/sh', '-c', script];
  return runCommand({ cmd: params.argv ?? script, words }, params, context, host);
}

export default defineModule({
  name: 'shell',
  spec,
  ...commandRules,
  freeForm: 'cmd',
  checkMode: 'partial',
  run,
  remote: { run: ({ onHost }, context, host) => run(onHost, context, host) },
});
