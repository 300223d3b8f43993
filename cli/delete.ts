import type { Command } from 'commander';
import { deleteRecorded } from '../engine/delete.ts';
import type { DeleteOptions } from '../engine/options.ts';
import { addDisplayFlags, type DisplayFlags, showSession } from './display.ts';
import { addClusterFlags, addRemovalFlags, addStateFlag } from './state-flags.ts';

type DeleteFlags = DisplayFlags & DeleteOptions;

export function define(command: Command, exit: (code: number) => void): void {
  command
    .argument('[address...]', 'delete only these, as `runbook state list` shows them')
    .option('--detailed-exitcode', 'exit with 3 if something that runbook created had to be kept');
  addClusterFlags(addRemovalFlags(addStateFlag(command)));
  addDisplayFlags(command).action(async (addresses: string[], flags: DeleteFlags) => {
    exit(await showSession('destroy', flags, (session) => deleteRecorded(session, { ...flags, addresses })));
  });
}
