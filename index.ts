/** The library. Each export is a lasting promise, so there are few. */
import { EventEmitter, on } from 'node:events';
import { resolve } from 'node:path';
import type { PlayOptions } from './engine/options.ts';
import type { Environment } from './module_utils/files.ts';
import type { EventOf as BodyOf, RunEvent } from './events/types.ts';

export * from './loader/plugins/api.ts';
export type { Diagnostic, HostStats, RunEvent, TaskRef } from './events/types.ts';

/** The events of one type, as `play` yields them. */
export type EventOf<Type extends RunEvent['type']> = BodyOf<Type, RunEvent>;

export interface PlayRequest extends Omit<PlayOptions, 'playbooks'> {
  /** Where relative paths start. The process's folder by default. */
  readonly cwd?: string | undefined;
  /** The whole environment of the run. The process's by default. */
  readonly env?: Environment | undefined;
  /** Aborting is as the first Ctrl-C: the stream goes on to its `recap`. */
  readonly signal?: AbortSignal | undefined;
}

/**
 * Runs playbooks and yields the events that `--json` would print, ending in `recap`, which holds the exit code. It
 * prints nothing, and a failure is an event, not a throw. Leaving the loop early interrupts the run and waits for it.
 */
export async function* play(
  playbooks: string | readonly string[],
  request: PlayRequest = {},
): AsyncGenerator<RunEvent, void, undefined> {
  const [{ Session }, { playPlaybooks }, { checkOptions }, { jsonLine }] = await Promise.all([
    import('./engine/session.ts'),
    import('./engine/play.ts'),
    import('./engine/options.ts'),
    import('./views/json.ts'),
  ]);
  const { cwd = '.', env = process.env, signal, ...options } = request;
  const left = new AbortController();
  const channel = new EventEmitter();
  const events = on(channel, 'event') as AsyncIterable<[RunEvent]>;
  const session = new Session({
    operation: request.check ? 'plan' : 'apply',
    // Through JSON, so that the caller gets plain data of its own, and none of the runner's values.
    listener: (event) => channel.emit('event', JSON.parse(jsonLine(event))),
    cwd: resolve(cwd),
    env: { ...env },
    signal: signal ? AbortSignal.any([signal, left.signal]) : left.signal,
  });
  const finished = session.run(() => {
    checkOptions(options);
    return playPlaybooks(session, { ...options, playbooks: [playbooks].flat() });
  });
  try {
    for await (const [event] of events) {
      yield event;
      if (event.type === 'recap') return;
    }
  } finally {
    left.abort();
    await finished;
  }
}
