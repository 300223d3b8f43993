/** The route through Ansible's own task executor, for action plugins and for whatever the agent cannot reach. */
import { createHash } from 'node:crypto';
import type { ModuleContext } from '../../module_utils/module.ts';
import type { Dict } from '../../module_utils/values.ts';
import type { AgentHost } from '../agent/host.ts';
import { dropAgents, resetsOf } from '../agent/pool.ts';
import { type Destination, NeedsTerminal } from '../agent/shell.ts';
import { type ModuleCall, type SshSettings, Unreachable } from '../executor.ts';
import type { NoteKind } from './channel.ts';
import { toResult } from './results.ts';
import { answerAboutHosts, variablesToWire } from './variables.ts';
import { fromWire, toWire } from './wire.ts';
import type { Worker } from './worker.ts';

/** A module that an action plugin calls. With `null`, Ansible runs it by itself. */
async function runForPlugin(worker: Worker, host: AgentHost, name: string, args: string): Promise<object | null> {
  const module = await worker.findModule(name);
  const bundle = 'missing' in module ? undefined : await worker.bundle(module);
  if (!bundle) return null;
  try {
    const { code, stdout, stderr } = await host.runBundle(bundle, args);
    return { rc: code, stdout, stderr };
  } catch (error) {
    if (error instanceof NeedsTerminal) return null;
    throw error;
  }
}

/** Ansible's ssh plugin shares one login through a socket, so after a reset it is given another. */
function socketAfter(resets: number, { address, port, user }: SshSettings): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([address, port, user, resets]))
    .digest('hex');
  return `%(directory)s/${digest.slice(0, 10)}`;
}

/** With a `host`, the modules that an action plugin calls run in its agent. */
export async function runThroughAnsible(
  worker: Worker,
  { name, connection, access }: Destination,
  action: string,
  call: ModuleCall,
  context: ModuleContext,
  host: AgentHost | undefined,
): Promise<Dict> {
  const { checkMode, diffMode, verbosity, signal } = context;
  const { delegateVariables, interpreter, ssh } = access;
  const resets = resetsOf(context, name);
  const chosen = {
    ansible_connection: connection,
    ...(interpreter && { ansible_python_interpreter: interpreter }),
    ...(ssh && resets > 0 && { ansible_control_path: socketAfter(resets, ssh) }),
  };
  const keywords = {
    ...access.keywords,
    check_mode: checkMode,
    diff: diffMode,
    no_log: call.noLog,
    environment: { ...call.environment },
    ...(delegateVariables && { delegate_to: name }),
    ...(call.async && { async: call.async.seconds, poll: call.async.poll }),
  };
  const params = {
    action,
    args: toWire(call.args),
    keywords: toWire(keywords),
    flags: { ...access.flags, verbosity },
    passwords: access.passwords,
    host: context.host,
    variables: await variablesToWire(call.variables),
    delegate_variables: delegateVariables ? await variablesToWire(delegateVariables) : {},
    connection_variables: toWire(chosen),
    search_path: call.searchPath(),
    folder: context.cwd,
    use_agent: host !== undefined,
  };
  let lost: Unreachable | undefined;
  const answer = async (question: string, [subject = '', args = '']: string[]): Promise<unknown> => {
    if (question !== 'run_module' || !host) return answerAboutHosts(call.variables, question, subject);
    return runForPlugin(worker, host, subject, args).catch((error: unknown) => {
      if (error instanceof Unreachable) lost = error;
      throw error;
    });
  };
  const note = (kind: NoteKind, text: string): void => {
    if (kind === 'secret') context.secret(text);
    else if (kind === 'warning') context.warn(text);
    else if (kind === 'reset') void dropAgents(context, name);
    else context.progress({ reason: text });
  };
  await worker.askOnce('prepare_task', { action, connection });
  const raw = await worker.inFork('run_task', params, { env: call.runEnv, signal, answer, note });
  if (lost) throw lost;
  return toResult(fromWire(raw, 'data') as Dict, call.args, context);
}
