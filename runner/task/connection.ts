/** Works out from variables, keywords and settings where a task must run, and as whom. */
import { userInfo } from 'node:os';
import type { Target } from '../../executors/executor.ts';
import { remoteConnection } from '../../loader/local-hosts.ts';
import type { Field, Task } from '../../loader/playbook.ts';
import type { Frame } from '../play/frame.ts';
import { keywordValue } from './keyword-values.ts';
import { type Batch, type Host, hostNamed } from '../model.ts';
import { Scope } from '../vars/scope.ts';

function isCurrentUser(name: string): boolean {
  if (name === 'root' || name === '0') return process.getuid?.() === 0;
  return name === String(process.getuid?.()) || name === userInfo().username;
}

export async function targetOf(batch: Batch, host: Host, task: Task, frame: Frame, own: Scope): Promise<Target> {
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
  const where = { name: target.name, connection: remote ?? 'local', position };

  const become = variable('ansible_become') ?? frame.keywords.become;
  if (!((await keywordValue('bool', become, scope)) ?? language?.DEFAULT_BECOME)) return where;
  const written = variable('ansible_become_user') ?? frame.keywords.become_user;
  const user = (await keywordValue('str', written, scope)) ?? language?.DEFAULT_BECOME_USER ?? 'root';
  if (remote === undefined && isCurrentUser(user)) return where;
  return { ...where, become: { user, position: become?.position } };
}
