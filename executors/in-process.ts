import { validateArguments } from '../module_utils/spec/validate.ts';
import type { Executor } from './executor.ts';

/** Calls a native module, on this machine and as this user. */
export const inProcess: Executor = {
  async run(module, args, context) {
    const { env, secret, warn, checkMode } = context;
    const params = validateArguments(module, args, { env, secret, warn });
    if (checkMode && module.checkMode === 'none')
      return { skipped: true, msg: `remote module (${module.name}) does not support check mode` };
    return (await module.run(params, context)) ?? {};
  },
};
