/** Turns what a Python module or Ansible's task executor gave into a task's result. */
import { RunbookError } from '../../module_utils/errors.ts';
import type { ModuleContext } from '../../module_utils/module.ts';
import type { ProcessResult } from '../../module_utils/process.ts';
import { parsePythonJson } from '../../module_utils/python/json.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { type Dict, dictEntries, dictFrom, dictGet, isDict, type Value } from '../../module_utils/values.ts';
import { Unreachable } from '../executor.ts';

/** What a module puts in its `invocation` for the value of a `no_log` option. */
const HIDDEN = 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER';

/** A host must not be able to choose how it is reached next, or what runs on this machine. */
const CONNECTION_FACT =
  /^ansible_(?:become(?:_.*)?|(?:ssh|paramiko|winrm|psrp|sudo|su|shell|kubectl|docker)_(?!host_key_(?!checking)).*|.*_interpreter|connection|host|port|user|pass|password|private_key_file|playbook_python|remote_tmp|rsync_path|pipelining|timeout|facts|local_.*)$/;

function parsed({ stdout }: ProcessResult): Dict | undefined {
  // A login script or a library may have printed lines around the result.
  const text = stdout.slice(Math.max(0, stdout.search(/^\s*\{/m)), stdout.lastIndexOf('}') + 1);
  try {
    const value = parsePythonJson(text);
    return isDict(value) ? value : undefined;
  } catch (error) {
    if (error instanceof RunbookError) return undefined;
    throw error;
  }
}

/** Without the agent's own frames. A module that has only called `fail_json` has none worth showing. */
function crashTraceback(text: string): string | undefined {
  if (text === '' || /^Message: /m.test(text)) return undefined;
  return text.replace(/^ {2}File "<(?:string|frozen runpy)>".*\n(?: {4}.*\n)*/gm, '');
}

export function moduleOutput(output: ProcessResult): Dict {
  const { code, stdout, stderr } = output;
  const result = parsed(output);
  if (result) return result;
  const cause = stderr.trim().split('\n').at(-1) || `it printed no result, and exited with ${code}`;
  return {
    failed: true,
    msg: `MODULE FAILURE: ${cause}`,
    module_stdout: stdout,
    module_stderr: stderr,
    rc: code,
    ...(stderr.includes('Traceback') && { exception: crashTraceback(stderr) ?? stderr }),
  };
}

/** Only the module knows which of its options are secret, and tells by hiding them in its `invocation`. */
function maskHiddenOptions(given: Value | undefined, shown: Value | undefined, context: ModuleContext): void {
  if (given === undefined || given === null) return;
  if (shown === HIDDEN && typeof given !== 'object' && typeof given !== 'boolean') context.secret(pythonStr(given));
  if (typeof given !== 'object' || typeof shown !== 'object' || shown === null) return;
  for (const [key, item] of Object.entries(given))
    maskHiddenOptions(item as Value, dictGet(shown as Dict, key), context);
}

/** From 2.19, a warning or an error is an object around an event. */
function eventOf(item: Value | undefined): Dict | undefined {
  return isDict(item) && isDict(item.event) ? item.event : undefined;
}

function deprecation(item: Value): Value {
  const { version = null, date = null } = isDict(item) ? item : {};
  const event = eventOf(item);
  return event ? { msg: event.msg ?? '', ...(date ? { date } : { version }) } : item;
}

function safeFacts(facts: Dict, context: ModuleContext): Dict {
  const isSafe = ([name]: [unknown, Value]): boolean => {
    if (!CONNECTION_FACT.test(String(name))) return true;
    context.warn(`Removed restricted key from module data: ${String(name)}`);
    return false;
  };
  return dictFrom(dictEntries(facts).filter(isSafe));
}

export function toResult({ invocation, ...raw }: Dict, args: Dict, context: ModuleContext): Dict {
  if (isDict(invocation)) maskHiddenOptions(args, invocation.module_args, context);
  if (raw.unreachable) throw new Unreachable(pythonStr(raw.msg ?? 'The host is unreachable'));
  if (raw._ansible_verbose_always) context.play.showResult();
  const result = dictFrom(dictEntries(raw).filter(([key]) => !String(key).startsWith('_ansible_')));
  const { warnings, deprecations, exception, ansible_facts } = result;
  if (Array.isArray(warnings)) result.warnings = warnings.map((item) => eventOf(item)?.msg ?? item);
  if (Array.isArray(deprecations)) result.deprecations = deprecations.map(deprecation);
  const error = eventOf(exception);
  if (error) {
    result.exception = crashTraceback(pythonStr(error.formatted_traceback ?? '')) ?? '(traceback unavailable)';
    result.msg ??= `Task failed: Module failed: ${pythonStr(error.msg ?? '')}`;
  }
  if (isDict(ansible_facts)) result.ansible_facts = safeFacts(ansible_facts, context);
  return result;
}
