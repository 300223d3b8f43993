/** Decides whether a module may run here: runbook has no SSH, and cannot change user. */
import { userInfo } from 'node:os';
import { remoteConnection } from '../../loader/local-hosts.ts';
import type { Field, Task } from '../../loader/playbook.ts';
import type { Frame } from '../play/frame.ts';
import { keywordValue } from './keyword-values.ts';
import { type Batch, type Host, hostNamed } from '../model.ts';
import { Refusal } from './outcome.ts';
import { Scope } from '../vars/scope.ts';

function isCurrentUser(name: string): boolean {
  if (name === 'root' || name === '0') return process.getuid?.() === 0;
  return name === String(process.getuid?.()) || name === userInfo().username;
}

/** Throws a `Refusal` if it may not. */
export async function checkConnection(batch: Batch, host: Host, task: Task, frame: Frame, own: Scope): Promise<void> {
  const { position } = task;
  const { language, connection } = batch.run.options;
  const delegate = await keywordValue('str', frame.keywords.delegate_to, own);
  const target = delegate ? hostNamed(batch.run, delegate) : host;
  const scope = target === host ? own : new Scope(batch, { host: target, frame, task, reads: own.reads });
  const variable = (name: string): Field | undefined => {
    const value = scope.declared(name);
    return value === undefined ? undefined : { value, position };
  };

  const named = await keywordValue('str', variable('ansible_connection') ?? frame.keywords.connection, scope);
  const remote = remoteConnection({
    name: target.name,
    connection: named ?? connection ?? (language?.DEFAULT_TRANSPORT === 'local' ? 'local' : undefined),
    address: named === undefined ? await keywordValue('str', variable('ansible_host'), scope) : undefined,
    hasVariable: (name) => variable(name) !== undefined,
  });
  if (remote !== undefined) {
    const needs = remote === 'ssh' ? 'SSH' : `the connection '${remote}'`;
    throw new Refusal(`The host '${target.name}' needs ${needs}, and runbook runs tasks only on this machine`, {
      position,
      hint: 'If the host stands for a cluster, give it `ansible_connection: local`, or delegate the task to localhost.',
    });
  }

  const become = variable('ansible_become') ?? frame.keywords.become;
  if ((await keywordValue('bool', become, scope)) ?? language?.DEFAULT_BECOME) {
    const written = variable('ansible_become_user') ?? frame.keywords.become_user;
    const user = (await keywordValue('str', written, scope)) ?? language?.DEFAULT_BECOME_USER ?? 'root';
    if (!isCurrentUser(user)) {
      throw new Refusal(`runbook cannot become the user '${user}'`, {
        position: become?.position ?? position,
        hint: `Remove \`become\`${become ? '' : " from Ansible's configuration"}, or run runbook as ${user}.`,
      });
    }
  }
}
