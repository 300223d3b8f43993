/** The stored format: one JSON object, then a journal. Every later release must open it: see docs/state.md. */
import { RunbookError } from '../module_utils/errors.ts';
import { type Dict, isDict } from '../module_utils/values.ts';
import {
  type ClusterAddress,
  keyOf,
  type StateEntry,
  type StateRecord,
  type StoredProject,
  type StoredTask,
  type Want,
} from './record.ts';

export const FORMAT = 2;

/** Starts each line of the journal. No line of JSON can start with it. */
const JOURNAL_MARK = '+ ';

/** The record without its header, so that two saves can be compared. */
export function bodyText({ clusters, projects, entries }: StateRecord): string {
  const usedClusters = new Set<string>();
  const usedProjects = new Set<string>();
  // Most objects share their inputs with others, so each is stored once.
  const inputsTable = new Map<string, number>();
  const stored = ({ inputs, ...want }: Want): object => {
    if (!inputs) return want;
    usedProjects.add(inputs.project);
    const text = JSON.stringify(inputs);
    if (!inputsTable.has(text)) inputsTable.set(text, inputsTable.size);
    return { ...want, inputs: inputsTable.get(text) };
  };
  const lines = [...entries.values()].map(({ cluster, apiVersion, kind, namespace, name, status, uid, ...entry }) => {
    usedClusters.add(cluster);
    const { generated, since, note } = entry;
    const wantedBy = entry.wantedBy.map(stored);
    return JSON.stringify({
      cluster,
      apiVersion,
      kind,
      namespace,
      name,
      generated,
      status,
      uid,
      since,
      wantedBy,
      note,
    });
  });
  const storedProjects = [...projects]
    .filter(([id]) => usedProjects.has(id))
    .map(([id, project]) => [id, { ...project, tasks: Object.fromEntries(project.tasks) }]);
  const list = (items: Iterable<string>): string => `[${[...items].map((item) => `\n${item}`).join(',')}\n]`;
  return `"clusters":${JSON.stringify(Object.fromEntries([...clusters].filter(([id]) => usedClusters.has(id))))},
"projects":${JSON.stringify(Object.fromEntries(storedProjects))},
"inputs":${list(inputsTable.keys())},
"entries":${list(lines)}`;
}

export function stateText(lineage: string, serial: number, body: string): string {
  return `{"format":${FORMAT},"lineage":${JSON.stringify(lineage)},"serial":${serial},\n${body}}\n`;
}

