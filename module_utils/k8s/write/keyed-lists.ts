/** The lists of built-in kinds that a patch merges item by item. Every other list is replaced whole. */
import { compactJson } from '../../json.ts';
import { type Dict, isDict, type Value } from '../../values.ts';
import { groupKindOf } from '../objects.ts';

/** Describes a map: its keyed lists, and the maps below it that hold more. */
export interface Shape {
  /** For the items of a list: the field that the server matches them by. */
  readonly key?: string;
  /** The server matches ports by number alone, though TCP 53 and UDP 53 are two ports. */
  readonly byProtocol?: boolean;
  /** A strategic merge replaces this map whole. */
  readonly atomic?: boolean;
  /** Its fields exclude each other, so an apply that changes it clears those that it does not state. */
  readonly exclusive?: boolean;
  /** Two names of one field. The server fills in either from the other. */
  readonly synonyms?: readonly [string, string];
  readonly fields?: Readonly<Record<string, Shape>>;
}

const named: Shape = { key: 'name' };

const namedChoice: Shape = { key: 'name', exclusive: true };

const container: Shape = {
  key: 'name',
  fields: {
    env: namedChoice,
    ports: { key: 'containerPort', byProtocol: true },
    volumeMounts: { key: 'mountPath' },
    volumeDevices: { key: 'devicePath' },
  },
};

const podSpec: Shape = {
  synonyms: ['serviceAccountName', 'serviceAccount'],
  fields: {
    containers: container,
    initContainers: container,
    volumes: namedChoice,
    imagePullSecrets: named,
    hostAliases: { key: 'ip' },
  },
};

function inside(path: string, shape: Shape): Shape {
  return path.split('.').reduceRight((inner, field) => ({ fields: { [field]: inner } }), shape);
}

const workload = inside('spec.template.spec', podSpec);

function workloadWith(strategy: string): Shape {
  return inside('spec', { fields: { template: inside('spec', podSpec), [strategy]: { exclusive: true } } });
}

const shapes: Readonly<Record<string, Shape>> = {
  Pod: inside('spec', podSpec),
  PodTemplate: inside('template.spec', podSpec),
  ReplicationController: workload,
  Service: inside('spec.ports', { key: 'port', byProtocol: true }),
  ServiceAccount: inside('secrets', named),
  'CronJob.batch': inside('spec.jobTemplate', workload),
  'DaemonSet.apps': workloadWith('updateStrategy'),
  'Deployment.apps': workloadWith('strategy'),
  'Job.batch': workload,
  'MutatingWebhookConfiguration.admissionregistration.k8s.io': inside('webhooks', named),
  'PodDisruptionBudget.policy': inside('spec.selector', { atomic: true }),
  'ReplicaSet.apps': workload,
  'StatefulSet.apps': workloadWith('updateStrategy'),
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io': inside('webhooks', named),
};

export function shapeOf(object: Dict): Shape | undefined {
  return shapeAt({ fields: shapes }, groupKindOf(object));
}

export function shapeAt(shape: Shape | undefined, field: string): Shape | undefined {
  return shape?.fields && Object.hasOwn(shape.fields, field) ? shape.fields[field] : undefined;
}

/** The items of a keyed list; `undefined` when it is not one, or an item lacks its key. */
export function keyedItems(value: Value | undefined, shape: Shape | undefined): Dict[] | undefined {
  const key = shape?.key;
  if (key === undefined || !Array.isArray(value)) return undefined;
  return value.every((item): item is Dict => isDict(item) && item[key] !== undefined) ? value : undefined;
}

export function serverKeyOf(item: Dict, shape: Shape | undefined): string {
  const key = item[shape?.key ?? ''];
  return typeof key === 'string' ? key : compactJson(key ?? null);
}

/** Such as `web` or `53/UDP`. */
export function identityOf(item: Dict, shape: Shape | undefined): string {
  const protocol = typeof item.protocol === 'string' && item.protocol ? item.protocol : 'TCP';
  return `${serverKeyOf(item, shape)}${shape?.byProtocol ? `/${protocol}` : ''}`;
}

/** Finds items by identity. Where one is repeated, as an env name may be, each call gives the next. */
export function matcher(items: readonly Dict[], shape: Shape | undefined): (item: Dict) => Dict | undefined {
  const remaining = [...items];
  return (item) => {
    const index = remaining.findIndex((each) => identityOf(each, shape) === identityOf(item, shape));
    return index < 0 ? undefined : remaining.splice(index, 1)[0];
  };
}

/** The live items that none of the other lists names. */
export function unmentioned(live: readonly Dict[], shape: Shape | undefined, ...lists: readonly Dict[][]): Dict[] {
  const mentioned = new Set(lists.flat().map((item) => identityOf(item, shape)));
  return live.filter((item) => !mentioned.has(identityOf(item, shape)));
}
