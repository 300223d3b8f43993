import { commandRules, commandSpec, runCommand } from '../../module_utils/builtin/command.ts';
import { splitWords } from '../../module_utils/builtin/programs.ts';
import { expandPath } from '../../module_utils/files.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

export default defineModule({
  name: 'command',
  spec: joinSpecs(commandSpec, {
    expand_argument_vars: { type: 'bool', default: true },
    executable: { type: 'str' },
  }),
  ...commandRules,
  freeForm: 'cmd',
  checkMode: 'partial',
  async run(params, context) {
    if (params.executable)
      context.warn(`command runs no shell, so it does not use '${params.executable}'. Use the shell module.`);
    const cmd = params.argv ?? (await splitWords(params.cmd ?? ''));
    const words = params.expand_argument_vars ? cmd.map((word) => expandPath(word, context.env)) : cmd;
    return runCommand({ cmd, words }, params, context);
  },
});
