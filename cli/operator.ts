import type { Command } from 'commander';
import { EXIT } from '../engine/exit-codes.ts';
import { toDiagnostic } from '../events/diagnostics.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { detailsOf } from '../operator/log.ts';
import { exitNow, watchInterrupts } from './interrupts.ts';
import { addOperatorFlags, type OperatorFlags, operatorSettings } from './operator-flags.ts';
import { createLogSink } from './operator-log.ts';

export function define(command: Command): void {
  addOperatorFlags(command).action(async (flags: OperatorFlags) => {
    const sink = createLogSink(flags);
    const logFatal = (error: unknown): void => {
      const diagnostic = toDiagnostic(error);
      sink('error', diagnostic.summary, { ...detailsOf(diagnostic), fatal: true });
    };
    const abandon = (error?: Error): void => exitNow(error ? EXIT.error : EXIT.ok, () => error && logFatal(error));
    const interrupts = watchInterrupts();
    let code: number = EXIT.ok;
    try {
      const settings = operatorSettings(flags, process.cwd(), process.env);
      await (await import('../operator/operator.ts')).runOperator(settings, {
        sink,
        signal: interrupts.signal,
        abandon,
      });
    } catch (error) {
      logFatal(error);
      code = error instanceof RunbookError ? EXIT.error : EXIT.bug;
    }
    // A stray timer must not keep a pod alive that has stopped acting.
    exitNow(code);
  });
}
