import type { Command } from 'commander';
import { RunbookError } from '../module_utils/errors.ts';
import { type ClusterChoice, selectEntries } from '../state/addresses.ts';
import { Clusters } from '../state/clusters.ts';
import { settlePending } from '../state/live.ts';
import { addDisplayFlags, type DisplayFlags, showSession } from './display.ts';
import { EXIT } from '../engine/exit-codes.ts';
import type { StateOptions } from '../engine/options.ts';
import type { Session } from '../engine/session.ts';
import { addClusterFlags, addRemovalFlags, addStateFlag } from './state-flags.ts';
import {
  confirmRemoval,
  createRemoval,
  explainHolds,
  requireConsent,
  withBackend,
  withLockedStore,
} from '../engine/state-session.ts';

type DeleteFlags = DisplayFlags & StateOptions & ClusterChoice;

function deleteRecorded(session: Session, addresses: readonly string[], flags: DeleteFlags): Promise<number> {
  return withBackend(session, flags.state, async (backend, context) => {
    if (!(await backend.read('state'))) {
      context.warn(`There is no state at ${backend.location}, so there is nothing to delete.`);
      return EXIT.ok;
    }
    return withLockedStore(backend, 'delete', context, async (store) => {
      const clusters = new Clusters(store.record, context);
      await settlePending(store.record, clusters);
      const entries = selectEntries(store.record, addresses, flags);
      if (entries.length > 0) requireConsent(session, 'delete', flags);
      // Their guards hold any that is not empty, so these two need no flag here.
      const allow = ['Namespace', 'CRD', ...(flags.allow ?? [])] as const;
      const removal = createRemoval(
        session,
        { ...flags, allow },
        { store, clusters, context, reason: undefined, wanted: new Set() },
      );
      const deletes = await removal.survey(entries);
      await confirmRemoval(session, removal, deletes, flags);
      try {
        await removal.carryOut(deletes);
        if (removal.unanswered > 0) throw unanswered(removal.unanswered);
        explainHolds(session, removal.held);
      } catch (error) {
        return session.report(error, EXIT.failed);
      }
      if (store.record.entries.size === 0) store.record.tasks.clear();
      return EXIT.ok;
    });
  });
}

function unanswered(count: number): RunbookError {
  return new RunbookError(`${count} recorded resource${count === 1 ? '' : 's'} could not be checked, and stayed`, {
    hint: 'If the cluster was not reached, point KUBECONFIG or the K8S_AUTH_ variables at it. To give an entry up, use `runbook state forget ADDRESS`; for a cluster that is gone, `--all --cluster ID`.',
  });
}

export function define(command: Command, exit: (code: number) => void): void {
  command.argument('[address...]', 'only these, as `runbook state list` shows them');
  addClusterFlags(addRemovalFlags(addStateFlag(command)));
  addDisplayFlags(command).action(async (addresses: string[], flags: DeleteFlags) => {
    exit(await showSession('destroy', flags, (session) => deleteRecorded(session, addresses, flags)));
  });
}
