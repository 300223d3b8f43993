import { compactJson } from '../module_utils/json.ts';
import type { Action } from '../module_utils/resources.ts';
import type { Value } from '../module_utils/values.ts';
import type { ChangeSummary, Envelope, EventBody, EventOf, HostStats } from './events.ts';

const VERBS: Readonly<Record<Action | 'read' | 'run', { start: string; progress: string; noun: string }>> = {
  create: { start: 'Creating', progress: 'creating', noun: 'Creation' },
  update: { start: 'Modifying', progress: 'modifying', noun: 'Modifications' },
  replace: { start: 'Replacing', progress: 'replacing', noun: 'Replacement' },
  delete: { start: 'Destroying', progress: 'destroying', noun: 'Destruction' },
  read: { start: 'Refreshing', progress: 'refreshing', noun: 'Refresh' },
  run: { start: 'Running', progress: 'running', noun: 'Run' },
};

type Verb = keyof typeof VERBS;

/** Whole seconds, as `3s`, `1m4s` or `1h0m2s`. */
export function formatDuration(seconds: number): string {
  const whole = Math.floor(seconds);
  const hours = whole >= 3600 ? `${Math.floor(whole / 3600)}h` : '';
  const minutes = whole >= 60 ? `${Math.floor(whole / 60) % 60}m` : '';
  return `${hours}${minutes}${whole % 60}s`;
}

export function starting(verb: Verb): string {
  return `${VERBS[verb].start}...`;
}

export function stillGoing(verb: Verb, seconds: number, reason?: string): string {
  return `Still ${VERBS[verb].progress}... [${formatDuration(seconds)} elapsed]${reason ? ` ${reason}` : ''}`;
}

export function ended(verb: Verb, outcome: 'complete' | 'errored', seconds?: number): string {
  return `${VERBS[verb].noun} ${outcome}${seconds === undefined ? '' : ` after ${formatDuration(seconds)}`}`;
}

export function labelText(label: Value): string {
  return typeof label === 'string' ? label : compactJson(label);
}

export function progressText({ done, total, reason }: EventOf<'task_progress'>): string {
  const count = done === undefined || total === undefined ? undefined : `${done} of ${total}`;
  return [count, reason].filter(Boolean).join(': ');
}

export function summaryText({ add, change, remove, operation }: ChangeSummary): string {
  if (operation === 'plan') return `Plan: ${add} to add, ${change} to change, ${remove} to destroy.`;
  if (operation === 'destroy') return `Resources: ${remove} destroyed.`;
  return `Resources: ${add} added, ${change} changed, ${remove} destroyed.`;
}

export const STAT_NAMES: readonly (keyof HostStats)[] = [
  'ok',
  'changed',
  'unreachable',
  'failed',
  'skipped',
  'rescued',
  'ignored',
];

export function messageOf(event: EventBody): string {
  switch (event.type) {
    case 'version':
      return `runbook ${event.runbook}`;
    case 'play_start':
      return `Play: ${event.play.name}`;
    case 'task_start':
      return `${event.task.name} [${event.task.host}]: ${starting('run')}`;
    case 'task_retry':
      return `${event.task.name} [${event.task.host}]: Retrying (${event.retries_left} retries left)`;
    case 'task_progress':
      return `${event.task.name} [${event.task.host}]: ${stillGoing('run', event.elapsed_seconds, progressText(event))}`;
    case 'task_complete': {
      const item = event.item ? ` (item=${labelText(event.item.label)})` : '';
      return `${event.task.name} [${event.task.host}]${item}: ${event.status}${event.ignored ? ' (ignored)' : ''}`;
    }
    case 'diagnostic':
      return `${event.diagnostic.severity === 'error' ? 'Error' : 'Warning'}: ${event.diagnostic.summary}`;
    case 'log':
      return event.text;
    case 'planned_change':
      return `${event.change.resource.addr}: Plan to ${event.change.action}`;
    case 'resource_drift':
      return `${event.change.resource.addr}: Drift detected (${event.change.action})`;
    case 'action_start':
      return `${event.hook.action.addr}: ${starting('run')} (triggered by ${event.hook.triggered_by.join(', ')})`;
    case 'action_progress':
      return `${event.hook.action.addr}: ${event.hook.message}`;
    case 'action_complete':
      return `${event.hook.action.addr}: ${ended('run', 'complete')}`;
    case 'action_errored':
      return `${event.hook.action.addr}: ${ended('run', 'errored')}: ${event.hook.error}`;
    case 'change_summary':
      return summaryText(event.changes);
    case 'recap':
      return recapText(event);
    default:
      return `${event.hook.resource.addr}: ${hookText(event)}`;
  }
}

function hookText(event: Extract<EventBody, { readonly hook: { readonly resource: unknown } }>): string {
  switch (event.type) {
    case 'refresh_start':
      return starting('read');
    case 'refresh_complete':
      return ended('read', 'complete');
    case 'apply_start':
      return starting(event.hook.action);
    case 'apply_progress':
      return stillGoing(event.hook.action, event.hook.elapsed_seconds, event.hook.reason);
    case 'resource_waiting':
      return `Waiting: ${event.hook.reason}`;
    case 'apply_complete': {
      const { action, elapsed_seconds, id_key, id_value } = event.hook;
      return ended(action, 'complete', elapsed_seconds) + (id_key && id_value ? ` [${id_key}=${id_value}]` : '');
    }
    case 'apply_errored':
      return ended(event.hook.action, 'errored', event.hook.elapsed_seconds);
    case 'provision_start':
      return `${starting('run')} (${event.hook.provisioner})`;
    case 'provision_progress':
      return `(${event.hook.provisioner}): ${event.hook.output}`;
    case 'provision_complete':
      return ended('run', 'complete');
    case 'provision_errored':
      return ended('run', 'errored');
  }
}

function recapText({ hosts, interrupted }: EventOf<'recap'>): string {
  const totals = STAT_NAMES.map((name) => `${name}=${Object.values(hosts).reduce((sum, host) => sum + host[name], 0)}`);
  return `${interrupted ? 'Interrupted' : 'Recap'}: ${totals.join(' ')}`;
}

export function levelOf(event: EventBody): Envelope['@level'] {
  if (event.type === 'diagnostic') return event.diagnostic.severity === 'error' ? 'error' : 'warn';
  if (event.type === 'task_complete' && event.status === 'failed') return event.ignored ? 'warn' : 'error';
  if (event.type === 'task_retry' || event.type === 'resource_drift') return 'warn';
  return event.type.endsWith('_errored') ? 'error' : 'info';
}