/** It adds the entry to the record above it, or replaces the one with its address. */
export function journalLine(entry: StateEntry): string {
  return `${JOURNAL_MARK}${JSON.stringify(entry)}\n`;
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isTexts = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
const isMapOf = (value: unknown, isValid: (item: unknown) => boolean): value is Dict =>
  isDict(value) && Object.values(value).every(isValid);

function isCluster(value: unknown): boolean {
  if (!isDict(value)) return false;
  return (
    [value.server, value.context ?? ''].every(isText) && [value.kubeconfig ?? [], value.aliases ?? []].every(isTexts)
  );
}

function isTask(value: unknown): boolean {
  if (!isDict(value) || typeof value.edited !== 'number' || typeof value.changed !== 'number') return false;
  return isText(value.fingerprint) && isTexts(value.items ?? []) && isMapOf(value.files ?? {}, isText);
}

function isProject(value: unknown): boolean {
  if (!isDict(value) || typeof value.revision !== 'number') return false;
  return [value.playbook, value.folder, value.remote ?? ''].every(isText) && isMapOf(value.tasks, isTask);
}

function isInputs(value: unknown, projects: Dict): boolean {
  if (!isDict(value) || !isText(value.project) || !Object.hasOwn(projects, value.project)) return false;
  return (
    typeof value.revision === 'number' &&
    [value.host, value.inventory ?? '', value.runTime ?? ''].every(isText) &&
    isMapOf(value.selection ?? {}, isText) &&
    isTexts(value.setBy ?? [])
  );
}

function isWant(value: unknown, projects: Dict): boolean {
  if (!isDict(value) || !isText(value.task)) return false;
  const { items = [], inputs } = value;
  const isItem = (item: unknown): boolean =>
    isDict(item) && isText(item.loop) && isText(item.digest) && isTexts(item.setBy ?? []);
  return Array.isArray(items) && items.every(isItem) && (inputs === undefined || isInputs(inputs, projects));
}

function isEntry(value: unknown, clusters: Dict, projects: Dict): value is StateEntry {
  return (
    isDict(value) &&
    [value.apiVersion, value.kind, value.namespace ?? '', value.name].every(isText) &&
    isText(value.cluster) &&
    Object.hasOwn(clusters, value.cluster) &&
    Array.isArray(value.wantedBy) &&
    value.wantedBy.every((want) => isWant(want, projects)) &&
    (value.status === 'pending' || ((value.status === 'created' || value.status === 'adopted') && isText(value.uid)))
  );
}

/** Format 1 has only the keys of the tasks that want an entry. */
function fromFormat1(entry: unknown): unknown {
  if (!isDict(entry) || !isTexts(entry.claimants)) return undefined;
  const { claimants, ...rest } = entry;
  return { ...rest, wantedBy: claimants.map((task) => ({ task })) };
}

function withInputs(entry: unknown, table: readonly unknown[]): unknown {
  if (!isDict(entry) || !Array.isArray(entry.wantedBy)) return undefined;
  const wantedBy = entry.wantedBy.map((want) =>
    isDict(want) && typeof want.inputs === 'number' ? { ...want, inputs: table[want.inputs] ?? null } : want,
  );
  return { ...entry, wantedBy };
}

export interface ParsedState {
  readonly record: StateRecord;
  readonly serial: number;
  /** It is in this format, and has no journal. */
  readonly isCompact: boolean;
}

export function parseState(text: string, location: string): ParsedState {
  const corrupt = (why: string): RunbookError =>
    new RunbookError(`The state ${location} is corrupt: ${why}`, {
      hint: 'Restore it from a backup. Or move it away, and take objects back with `runbook state adopt`.',
    });
  const parse = (json: string): unknown => {
    try {
      return JSON.parse(json);
    } catch {
      throw corrupt(text.trim() === '' ? 'it is empty' : 'it is not JSON');
    }
  };
  const [head = '', ...journal] = text.split(/^\+ ?/m);
  const stored = parse(head);
  if (!isDict(stored) || typeof stored.format !== 'number') throw corrupt('it has no format version');
  const { format, lineage, serial, clusters, projects = {}, inputs = [], entries } = stored;
  if (format > FORMAT) {
    const message = `The state ${location} has format version ${format}, newer than this runbook's ${FORMAT}`;
    throw new RunbookError(message, { hint: 'Upgrade runbook.' });
  }
  if (![1, FORMAT].includes(format) || !isText(lineage) || typeof serial !== 'number')
    throw corrupt('its header is not valid');
  if (!isMapOf(clusters, isCluster)) throw corrupt('its clusters are not valid');
  if (!isMapOf(projects, isProject) || !Array.isArray(inputs)) throw corrupt('its projects are not valid');
  if (!Array.isArray(entries)) throw corrupt('it has no list of entries');

  // A line with no end was cut off by a crash, so its create was never sent.
  const journaled = journal.filter((line) => line.endsWith('\n')).map(parse);
  const all = [
    ...entries.map((entry) => (format === 1 ? fromFormat1(entry) : withInputs(entry, inputs))),
    ...journaled,
  ];
  const record: StateRecord = {
    lineage,
    clusters: new Map(Object.entries(clusters as unknown as Record<string, ClusterAddress>)),
    projects: new Map(),
    entries: new Map(),
  };
  for (const [index, entry] of all.entries()) {
    if (!isEntry(entry, clusters, projects)) throw corrupt(`entry ${index + 1} is not valid`);
    record.entries.set(keyOf(entry), entry);
  }
  type Stored = Omit<StoredProject, 'tasks'> & { tasks: Record<string, StoredTask> };
  for (const [id, project] of Object.entries(projects as unknown as Record<string, Stored>)) {
    record.projects.set(id, { ...project, tasks: new Map(Object.entries(project.tasks)) });
  }
  return { record, serial, isCompact: format === FORMAT && journal.length === 0 };
}
