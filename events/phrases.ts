/** The wording that events and views share. */
import { compactJson } from '../module_utils/json.ts';
import type { Action } from '../module_utils/resources.ts';
import type { Value } from '../module_utils/values.ts';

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

export function progressText({
  done,
  total,
  reason,
}: {
  readonly done?: number | undefined;
  readonly total?: number | undefined;
  readonly reason?: string | undefined;
}): string {
  const count = done === undefined || total === undefined ? undefined : `${done} of ${total}`;
  return [count, reason].filter(Boolean).join(': ');
}
