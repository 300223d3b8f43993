import { RunbookError } from '../module_utils/errors.ts';
import { selectEntries } from '../state/addresses.ts';
import { Clusters } from '../state/clusters.ts';
import { settlePending } from '../state/live.ts';
import { EXIT, EXIT_KEPT } from './exit-codes.ts';
import type { DeleteOptions } from './options.ts';
import type { Session } from './session.ts';
import {
  confirmRemoval,
  createRemoval,
  explainHolds,
  requireConsent,
  withBackend,
  withLockedStore,
} from './state-session.ts';

/** Deletes what a state records as created, and gives the exit code. */
export function deleteRecorded(session: Session, options: DeleteOptions): Promise<number> {
  return withBackend(session, options.state, async (backend, context) => {
    if (!(await backend.read('state'))) {
      context.warn(`There is no state at ${backend.location}, so there is nothing to delete.`);
      return EXIT.ok;
    }
    return withLockedStore(backend, 'delete', context, async (store) => {
      const clusters = new Clusters(store.record, context);
      await settlePending(store.record, clusters);
      const entries = selectEntries(store.record, options.addresses ?? [], options);
      if (entries.length > 0) requireConsent(session, 'delete', options);
      // Their guards hold any that is not empty, so these two need no flag here.
      const allow = ['Namespace', 'CRD', ...(options.allow ?? [])] as const;
      const removal = createRemoval(
        session,
        { ...options, allow },
        { store, clusters, context, reason: undefined, wanted: new Set() },
      );
      const deletes = await removal.survey(entries);
      await confirmRemoval(session, removal, deletes, options);
      try {
        await removal.carryOut(deletes);
        if (removal.unanswered > 0) throw unanswered(removal.unanswered);
        explainHolds(session, removal.held);
      } catch (error) {
        return session.report(error, EXIT.failed);
      }
      return options.detailedExitcode && removal.held > 0 ? EXIT_KEPT : EXIT.ok;
    });
  });
}

function unanswered(count: number): RunbookError {
  return new RunbookError(`${count} recorded resource${count === 1 ? '' : 's'} could not be checked, and stayed`, {
    hint: 'If the cluster was not reached, point KUBECONFIG or the K8S_AUTH_ variables at it. To give an entry up, use `runbook state forget ADDRESS`; for a cluster that is gone, `--all --cluster ID`.',
  });
}
