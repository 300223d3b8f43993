/** Keeps one agent for each host, user and interpreter until the run ends. */
import { setMaxListeners } from 'node:events';
import { uptime } from '../../module_utils/clock.ts';
import { unlessAborted } from '../../module_utils/shared-fetch.ts';
import type { Environment } from '../../module_utils/files.ts';
import type { RunContext, RunResource } from '../../module_utils/module.ts';
import { Slots } from '../../module_utils/slots.ts';
import { type Agent, startAgent } from './agent.ts';
import { type Destination, NeedsTerminal } from './shell.ts';

/** By default an sshd, such as that of a jump host, starts to refuse logins at ten at once. */
const MOST_HANDSHAKES = 8;
/** After this many milliseconds of silence a host may have restarted, so it is asked before it is given a task. */
const QUIET = 1000;

interface Pool {
  /** By host, and then by all that makes one agent differ from another. */
  readonly hosts: Map<string, Map<string, Promise<Agent>>>;
  /** By host, how often its connection has been reset. */
  readonly resets: Map<string, number>;
  readonly handshakes: Slots;
  readonly stopped: AbortController;
}

async function closeAll(agents: Iterable<Promise<Agent>>): Promise<void> {
  await Promise.allSettled([...agents].map(async (agent) => (await agent).close()));
}

const pool: RunResource<Pool> = {
  create() {
    const stopped = new AbortController();
    setMaxListeners(0, stopped.signal);
    return { hosts: new Map(), resets: new Map(), handshakes: new Slots(MOST_HANDSHAKES), stopped };
  },
  async dispose({ hosts, stopped }) {
    stopped.abort();
    await closeAll([...hosts.values()].flatMap((agents) => [...agents.values()]));
  },
};

async function isAlive(agent: Agent): Promise<boolean> {
  if (agent.isOpen && uptime() - agent.lastHeard > QUIET) await agent.request('hello', {}).catch(() => undefined);
  return agent.isOpen;
}

export async function agentFor(
  target: Destination,
  startEnv: Record<string, string>,
  runEnv: Environment,
  context: RunContext,
): Promise<Agent> {
  const { hosts, handshakes, stopped } = context.shared(pool);
  const { ssh, become, interpreter } = target.access;
  // All the hosts that stand for this machine share its agents.
  const host = ssh ? target.name : '';
  const agents = hosts.get(host) ?? new Map<string, Promise<Agent>>();
  hosts.set(host, agents);
  // On this machine, a relative path starts from the playbook's folder.
  const cwd = ssh ? target.access.folder : context.cwd;
  const key = JSON.stringify([cwd, ssh, become && { ...become, position: undefined }, interpreter, startEnv]);
  const known = agents.get(key);
  if (known && !(await unlessAborted(known.then(isAlive), context.signal)) && agents.get(key) === known)
    agents.delete(key);
  let agent = agents.get(key);
  if (!agent) {
    const options = { env: runEnv, cwd, signal: stopped.signal };
    agent = handshakes.use(() => startAgent(target, startEnv, options));
    agents.set(key, agent);
    // Any other failure may be mended by a later task.
    agent.catch((error: unknown) => error instanceof NeedsTerminal || agents.delete(key));
  }
  return unlessAborted(agent, context.signal);
}

export function resetsOf(context: RunContext, host: string): number {
  return context.shared(pool).resets.get(host) ?? 0;
}

/** The next task on the host logs in afresh. */
export async function dropAgents(context: RunContext, host: string): Promise<void> {
  const { hosts, resets } = context.shared(pool);
  resets.set(host, resetsOf(context, host) + 1);
  const agents = hosts.get(host)?.values() ?? [];
  hosts.delete(host);
  await closeAll(agents);
}
