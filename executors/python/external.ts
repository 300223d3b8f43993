import type { PluginKind } from '../../loader/ansible.ts';
import type { FindExternal } from '../../templating/environment.ts';
import type { Variables } from '../../templating/index.ts';
import type { Worker } from './worker.ts';

/** The Python plugin of this name. Only calling it, or asking whether it exists, starts Python. */
export function externalPlugin(
  worker: Worker | undefined,
  kind: PluginKind,
  name: string,
  variables: Variables,
): ReturnType<FindExternal> {
  // The name may come from data, as in `map(name)`, and the worker may write it into an expression.
  if (!worker?.isInstalled || !/^[A-Za-z_][\w.-]*$/.test(name)) return undefined;
  const exists = async (): Promise<boolean> => !('missing' in (await worker.findPlugin(kind, name)));
  const plugin: NonNullable<ReturnType<FindExternal>> = async (...call) =>
    (await import('./plugins.ts')).pythonPlugin(worker, kind, name, variables)(...call);
  return Object.assign(plugin, { exists });
}
