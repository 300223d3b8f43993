/** The fast route for a Python module: its bundle goes straight to the agent. */
import type { ModuleContext, PythonModule } from '../../module_utils/module.ts';
import { pythonJson } from '../../module_utils/python/json.ts';
import type { Dict } from '../../module_utils/values.ts';
import type { AgentHost } from '../agent/host.ts';
import type { ModuleCall } from '../executor.ts';
import { moduleOutput, toResult } from './results.ts';
import type { Worker } from './worker.ts';

/** Gives `undefined`, having run nothing, for a module that has no bundle. */
export async function runInAgent(
  worker: Worker,
  host: AgentHost,
  module: PythonModule,
  args: Dict,
  call: ModuleCall,
  context: ModuleContext,
): Promise<Dict | undefined> {
  const bundle = await worker.bundle(module);
  if (!bundle) return undefined;
  const whole = {
    ...args,
    ...bundle.arguments,
    ...(bundle.hasTracebacks && context.verbosity > 0 && { _ansible_tracebacks_for: ['error'] }),
    _ansible_module_name: module === call.module.python ? call.writtenName : module.name,
    _ansible_check_mode: context.checkMode,
    _ansible_diff: context.diffMode,
    _ansible_no_log: call.noLog,
    _ansible_verbosity: context.verbosity,
    _ansible_debug: false,
    _ansible_socket: null,
    _ansible_shell_executable: '/bin/sh',
    _ansible_keep_remote_files: false,
    _ansible_tmpdir: null,
    _ansible_remote_tmp: host.remoteTmp,
  };
  return toResult(moduleOutput(await host.runBundle(bundle, pythonJson(whole))), args, context);
}
