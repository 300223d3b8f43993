/** The library. Each export is a lasting promise, so there are few. */
import type { EngineOptions } from './engine/engine.ts';
import { type Events, type Request, Runbook } from './engine/library.ts';
import type { DeleteOptions, PlanOptions, PlayOptions, StatusOptions } from './engine/options.ts';
import type { EventOf as BodyOf, RunEvent } from './events/types.ts';

export { Runbook } from './engine/library.ts';
export type { Diagnostic, HostStats, RunEvent, TaskRef } from './events/types.ts';
export * from './loader/plugins/api.ts';

/** The events of one type, as the operations yield them. */
export type EventOf<Type extends RunEvent['type']> = BodyOf<Type, RunEvent>;

export interface PlayRequest extends Request<PlayOptions>, EngineOptions {}
export interface PlanRequest extends Request<PlanOptions>, EngineOptions {}
export interface StatusRequest extends Request<StatusOptions>, EngineOptions {}
export interface DeleteRequest extends Request<DeleteOptions>, EngineOptions {}

/** Runs one operation on a `Runbook` of its own. */
async function* once(options: EngineOptions, operation: (runbook: Runbook) => Events): Events {
  const runbook = new Runbook(options);
  try {
    yield* operation(runbook);
  } finally {
    await runbook.close();
  }
}

export function play(playbooks: string | readonly string[], { cwd, env, ...request }: PlayRequest = {}): Events {
  return once({ cwd, env }, (runbook) => runbook.play(playbooks, request));
}

export function plan(playbooks: string | readonly string[], { cwd, env, ...request }: PlanRequest = {}): Events {
  return once({ cwd, env }, (runbook) => runbook.plan(playbooks, request));
}

export function status({ cwd, env, ...request }: StatusRequest = {}): Events {
  return once({ cwd, env }, (runbook) => runbook.status(request));
}

function deleteRecorded({ cwd, env, ...request }: DeleteRequest = {}): Events {
  return once({ cwd, env }, (runbook) => runbook.delete(request));
}

export { deleteRecorded as delete };
