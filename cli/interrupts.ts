import { RunbookError } from '../module_utils/errors.ts';
import { killRunningProcesses } from '../module_utils/process.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { exitAfterOutput, outputLost } from './output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** `npm run` and `timeout` pass on a signal that the terminal has already sent us, this many milliseconds later at most. */
const ECHO_WINDOW = 50;

export interface InterruptHooks {
  readonly onFirst?: () => void;
  /** The last thing to run before the process exits; it cannot wait. */
  readonly onSecond?: () => void;
}

export interface Interrupts {
  /** Aborts on the first interrupt, and when stdout is lost. */
  readonly signal: AbortSignal;
  /** Winds the work down as the first interrupt does. */
  abort(): void;
  stop(): void;
}

/** Kills our child processes and exits, whatever `lastWords` throws. */
export function exitNow(code: number, lastWords?: () => void): void {
  killRunningProcesses();
  try {
    lastWords?.();
  } finally {
    exitAfterOutput(code);
  }
}

/** The first interrupt asks the work to wind down. The second kills our child processes and exits. */
export function watchInterrupts({ onFirst, onSecond }: InterruptHooks = {}): Interrupts {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new RunbookError('Interrupted'));
  let firstAt: number | undefined;
  const onSignal = (): void => {
    if (firstAt === undefined) {
      firstAt = Date.now();
      onFirst?.();
      abort();
    } else if (Date.now() - firstAt > ECHO_WINDOW) {
      exitNow(EXIT.interrupted, onSecond);
    }
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  outputLost.addEventListener('abort', abort);
  return {
    signal: controller.signal,
    abort,
    stop() {
      for (const name of SIGNALS) process.off(name, onSignal);
      outputLost.removeEventListener('abort', abort);
    },
  };
}
