import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule, type ModuleResult } from '../../module_utils/module.ts';

function answer(data: string): ModuleResult {
  if (data === 'crash') throw new ModuleError('Task failed: Module failed: boom');
  return { changed: false, ping: data };
}

export default defineModule({
  name: 'ping',
  spec: { data: { type: 'str', default: 'pong' } },
  checkMode: 'full',
  run: ({ data }) => answer(data),
  // The options for the host are known only once its Python has answered.
  remote: { run: async ({ onHost }) => answer(onHost.data) },
});
