import { commandRules, commandSpec, runCommand } from '../../module_utils/builtin/command.ts';
import { defineModule } from '../../module_utils/module.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

export default defineModule({
  name: 'shell',
  spec: joinSpecs(commandSpec, { executable: { type: 'path' } }),
  ...commandRules,
  freeForm: 'cmd',
  checkMode: 'partial',
  async run(params, context) {
    const script = params.argv ? (await import('shlex')).join(params.argv) : (params.cmd ?? '');
    const words = [params.executable || '/bin/sh', '-c', script];
    return runCommand({ cmd: params.argv ?? script, words }, params, context);
  },
});
