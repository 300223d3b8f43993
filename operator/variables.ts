/** The extra variables of one reconcile. */
import { dictAt, nameOf, namespaceOf, without } from '../module_utils/k8s/objects.ts';
import { type Dict, dictFrom } from '../module_utils/values.ts';
import { assembled, type Source, type SourceDict, trust, type WrittenTexts } from '../templating/source.ts';
import { snakeCaseKeys } from './snake-case.ts';
import type { Watch } from './watches.ts';

/** These choose where tasks run and with which program, so whoever sets one can run any command. */
const CONNECTION_VARIABLE =
  /^ansible_(?:connection|host|port|user|password|pipelining|executable|async_dir|remote_tmp|\w+_interpreter|(?:ssh|sftp|scp|paramiko|shell|private_key|become|sudo|su)(?:_\w+)?)$/;

function parametersOf({ snakeCaseParameters }: Watch, object: Dict): Dict {
  const spec = dictAt(object, 'spec');
  return snakeCaseParameters ? (snakeCaseKeys(spec) as Dict) : spec;
}

/** The keys of the spec that `markUnsafe` keeps from becoming variables. */
export function withheldNames(watch: Watch, object: Dict): string[] {
  if (!watch.markUnsafe) return [];
  return Object.keys(parametersOf(watch, object)).filter((name) => CONNECTION_VARIABLE.test(name));
}

export function variablesFor(watch: Watch, object: Dict, finalizing: boolean, written: WrittenTexts): SourceDict {
  const trusted = (values: Dict): SourceDict => trust(values, { written }) as SourceDict;
  const given = (values: Dict): SourceDict => (watch.markUnsafe ? values : trusted(values));
  const name = `_${watch.group.replace(/[.-]/g, '_')}_${watch.kind.toLowerCase()}`;
  // A failure's message may quote a template. Were the status rendered, that would fail every later run too.
  const whole = { ...given(without(object, 'status')), ...(object.status !== undefined && { status: object.status }) };
  return dictFrom<Source>([
    ...Object.entries(given(without(parametersOf(watch, object), ...withheldNames(watch, object)))),
    ['ansible_operator_meta', { name: nameOf(object), namespace: namespaceOf(object) ?? '' }],
    [name, assembled(whole)],
    [`${name}_spec`, given(dictAt(object, 'spec'))],
    ...Object.entries(trusted(watch.vars)),
    ...Object.entries(trusted((finalizing && watch.finalizer?.vars) || {})),
  ]);
}
