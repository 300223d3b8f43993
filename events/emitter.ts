import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KnownSecrets } from './known-secrets.ts';
import type { Clock } from '../module_utils/module.ts';
import { packageRoot } from '../module_utils/package-root.ts';
import type { SecretOrigin } from '../module_utils/redaction.ts';
import { ChangeCount } from './change-count.ts';
import type { ChangeSummary, Emit, EventBody, HostStats, RunEvent } from './types.ts';
import { InFlight } from './in-flight.ts';
import { EventMasker } from './masking.ts';
import { levelOf, messageOf } from './messages.ts';
import { createSnippetReader } from './snippets.ts';

/** The version of the event format. An addition raises the minor number, and a breaking change the major. */
const UI_VERSION = '1.1';

export type Listener = (event: RunEvent) => void;

export interface EmitterOptions {
  readonly listener: Listener;
  readonly clock: Clock;
  readonly operation: ChangeSummary['operation'];
}

export function runbookVersion(): string {
  return (JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')) as { version: string }).version;
}

/** The event stream of one run. It opens with `version`, masks each event once, and closes with `recap`. */
export class Emitter {
  readonly #options: EmitterOptions;
  readonly #secrets = new KnownSecrets();
  readonly #masker = new EventMasker(this.#secrets);
  readonly #addSnippet = createSnippetReader();
  readonly #inFlight: InFlight;
  readonly #started: number;
  readonly #changes = new ChangeCount();
  #closed = false;
  #stamped = { time: Number.NaN, text: '' };

  constructor(options: EmitterOptions) {
    this.#options = options;
    this.#started = options.clock.now();
    this.#inFlight = new InFlight(this.emit, options.clock);
    this.emit({ type: 'version', runbook: runbookVersion(), ui: UI_VERSION });
  }

  readonly secret = (text: string, origin?: SecretOrigin): void => this.#secrets.add(text, origin);

  /** Whether all or part of a text is known as a secret. */
  readonly isSecret = (text: string): boolean => this.#secrets.mask(text) !== text;

  readonly emit: Emit = (event) => {
    if (this.#closed) return;
    this.#inFlight.observe(event);
    this.#count(event);
    const shown = this.#withSnippet(event);
    this.#publish(shown);
    // As in Terraform, a reader can find every error by looking at diagnostics alone.
    if (shown.type === 'task_complete' && shown.diagnostic && !shown.item && !shown.ignored) {
      this.#publish({ type: 'diagnostic', task: shown.task, diagnostic: shown.diagnostic });
    }
  };

  #publish(event: EventBody): void {
    // The envelope comes first in a line of JSON, but its message can be made only from the masked event.
    const whole = {
      '@level': levelOf(event),
      '@message': '',
      '@module': 'runbook.ui' as const,
      '@timestamp': this.#timestamp(),
    };
    const masked = this.#masker.maskInto(whole, event);
    masked['@message'] = messageOf(masked);
    this.#options.listener(masked);
  }

  /** Formatting a date is slow, and most events share their millisecond with the one before. */
  #timestamp(): string {
    const time = Math.floor(this.#options.clock.now());
    if (time !== this.#stamped.time) this.#stamped = { time, text: new Date(time).toISOString().replace('Z', '000Z') };
    return this.#stamped.text;
  }

  /** The objects and releases changed so far; in a preview, those that would be. */
  get changes(): ChangeSummary {
    return this.#changes.summary(this.#options.operation);
  }

  /** Ends the stream. Only the first call counts, and later events are dropped. */
  close(hosts: Readonly<Record<string, HostStats>>, exitCode: number, interrupted: boolean): void {
    this.#inFlight.settle(interrupted ? 'Interrupted' : 'The run ended first');
    this.emit({ type: 'change_summary', changes: this.changes });
    const elapsed_seconds = (this.#options.clock.now() - this.#started) / 1000;
    this.emit({ type: 'recap', hosts, exit_code: exitCode, interrupted, elapsed_seconds });
    this.#closed = true;
  }

  #count(event: EventBody): void {
    if (event.type === 'planned_change' && this.#options.operation === 'plan')
      this.#changes.add(event.change.action, event.object);
    if (event.type === 'apply_complete' || (event.type === 'apply_errored' && event.hook.written)) {
      this.#changes.add(event.hook.action);
    }
  }

  #withSnippet(event: EventBody): EventBody {
    if (!('diagnostic' in event) || !event.diagnostic) return event;
    // The source line of a no_log task may hold the very value that it hides.
    if ('result' in event && 'censored' in event.result) return event;
    return { ...event, diagnostic: this.#addSnippet(event.diagnostic) };
  }
}
