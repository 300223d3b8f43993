import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule } from '../../module_utils/module.ts';
import { isVariableName } from '../../module_utils/python/names.ts';
import { dictFrom } from '../../module_utils/values.ts';

export default defineModule({
  name: 'set_stats',
  spec: {
    data: { type: 'dict', default: {} },
    per_host: { type: 'bool', default: false },
    aggregate: { type: 'bool', default: true },
  },
  checkMode: 'full',
  async run({ data: written, per_host, aggregate }, { play }) {
    const names: string[] = [];
    for (const key of Object.keys(written)) names.push(await play.renderKey('data', key));
    const invalid = names.find((name) => !isVariableName(name));
    if (invalid !== undefined) throw new ModuleError(`Task failed: Invalid variable name '${invalid}'.`);
    const data = dictFrom(Object.values(written).map((value, index) => [names[index] ?? '', value]));
    play.addStats(data, { perHost: per_host, aggregate });
    return { ansible_stats: { data, per_host, aggregate } };
  },
});
