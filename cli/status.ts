import type { Command } from 'commander';
import { reportStatus } from '../engine/status.ts';
import { showSession } from './display.ts';
import { addJsonFlag, addStateFlag, type StateFlags } from './state-flags.ts';

export function define(command: Command, exit: (code: number) => void): void {
  addJsonFlag(addStateFlag(command)).action(async (flags: StateFlags) => {
    exit(await showSession('plan', flags, (session) => reportStatus(session, flags)));
  });
}
