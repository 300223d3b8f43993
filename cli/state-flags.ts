import { type Command, InvalidArgumentError } from 'commander';
import type { GuardedKind } from '../state/guards.ts';
import { positiveInteger } from './play-flags.ts';

const KIND_NAMES: Readonly<Record<GuardedKind, RegExp>> = {
  Namespace: /^(?:ns|namespaces?)$/i,
  CRD: /^(?:crd|customresourcedefinition)s?$/i,
  PVC: /^(?:pvc|persistentvolumeclaim)s?$/i,
  PV: /^(?:pv|persistentvolume)s?$/i,
};

function collectKinds(value: string, earlier: readonly GuardedKind[] = []): GuardedKind[] {
  const kinds = Object.keys(KIND_NAMES) as GuardedKind[];
  const named = value.split(',').map((written) => {
    const kind = kinds.find((each) => KIND_NAMES[each].test(written.trim()));
    if (kind === undefined) throw new InvalidArgumentError(`It must be among ${kinds.join(', ')}.`);
    return kind;
  });
  return [...earlier, ...named];
}

export function addStateFlag(command: Command): Command {
  return command
    .optionsGroup('State:')
    .option('--state <location>', 'where the state is kept: a path, k8s://NAMESPACE/NAME or s3://BUCKET/KEY');
}

export function addClusterFlags(command: Command): Command {
  return command
    .option('--context <name>', 'only in the cluster of this kubeconfig context')
    .option('--cluster <id>', 'only in this cluster, as `runbook state list` shows it');
}

export function addAllowFlag(command: Command): Command {
  return command.option('--allow <kinds>', 'also delete these kinds: Namespace, CRD, PVC, PV', collectKinds);
}

/** The flags of the commands that delete. */
export function addRemovalFlags(command: Command): Command {
  return addAllowFlag(command)
    .option('-y, --yes', 'delete without asking')
    .option('--delete-timeout <seconds>', 'how long each resource may take to go (default: 300)', positiveInteger);
}

export interface StateFlags {
  readonly state?: string;
  readonly json?: boolean;
}

/** For the commands that run no task, and so have no other output flag. */
export function addJsonFlag(command: Command): Command {
  return command.option('--json', 'write one JSON event a line, and nothing else, to stdout');
}
