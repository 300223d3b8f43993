/** Finds the tasks that cannot run on the other machine that they are meant for. */
import { withoutAnsible } from '../../loader/ansible.ts';
import type { Inventory } from '../../loader/inventory/index.ts';
import type { InheritedKeyword } from '../../loader/keywords.ts';
import { remoteConnection } from '../../loader/local-hosts.ts';
import type { Field, Play } from '../../loader/playbook.ts';
import type { ModuleEntry } from '../../module_utils/module.ts';
import { dictGet } from '../../module_utils/values.ts';
import type { Source } from '../../templating/source.ts';
import { isUnknown, lenient, type Placed, report, type Scope } from './context.ts';
import { attempt, isOptional } from './files.ts';

function inherited({ keywords }: Scope, name: InheritedKeyword): Field | undefined {
  return keywords.findLast((each) => each[name] !== undefined)?.[name];
}

function checkHost(
  name: string,
  module: ModuleEntry,
  namedAt: Field,
  play: Play,
  scope: Scope,
  inventory: Inventory<Source>,
): void {
  const layers = [...inventory.variableLayers(name, play.folder), ...scope.keywords.map(({ vars = {} }) => vars)];
  const variable = (key: string): Source | undefined => layers.map((layer) => dictGet(layer, key)).findLast(Boolean);
  const keyword = inherited(scope, 'connection');
  const [connection, address] = [variable('ansible_connection') ?? keyword?.value, variable('ansible_host')];
  if (isUnknown(connection) || (connection === undefined && isUnknown(address))) return;
  const text = (value: Source | undefined): string | undefined => (typeof value === 'string' ? value : undefined);
  const hasVariable = (key: string): boolean => variable(key) !== undefined;
  const remote = remoteConnection({ name, connection: text(connection), address: text(address), hasVariable });
  if (remote === undefined) return;
  // A host that names no connection can still be given one by `-c local`.
  const judged = connection === undefined || isOptional(scope) ? lenient(scope) : scope;
  if (module.collection === 'local') {
    const message = `The module '${module.name}' is written for runbook, so it cannot run on the host '${name}'`;
    return report(
      judged,
      'unsupported-connection',
      message,
      namedAt.position,
      'Give the task `delegate_to: localhost`.',
    );
  }
  if (scope.lint.options.ansible?.isInstalled || (remote === 'ssh' && module.traits.runsWithoutAnsible)) return;
  const { message, hint } = withoutAnsible(`Reaching the host '${name}' by '${remote}'`);
  report(
    judged,
    'not-installed',
    message,
    namedAt.position,
    `${hint} If the host stands for a cluster, give it \`ansible_connection: local\`.`,
  );
}

/** Only the hosts that the inventory knows are judged; any other may be in one that lint was not given. */
export function checkHosts(play: Play, steps: readonly Placed[], inventory: Inventory<Source>): void {
  const seen = new Set<string>();
  for (const { step, scope } of steps) {
    if (step.kind !== 'task' || step.action.type !== 'module' || step.action.module.traits.runsOn === 'play') continue;
    const { module } = step.action;
    const hosts = inherited(scope, 'delegate_to') ?? play.hosts;
    const patterns = [hosts.value].flat();
    const key = JSON.stringify([
      hosts.position,
      inherited(scope, 'connection')?.position,
      module.collection,
      module.name,
    ]);
    if (seen.has(key) || !patterns.every((pattern) => typeof pattern === 'string')) continue;
    seen.add(key);
    attempt(scope, 'syntax-error', hosts.position, () => {
      for (const name of inventory.select(patterns)) checkHost(name, module, hosts, play, scope, inventory);
    });
  }
}
