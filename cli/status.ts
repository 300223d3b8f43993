import type { Command } from 'commander';
import type { StatusOptions } from '../engine/options.ts';
import { reportStatus } from '../engine/status.ts';
import { showSession } from './display.ts';
import { positiveInteger } from './play-flags.ts';
import { addJsonFlag, addStateFlag, type StateFlags } from './state-flags.ts';

export function define(command: Command, exit: (code: number) => void): void {
  command
    .option('--wait', 'wait until everything is ready, and fail if the time runs out')
    .option('--wait-timeout <seconds>', 'wait, for this long at most (default: 300)', positiveInteger)
    .option('--detailed-exitcode', 'exit with 0 if all is ready, 2 if something is not, 1 for an error');
  addStateFlag(addJsonFlag(command)).action(async (flags: StateFlags & StatusOptions) => {
    exit(await showSession('plan', flags, (session) => reportStatus(session, flags)));
  });
}
