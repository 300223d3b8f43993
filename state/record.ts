/** The stored format. Every later release must open it: see docs/state.md. */
import { randomUUID } from 'node:crypto';
import { RunbookError } from '../module_utils/errors.ts';
import { groupOf } from '../module_utils/k8s/objects.ts';
import { isDict } from '../module_utils/values.ts';

const FORMAT = 1;

/** The `kind` of a Helm release. No Kubernetes kind is in lower case. */
export const RELEASE = 'release';

export interface Identity {
  cluster: string;
  /** Only its group is part of the identity. Empty for a release. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
  /** While pending: `name` is only a `generateName` prefix. */
  readonly generated?: boolean | undefined;
}

export interface StateEntry extends Identity {
  /** `pending`: a create was about to be sent, and its outcome is not known. */
  status: 'pending' | 'created' | 'adopted';
  /** An object's UID, or a release's first-deployed time. */
  uid?: string | undefined;
  /** While pending: when the create began. */
  since?: string | undefined;
  /** The tasks that want it, or may. They can only withhold a deletion. */
  wantedBy: string[];
  /** Why the last complete run left it, though no task named it. */
  note?: string | undefined;
}

type StoredEntry = Omit<StateEntry, 'wantedBy'> & { readonly claimants: string[] };

export interface ClusterAddress {
  readonly server: string;
  readonly kubeconfig?: readonly string[] | undefined;
  readonly context?: string | undefined;
  /** The cluster's other ids. */
  readonly aliases?: readonly string[] | undefined;
}

export interface StateRecord {
  readonly lineage: string;
  readonly clusters: Map<string, ClusterAddress>;
  /** The fingerprint of each task that can own objects, as of its playbook's last complete run. */
  readonly tasks: Map<string, string>;
  /** By `keyOf`, in order of first creation. */
  readonly entries: Map<string, StateEntry>;
}

export function emptyRecord(): StateRecord {
  return { lineage: randomUUID(), clusters: new Map(), tasks: new Map(), entries: new Map() };
}

export function keyOf({ cluster, apiVersion, kind, namespace, name, generated }: Identity): string {
  return [cluster, groupOf(apiVersion), kind, namespace ?? '', generated ? `${name}/*` : name].join('/');
}

/** Tells a cluster from one that was built again under the same context and address. */
export function clusterLabel(id: string): string {
  return /^[\da-f]{8}(?=-)/.exec(id)?.[0] ?? id;
}

export function addressText({ kind, namespace, name }: Pick<Identity, 'kind' | 'namespace' | 'name'>): string {
  return [kind, namespace, name].filter(Boolean).join('/');
}

/** The record without its header, so that two saves can be compared. */
export function bodyText({ clusters, tasks, entries }: StateRecord): string {
  const used = new Set([...entries.values()].map(({ cluster }) => cluster));
  const lines = [...entries.values()].map(
    ({ wantedBy, ...entry }) => `\n${JSON.stringify({ ...entry, claimants: wantedBy })}`,
  );
  return `"clusters":${JSON.stringify(Object.fromEntries([...clusters].filter(([id]) => used.has(id))))},
"tasks":${JSON.stringify(Object.fromEntries(tasks))},
"entries":[${lines.join(',')}\n]`;
}

export function stateText(lineage: string, serial: number, body: string): string {
  return `{"format":${FORMAT},"lineage":${JSON.stringify(lineage)},"serial":${serial},\n${body}}\n`;
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);

function isCluster(value: unknown): boolean {
  return (
    isDict(value) &&
    isText(value.server) &&
    isText(value.context ?? '') &&
    [value.kubeconfig ?? [], value.aliases ?? []].every(isTexts)
  );
}

function isEntry(value: unknown, clusters: object): boolean {
  return (
    isDict(value) &&
    [value.apiVersion, value.kind, value.namespace ?? '', value.name].every(isText) &&
    isText(value.cluster) &&
    Object.hasOwn(clusters, value.cluster) &&
    isTexts(value.claimants) &&
    (value.status === 'pending' || ((value.status === 'created' || value.status === 'adopted') && isText(value.uid)))
  );
}

export function parseState(text: string, location: string): { record: StateRecord; serial: number } {
  const corrupt = (why: string): RunbookError =>
    new RunbookError(`The state ${location} is corrupt: ${why}`, {
      hint: 'Restore it from a backup. Or move it away, and take objects back with `runbook state adopt`.',
    });
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch {
    throw corrupt(text.trim() === '' ? 'it is empty' : 'it is not JSON');
  }
  if (!isDict(stored) || typeof stored.format !== 'number') throw corrupt('it has no format version');
  if (stored.format > FORMAT) {
    throw new RunbookError(
      `The state ${location} has format version ${stored.format}, newer than this runbook's ${FORMAT}`,
      {
        hint: 'Upgrade runbook.',
      },
    );
  }
  const { format, lineage, serial, clusters, tasks, entries } = stored;
  if (format !== FORMAT || !isText(lineage) || typeof serial !== 'number') throw corrupt('its header is not valid');
  if (!isDict(clusters) || !Object.values(clusters).every(isCluster)) throw corrupt('its clusters are not valid');
  if (!isDict(tasks) || !isTexts(Object.values(tasks))) throw corrupt('its tasks are not valid');
  if (!Array.isArray(entries)) throw corrupt('it has no list of entries');
  const damaged = entries.findIndex((entry) => !isEntry(entry, clusters));
  if (damaged !== -1) throw corrupt(`entry ${damaged + 1} is not valid`);
  const record = {
    lineage,
    clusters: new Map(Object.entries(clusters as unknown as Record<string, ClusterAddress>)),
    tasks: new Map(Object.entries(tasks as Record<string, string>)),
    entries: new Map(
      (entries as unknown as StoredEntry[]).map(({ claimants, ...entry }) => [
        keyOf(entry),
        { ...entry, wantedBy: claimants },
      ]),
    ),
  };
  return { record, serial };
}
