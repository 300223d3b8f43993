/** Runs a module that is not native to this process: Python, another host or another user. */
import { withoutAnsible } from '../loader/ansible.ts';
import { waitBeforeCommand } from '../module_utils/k8s/read-after-write/commands.ts';
import type { ModuleContext, ModuleResult } from '../module_utils/module.ts';
import { validateArguments } from '../module_utils/spec/validate.ts';
import { checkNames } from './agent/command-line.ts';
import { AgentHost } from './agent/host.ts';
import { type Destination, NeedsTerminal } from './agent/shell.ts';
import { type ModuleCall, Refusal } from './executor.ts';
import { runInAgent } from './python/modules.ts';
import { runThroughAnsible } from './python/tasks.ts';
import type { Worker } from './python/worker.ts';

/** The home of a user other than the one who connects is known only to the host. */
const namesOtherHome = (value: unknown): boolean => typeof value === 'string' && /^~[^/]/.test(value);

/** A native module's own way of working on another host. Gives `undefined` where it leaves the work to Ansible's. */
async function runNatively(
  host: AgentHost,
  call: ModuleCall,
  context: ModuleContext,
): Promise<ModuleResult | undefined> {
  const { definition, args } = call;
  const { remote } = definition;
  if (!remote || Object.values(args).some(namesOtherHome)) return undefined;
  const { secret, warn } = context;
  const local = validateArguments(definition, args, { env: context.env, secret, warn });
  const env = remote.needsOnlyShell ? call.environment : await host.env();
  return remote.run({ local, onHost: validateArguments(definition, args, { env }) }, context, host);
}

function requireAnsible(worker: Worker | undefined, { module }: ModuleCall): Worker {
  if (worker?.isInstalled) return worker;
  const { message, hint } = withoutAnsible(`Running '${module.name}' with these options on this host`);
  throw new Refusal(message, { hint });
}

/** Takes the first route that fits, the fastest first. */
async function route(
  target: Destination,
  host: AgentHost | undefined,
  installed: () => Worker,
  call: ModuleCall,
  context: ModuleContext,
): Promise<ModuleResult> {
  const native = host && (await runNatively(host, call, context));
  if (native) return native;
  const { module, args } = call;
  const worker = installed();
  const python = module.python ?? (await worker.requireModule(`${module.collection}.${module.name}`));
  if (call.plan && !(await worker.honoursCheckMode(python)))
    return { skipped: true, msg: `${python.name} is not known to support check mode` };
  const direct = host && !python.hasAction ? await runInAgent(worker, host, python, args, call, context) : undefined;
  return direct ?? runThroughAnsible(worker, target, python.name, call, context, host);
}

/** Ansible reports the interpreter that it found as a fact, with the first module that it runs on a host. */
async function withInterpreter(
  result: ModuleResult,
  host: AgentHost,
  { variables }: ModuleCall,
): Promise<ModuleResult> {
  const python = await host.discoveredPython();
  if (python === undefined || variables.get('discovered_interpreter_python') !== undefined) return result;
  return { ...result, ansible_facts: { ...(result.ansible_facts as object), discovered_interpreter_python: python } };
}

export async function runOnHost(
  target: Destination,
  worker: Worker | undefined,
  call: ModuleCall,
  context: ModuleContext,
): Promise<ModuleResult> {
  checkNames(target.access);
  const installed = (): Worker => requireAnsible(worker, call);
  // Whatever runs here may be kubectl, or read the cluster in its own way.
  await waitBeforeCommand(context);
  if (target.access.onlyThroughAnsible || call.async) return route(target, undefined, installed, call, context);
  const host: AgentHost = new AgentHost(target, call, context, async (name, args) => {
    const result = await runInAgent(installed(), host, await installed().requireModule(name), args, call, context);
    if (result) return result;
    throw new Refusal(`${name} is not a Python module`);
  });
  try {
    return await withInterpreter(await route(target, host, installed, call, context), host, call);
  } catch (error) {
    if (error instanceof NeedsTerminal) return route(target, undefined, installed, call, context);
    throw error;
  }
}
