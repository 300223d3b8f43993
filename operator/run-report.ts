/** Turns the events of one run into log lines, and into what the status says. The events come masked. */
import type { EventOf, HostStats, RunEvent } from '../events/types.ts';
import type { Dict } from '../module_utils/values.ts';
import { detailsOf, type Log } from './log.ts';
import type { LoggedEvents } from './settings.ts';

const UNKNOWN_FAILURE = 'unknown playbook failure';

export interface ReportOptions {
  readonly log: Log;
  readonly loggedEvents: LoggedEvents;
  /** Whether every task's result is logged. */
  readonly withResults: boolean;
  /** The warnings that were logged at start-up, which each run would repeat. */
  readonly knownWarnings: ReadonlySet<string>;
}

export class RunReport {
  readonly #options: ReportOptions;
  readonly #failedTasks: EventOf<'task_complete'>[] = [];
  readonly #errors: string[] = [];
  #rescued = 0;
  #stats: ReadonlyMap<string, HostStats> = new Map();

  constructor(options: ReportOptions) {
    this.#options = options;
  }

  /** `stats` is what the run counts into. */
  follow(stats: ReadonlyMap<string, HostStats>): void {
    this.#stats = stats;
  }

  /** Read it after the run, when every secret that a message might hold is known. */
  get failureMessage(): string {
    const ofTasks = this.#failedTasks.map(({ result: { msg } }) => (typeof msg === 'string' ? msg : UNKNOWN_FAILURE));
    return [...ofTasks, ...this.#errors].join('\n') || UNKNOWN_FAILURE;
  }

  get counts(): Dict {
    const { ok = 0, changed = 0, skipped = 0, failed = 0, unreachable = 0 } = this.#stats.get('localhost') ?? {};
    return { ok, changed, skipped, failures: failed + unreachable };
  }

  readonly listener = (event: RunEvent): void => {
    const { log, loggedEvents, knownWarnings } = this.#options;
    if (event.type === 'task_complete') return this.#taskEnded(event);
    if (event.type === 'diagnostic') {
      const { severity, summary } = event.diagnostic;
      // A task's error has been logged with its end.
      if (severity === 'error' ? event.task : knownWarnings.has(summary)) return;
      if (severity === 'error') this.#errors.push(summary);
      return log.write(event['@level'], summary, detailsOf(event.diagnostic));
    }
    if (loggedEvents === 'everything') log.write(event['@level'], event['@message'], { event: event.type });
  };

  #taskEnded(event: Extract<RunEvent, { type: 'task_complete' }>): void {
    const { log, loggedEvents, withResults } = this.#options;
    const { task, item, status, diagnostic } = event;
    // A task is counted before its end is reported, which is the only sign that a block will rescue it.
    const rescued = [...this.#stats.values()].reduce((sum, host) => sum + host.rescued, 0);
    const failsRun = status === 'failed' && !event.ignored && !item && rescued === this.#rescued;
    if (!item) this.#rescued = rescued;
    if (failsRun) this.#failedTasks.push(event);
    const isWanted = loggedEvents === 'everything' || (loggedEvents === 'tasks' && status !== 'skipped');
    if (status !== 'failed' && !isWanted && !withResults) return;
    log.write(failsRun ? 'error' : status === 'failed' ? 'warn' : 'info', event['@message'], {
      task: task.name,
      status,
      ...(diagnostic && { error: diagnostic.summary, ...detailsOf(diagnostic) }),
      ...((withResults || event.show_result || status === 'failed') && { result: event.result }),
    });
  }
}
