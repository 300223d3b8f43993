import { join } from 'node:path';
import { packageRoot } from '../../module_utils/package-root.ts';
import type { TaskRecord } from './run.ts';

/** Bookkeeping of one side, and notices whose wording is each program's own. */
const droppedFromResult =
  /^(_ansible_.*|invocation|(failed_when_suppressed_)?exception|warnings|deprecations|failed|skipped)$/;
/** Keys whose value is a clock reading or a counter of the machine or the cluster. */
const unrepeatable = /^(start|end|stop|delta|elapsed|duration|date|[amc]time|inode|resourceVersion)$/;
const timestamp = /\d{4}-\d\d-\d\d[T @]\d\d:\d\d:\d\d(\.\d+)?(Z| ?[+-]\d\d:?\d\d( UTC)?)?/g;
const uuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
/** Steps that only steer the run. The two programs report their success at different points. */
const steering = /^(include_tasks|include_role|import_tasks|import_role|meta)$/;

export function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value;
}

function normaliseValue(value: any, names: Record<string, string>, key = ''): any {
  const text = (original: string) =>
    Object.entries(names)
      .reduce((result, [name, actual]) => result.replaceAll(actual, `<${name}>`), original)
      .replace(timestamp, '<time>');
  if (Array.isArray(value)) return value.map((item) => normaliseValue(item, names));
  if (typeOf(value) === 'object') {
    const entries = Object.entries(value).filter(([name]) => name !== 'managedFields');
    return Object.fromEntries(entries.map(([name, item]) => [text(name), normaliseValue(item, names, name)]));
  }
  if (unrepeatable.test(key) || (key.endsWith('uid') && uuid.test(value))) return `<${typeOf(value)}>`;
  return typeof value === 'string' ? text(value) : value;
}

/** Only what a diff shows counts: Ansible also returns empty ones, and headers that name its temporary files. */
function shownDiffs(diff: any): unknown[] | undefined {
  const shown = [diff ?? []]
    .flat()
    .map(({ before, after }) => ({ before, after }))
    .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
  return shown.length > 0 ? shown : undefined;
}

function normaliseResult({ module, result }: TaskRecord, names: Record<string, string>, looped: boolean) {
  // The facts describe the moment and the process. A playbook compares the ones it needs with debug.
  if (module === 'gather_facts' || module === 'setup') return {};
  const kept = Object.fromEntries(Object.entries(result).filter(([key]) => !droppedFromResult.test(key)));
  // Each item has been compared already, as a record of its own.
  if (looped) delete kept.results;
  return normaliseValue({ changed: false, ...kept, diff: shownDiffs(kept.diff) }, names);
}

/** Takes out what must differ between two runs. `names` gives the text to hide, such as the scratch folder. */
export function normalise(records: TaskRecord[], names: Record<string, string>): TaskRecord[] {
  // Hosts run side by side, so only the order on each host is fixed.
  return records
    .toSorted((one, other) => one.host.localeCompare(other.host))
    .map((record, index, all) => ({
      ...record,
      name: normaliseValue(record.name, names),
      result: normaliseResult(record, names, !record.isItem && all[index - 1]?.isItem === true),
    }))
    .filter(({ module, status }) => !steering.test(module) || status === 'failed');
}

/** Also takes out what differs between two machines: where the project and temporary files are, and who runs it. */
export function normaliseMachine(records: TaskRecord[]): TaskRecord[] {
  const text = JSON.stringify(records)
    .replaceAll(join(packageRoot, 'tests'), '<tests>')
    .replace(/"\/[^"]*\/ansible-(?:tmp|local)-[^"]*"/g, '"<temporary file>"');
  return JSON.parse(text, (key, value) => (/^(uid|gid|owner|group)$/.test(key) ? `<${typeOf(value)}>` : value));
}
