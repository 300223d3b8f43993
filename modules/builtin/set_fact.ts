import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule } from '../../module_utils/module.ts';
import { isVariableName } from '../../module_utils/python/names.ts';

export default defineModule({
  name: 'set_fact',
  spec: { cacheable: { type: 'bool', default: false } },
  openOptions: true,
  checkMode: 'full',
  run({ cacheable }, { play }) {
    const variables = play.otherOptions;
    const names = Object.keys(variables);
    if (names.length === 0) {
      throw new ModuleError('No key/value pairs provided, at least one is required for this action to succeed');
    }
    const invalid = names.find((name) => !isVariableName(name));
    if (invalid !== undefined) {
      throw new ModuleError(`Task failed: Invalid variable name '${invalid}'.`, {
        hint: 'Use letters, digits and _, and start with a letter.',
      });
    }
    play.setVariables({ cacheable });
    return { ansible_facts: variables };
  },
});
