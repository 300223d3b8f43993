import { validateArguments } from '../module_utils/spec/validate.ts';
import type { Executor } from './executor.ts';

/** Calls a native module, on this machine and as this user. */
export const inProcess: Executor = {
  runsAsync: false,
  async run({ definition, args }, context) {
    const { env, secret, warn, checkMode } = context;
    const params = validateArguments(definition, args, { env, secret, warn });
    if (checkMode && definition.checkMode === 'none')
      return { skipped: true, msg: `remote module (${definition.name}) does not support check mode` };
    return (await definition.run(params, context)) ?? {};
  },
};
