/** What `set_stats` has collected. */
import { pythonJson } from '../module_utils/python/json.ts';
import { type Dict, dictGet, dictSet, isDict, type Value } from '../module_utils/values.ts';
import { merged } from './vars/merge.ts';

/** Values of two kinds do not add up, and the earlier one stays. */
function sum(earlier: Value, added: Value): Value {
  if (isDict(earlier) && isDict(added)) return merged(earlier, added) as Value;
  if (Array.isArray(earlier) && Array.isArray(added)) return [...earlier, ...added];
  if (typeof earlier === 'string' && typeof added === 'string') return earlier + added;
  return typeof earlier === 'number' && typeof added === 'number' ? earlier + added : earlier;
}

export class CustomStats {
  /** Those of the whole run are under `undefined`. */
  readonly #byHost = new Map<string | undefined, Dict>();

  add(host: string | undefined, data: Dict, aggregate: boolean): void {
    const stats = this.#byHost.get(host) ?? {};
    for (const [name, value] of Object.entries(data)) {
      const earlier = aggregate ? dictGet(stats, name) : undefined;
      dictSet(stats, name, earlier === undefined ? value : sum(earlier, value));
      this.#byHost.set(host, stats);
    }
  }

  /** For `show_custom_stats`. It is empty if there are none. */
  report(): string {
    const lines = [...this.#byHost].map(
      ([host = 'RUN', stats]) => `  ${host}: ${pythonJson(stats, { sortKeys: true })}`,
    );
    return lines.length === 0 ? '' : ['\nCUSTOM STATS', ...lines].join('\n');
  }
}
