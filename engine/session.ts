import { RunbookError } from '../module_utils/errors.ts';
import type { Environment } from '../module_utils/files.ts';
import type { Clock, ModuleContext } from '../module_utils/module.ts';
import type { SecretSink } from '../module_utils/redaction.ts';
import { systemClock } from '../module_utils/clock.ts';
import { toDiagnostic } from '../events/diagnostics.ts';
import { Emitter, type Listener } from '../events/emitter.ts';
import type { ChangeSummary, Emit, HostStats } from '../events/types.ts';
import type { SharedResources } from '../module_utils/shared.ts';
import { EXIT } from './exit-codes.ts';
import type { Projects } from './projects.ts';

export interface SessionOptions {
  readonly operation: ChangeSummary['operation'];
  readonly listener: Listener;
  readonly cwd: string;
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly projects: Projects;
  /** What outlives the run, such as connections. */
  readonly pool: SharedResources;
  readonly clock?: Clock | undefined;
  /** Absent when there is nobody to ask. */
  readonly prompt?: ModuleContext['prompt'] | undefined;
  /** Reads a vault password, from a pipe too. */
  readonly askPassword?: ((question: string) => Promise<string | undefined>) | undefined;
}

/** One stream of events, from `version` to `recap`, around the work of any command. It never prints. */
export class Session implements SecretSink {
  readonly cwd: string;
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly projects: Projects;
  readonly pool: SharedResources;
  readonly clock: Clock;
  readonly emit: Emit;
  readonly secret: SecretSink['secret'];
  readonly prompt: SessionOptions['prompt'];
  readonly askPassword: SessionOptions['askPassword'];
  /** The runner counts into it as it goes, so the recap is right however the run ends. */
  readonly stats = new Map<string, HostStats>();
  readonly #emitter: Emitter;
  readonly #listeners: Listener[];
  readonly #cleanups: (() => unknown)[] = [];

  constructor(options: SessionOptions) {
    this.cwd = options.cwd;
    this.env = options.env;
    this.signal = options.signal;
    this.projects = options.projects;
    this.pool = options.pool;
    this.clock = options.clock ?? systemClock;
    this.prompt = options.prompt;
    this.askPassword = options.askPassword;
    this.#listeners = [options.listener];
    const listener: Listener = (event) => {
      for (const each of this.#listeners) each(event);
    };
    this.#emitter = new Emitter({ listener, clock: this.clock, operation: options.operation });
    this.emit = this.#emitter.emit;
    this.secret = this.#emitter.secret;
  }

  get changes(): ChangeSummary {
    return this.#emitter.changes;
  }

  isSecret(text: string): boolean {
    return this.#emitter.isSecret(text);
  }

  /** Gives the later events to one more listener. */
  listen(listener: Listener): void {
    this.#listeners.push(listener);
  }

  /** Has something cleaned up when the work ends, however it ends. */
  atEnd(cleanUp: () => unknown): void {
    this.#cleanups.push(cleanUp);
  }

  /** Runs the work, which gives an exit code, and ends the stream. A throw becomes a diagnostic. */
  async run(work: (session: Session) => Promise<number>): Promise<number> {
    let code: number;
    try {
      code = await work(this);
    } catch (error) {
      code = this.report(error, EXIT.error);
    }
    for (const cleanUp of this.#cleanups.toReversed()) await cleanUp();
    const interrupted = this.signal.aborted;
    const exitCode = interrupted ? EXIT.interrupted : code;
    this.#emitter.close(Object.fromEntries(this.stats), exitCode, interrupted);
    return exitCode;
  }

  /** Emits an error, and gives the exit code for it. */
  report(error: unknown, code: number): number {
    const isTheInterrupt = this.signal.aborted && (error === this.signal.reason || !(error instanceof RunbookError));
    if (!isTheInterrupt) this.emit({ type: 'diagnostic', diagnostic: toDiagnostic(error) });
    return error instanceof RunbookError ? code : EXIT.bug;
  }

  /** Ends the stream now, without waiting for the work. */
  abandon(exitCode: number): void {
    this.#emitter.close(Object.fromEntries(this.stats), exitCode, exitCode === EXIT.interrupted);
  }
}
