import { type Executor, Refusal, type Target } from './executor.ts';
import { inProcess } from './in-process.ts';

/** Throws a `Refusal` for a target that no executor reaches. */
export function executorFor({ name, connection, become, position }: Target): Executor {
  if (connection !== 'local') {
    const needs = connection === 'ssh' ? 'SSH' : `the connection '${connection}'`;
    throw new Refusal(`The host '${name}' needs ${needs}, and runbook runs tasks only on this machine`, {
      position,
      hint: 'If the host stands for a cluster, give it `ansible_connection: local`, or delegate the task to localhost.',
    });
  }
  if (become) {
    throw new Refusal(`runbook cannot become the user '${become.user}'`, {
      position: become.position ?? position,
      hint: `Remove \`become\`${become.position ? '' : " from Ansible's configuration"}, or run runbook as ${become.user}.`,
    });
  }
  return inProcess;
}
