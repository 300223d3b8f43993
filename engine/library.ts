/** The engine's operations as streams of events, for programs. Each loads its code when it is first used. */
import { EventEmitter, on } from 'node:events';
import { jsonLine } from '../events/json.ts';
import type { ChangeSummary, RunEvent } from '../events/types.ts';
import type { Engine, EngineOptions } from './engine.ts';
import { checkOptions, type DeleteOptions, type PlanOptions, type PlayOptions, type StatusOptions } from './options.ts';
import type { Session } from './session.ts';

export type Events = AsyncGenerator<RunEvent, void, undefined>;

export type Request<Options> = Omit<Options, 'playbooks'> & {
  /** Aborting is as the first Ctrl-C: the stream goes on to its `recap`. */
  readonly signal?: AbortSignal | undefined;
};

/**
 * Each operation yields the events that `--json` would print, ending in `recap`, which holds the exit code. It prints
 * nothing, and a failure is an event, not a throw. Leaving the loop early interrupts the run and waits for it.
 */
export class Runbook {
  readonly #options: EngineOptions;
  #engine: Promise<Engine> | undefined;

  constructor({ cwd = process.cwd(), env = process.env }: EngineOptions = {}) {
    this.#options = { cwd, env: { ...env } };
  }

  play(playbooks: string | readonly string[], { signal, ...options }: Request<PlayOptions> = {}): Events {
    return this.#stream(options.check ? 'plan' : 'apply', signal, async (session) => {
      checkOptions('play', options);
      return (await import('./play.ts')).playPlaybooks(session, { ...options, playbooks: [playbooks].flat() });
    });
  }

  plan(playbooks: string | readonly string[], { signal, ...options }: Request<PlanOptions> = {}): Events {
    return this.#stream('plan', signal, async (session) => {
      checkOptions('plan', options);
      return (await import('./plan.ts')).planPlaybooks(session, { ...options, playbooks: [playbooks].flat() });
    });
  }

  status({ signal, ...options }: Request<StatusOptions> = {}): Events {
    return this.#stream('plan', signal, async (session) => {
      checkOptions('status', options);
      return (await import('./status.ts')).reportStatus(session, options);
    });
  }

  delete({ signal, ...options }: Request<DeleteOptions> = {}): Events {
    return this.#stream('destroy', signal, async (session) => {
      checkOptions('delete', options);
      return (await import('./delete.ts')).deleteRecorded(session, options);
    });
  }

  /** Closes the connections that its runs have left open. */
  async close(): Promise<void> {
    const engine = this.#engine;
    this.#engine = undefined;
    await (await engine)?.close();
  }

  async *#stream(
    operation: ChangeSummary['operation'],
    signal: AbortSignal | undefined,
    work: (session: Session) => Promise<number>,
  ): Events {
    this.#engine ??= import('./engine.ts').then(({ Engine }) => new Engine(this.#options));
    const stopped = new AbortController();
    const channel = new EventEmitter();
    const events = on(channel, 'event') as AsyncIterable<[RunEvent]>;
    const session = (await this.#engine).session({
      operation,
      // Through JSON, so that the caller gets plain data of its own, and none of the runner's values.
      listener: (event) => channel.emit('event', JSON.parse(jsonLine(event))),
      signal: stopped.signal,
    });
    // `AbortSignal.any` would tie every run to a signal that may live as long as the program.
    const stop = (): void => stopped.abort(signal?.reason);
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    const finished = session.run(work);
    try {
      for await (const [event] of events) {
        yield event;
        if (event.type === 'recap') return;
      }
    } finally {
      signal?.removeEventListener('abort', stop);
      stopped.abort();
      await finished;
    }
  }
}
