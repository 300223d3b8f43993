import type { FactCache } from '../../loader/fact-cache.ts';
import { errorCode, errorMessage } from '../../module_utils/errors.ts';
import { type Dict, dictFrom } from '../../module_utils/values.ts';
import { assembled, render } from '../../templating/index.ts';
import { warn } from '../task/outcome.ts';
import type { Run } from '../model.ts';

/** Gathers the facts that no task has read, since a later run may. */
export async function saveFacts(run: Run, cache: FactCache): Promise<void> {
  const environment = { variables: { get: () => undefined, names: () => [] }, searchPath: [], context: run.context };
  for (const { name, facts } of run.hosts.values()) {
    try {
      cache.write(name, (await render(assembled(dictFrom(facts)), environment)) as Dict);
    } catch (error) {
      if (!errorCode(error)) throw error;
      warn(run, `The facts of ${name} could not be cached: ${errorMessage(error)}`);
    }
  }
}
