import { ended, labelText, progressText, starting, stillGoing } from './phrases.ts';
import type { ChangeSummary, Envelope, EventBody, EventOf, HostStats } from './types.ts';

function summaryText({ add, change, remove, operation }: ChangeSummary): string {
  if (operation === 'plan') return `Plan: ${add} to add, ${change} to change, ${remove} to destroy.`;
  if (operation === 'destroy') return `Resources: ${remove} destroyed.`;
  return `Resources: ${add} added, ${change} changed, ${remove} destroyed.`;
}

const STAT_NAMES: readonly (keyof HostStats)[] = [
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
    case 'resource_status': {
      const { resource, state, reason } = event.status;
      return `${resource.addr}: ${state.replace('_', ' ')}${reason ? ` (${reason})` : ''}`;
    }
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
