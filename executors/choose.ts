import { withoutAnsible } from '../loader/ansible.ts';
import type { ModuleEntry } from '../module_utils/module.ts';
import { type Executor, Refusal, type Target } from './executor.ts';
import { inProcess } from './in-process.ts';
import type { Worker } from './python/worker.ts';

function describe({ name, connection, access }: Target): string {
  return connection === 'local' ? `as the user '${access?.become?.user}'` : `on the host '${name}'`;
}

/** Throws a `Refusal` when the module cannot run on the target. It connects to nothing. */
export function executorFor(target: Target, module: ModuleEntry, worker: Worker | undefined): Executor {
  const { access, position } = target;
  if (!access) return inProcess;
  if (module.collection === 'local') {
    throw new Refusal(`The module '${module.name}' is written for runbook, so it cannot run ${describe(target)}`, {
      position,
      hint: 'Give the task `delegate_to: localhost` and `become: false`.',
    });
  }
  if (!worker?.isInstalled && (access.onlyThroughAnsible || !module.traits.runsWithoutAnsible)) {
    const { message, hint } = withoutAnsible(`Running '${module.name}' ${describe(target)}`);
    const local = ' If the host stands for a cluster, give it `ansible_connection: local`.';
    throw new Refusal(message, { position, hint: target.connection === 'local' ? hint : hint + local });
  }
  return {
    runsAsync: target.connection !== 'local' || access.become !== undefined,
    run: async (call, context) =>
      (await import('./on-host.ts')).runOnHost({ ...target, access }, worker, call, context),
  };
}
