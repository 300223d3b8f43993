import { commandRules, commandSpec, runCommand } from '../../module_utils/builtin/command.ts';
import { splitWords } from '../../module_utils/builtin/programs.ts';
import { expandPath } from '../../module_utils/files.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import type { RemoteHost } from '../../module_utils/remote.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(commandSpec, {
  expand_argument_vars: { type: 'bool', default: true },
  executable: { type: 'str' },
});

async function run(params: Params<typeof spec>, context: ModuleContext, host?: RemoteHost): Promise<ModuleResult> {
  if (params.executable)
    context.warn(`command runs no shell, so it does not use '${params.executable}'. Use the shell module.`);
  const cmd = params.argv ?? (await splitWords(params.cmd ?? ''));
  const env = host ? await host.env() : context.env;
  const words = params.expand_argument_vars ? cmd.map((word) => expandPath(word, env)) : cmd;
  return runCommand({ cmd, words }, params, context, host);
}

export default defineModule({
  name: 'command',
  spec,
  ...commandRules,
  freeForm: 'cmd',
  checkMode: 'partial',
  run,
  remote: { run: ({ onHost }, context, host) => run(onHost, context, host) },
});
