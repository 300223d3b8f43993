import { matchesGlob } from '../../module_utils/builtin/glob.ts';
import { DEFAULT_FACT_PATH } from '../../module_utils/fact-files.ts';
import { checkSubsets, localFacts } from '../../module_utils/facts.ts';
import { defineModule } from '../../module_utils/module.ts';

export default defineModule({
  name: 'setup',
  spec: {
    gather_subset: { type: 'list', elements: 'str', default: ['all'] },
    filter: { type: 'list', elements: 'str', default: [] },
    fact_path: { type: 'path', default: DEFAULT_FACT_PATH },
    gather_timeout: { type: 'int', default: 10 },
  },
  checkMode: 'full',
  run(params, context) {
    checkSubsets(context, params.gather_subset);
    const patterns = params.filter.filter(Boolean);
    const matches = (name: string): boolean =>
      patterns.length === 0 ||
      patterns.some((pattern) => matchesGlob(name, pattern) || matchesGlob(name, `ansible_${pattern}`));
    const chosen = Object.entries(localFacts(context, params.gather_subset, params.fact_path)).filter(([name]) =>
      matches(name),
    );
    return { ansible_facts: Object.fromEntries(chosen.map(([name, read]) => [name, read()])) };
  },
});
