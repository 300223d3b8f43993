import type { Action } from '../module_utils/resources.ts';
import type { ChangeSummary } from './types.ts';

/** What two changes to one object come to. `undefined` for an object that is created and deleted again. */
function combined(first: Action | undefined, second: Action): Action | undefined {
  if (first === 'create') return second === 'delete' ? undefined : 'create';
  if (first === undefined || first === 'update' || second === 'delete') return second;
  return 'replace';
}

export class ChangeCount {
  readonly #actions: Record<Action, number> = { create: 0, update: 0, replace: 0, delete: 0 };
  readonly #byObject = new Map<string, Action | undefined>();

  /** Changes with the same `object` count as one. */
  add(action: Action, object?: string): void {
    const earlier = object === undefined ? undefined : this.#byObject.get(object);
    const whole = combined(earlier, action);
    if (earlier) this.#actions[earlier]--;
    if (whole) this.#actions[whole]++;
    if (object !== undefined) this.#byObject.set(object, whole);
  }

  summary(operation: ChangeSummary['operation']): ChangeSummary {
    const { create, update, replace, delete: deleted } = this.#actions;
    return { add: create + replace, change: update, remove: deleted + replace, operation };
  }
}
