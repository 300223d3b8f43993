/** Joins a state to a run of playbooks: it records as the run goes, and prunes or lists leftovers at the end. */
import { dirname } from 'node:path';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { SharedResources } from '../module_utils/shared.ts';
import { addressOf } from '../runner/tracking/gate.ts';
import type { RunOptions } from '../runner/options.ts';
import { deleteCommand } from '../state/addresses.ts';
import { openBackend } from '../state/backends/open.ts';
import { Clusters } from '../state/clusters.ts';
import { whyTooLarge } from '../state/decide.ts';
import { StateLedger, UNWANTED } from '../state/ledger.ts';
import { settlePending } from '../state/live.ts';
import { report } from '../state/report.ts';
import { Store } from '../state/store.ts';
import { EXIT } from './exit-codes.ts';
import type { PlaySettings } from './options.ts';
import type { PreparedRun } from './prepare.ts';
import type { Session } from './session.ts';
import { confirmRemoval, createContext, createRemoval, explainHolds, requireConsent } from './state-session.ts';

function limitingFlag({ tags, skipTags, startAtTask, limit }: RunOptions): string | undefined {
  const flags = {
    '--tags': tags?.length,
    '--skip-tags': skipTags?.length,
    '--start-at-task': startAtTask,
    '--limit': limit,
  };
  return Object.entries(flags).find(([, given]) => given)?.[0];
}

export interface StateHooks {
  readonly ledger: StateLedger;
  /** Runs after the plays, however they went. Given the exit code so far, it gives the final one. */
  afterPlays(exitCode: number): Promise<number>;
  close(): Promise<void>;
}

interface RunWithState {
  readonly session: Session;
  readonly settings: PlaySettings;
  readonly context: RunContext;
  readonly store: Store;
  readonly ledger: StateLedger;
}

async function conclude({ session, settings, context, store, ledger }: RunWithState, code: number): Promise<number> {
  const { emit } = session;
  const clusters = new Clusters(store.record, context, ledger.connections);
  if (!session.signal.aborted) await settlePending(store.record, clusters);
  const verdicts = [...ledger.conclude()].filter(([, { action }]) => action !== 'wanted');
  await store.save();
  if (verdicts.length === 0) return code;
  if (ledger.run.pruneBlocked !== undefined) {
    if (settings.prune || settings.plan)
      context.warn(`Nothing is pruned: ${ledger.run.pruneBlocked}. Recorded resources held: ${verdicts.length}.`);
    return code;
  }
  const kept = verdicts.flatMap(([entry, verdict]) => (verdict.action === 'keep' ? [{ entry, ...verdict }] : []));
  // A prune lists what it deletes under a heading of its own.
  const hasList = kept.length > 0 || !settings.prune || settings.plan;
  emit({ type: 'log', text: hasList ? '\nRecorded, and named by no task in this run:' : '' });
  for (const { entry, reason } of kept) report(emit, entry, 'held', { reason });
  if ((settings.prune || settings.plan) && kept.length > 0) {
    const commands = kept.map(({ entry }) => `  ${deleteCommand(store, entry)}`);
    emit({ type: 'log', text: ['To delete one that is no longer wanted:', ...commands].join('\n') });
  }
  const unwanted = verdicts.filter(([, { action }]) => action === 'prune').map(([entry]) => entry);
  if (!settings.prune && !settings.plan) {
    for (const entry of unwanted) report(emit, entry, 'leftover', { reason: `${UNWANTED}; --prune deletes it` });
    return code;
  }

  const reason = settings.prune ? UNWANTED : `${UNWANTED}; with --prune`;
  const removal = createRemoval(session, settings, {
    store,
    clusters,
    context,
    reason,
    wanted: ledger.run.touchedUids,
  });
  const deletes = await removal.survey(unwanted);
  const tooMuch = settings.allowMassPrune
    ? undefined
    : whyTooLarge(deletes.length, ledger.entriesBefore, ledger.run.namesEarlierEntry);
  if (tooMuch !== undefined) {
    const hint = 'Check the state and the variables. If this is meant, add --allow-mass-prune.';
    if (context.checkMode) context.warn(`A prune would delete ${tooMuch}. ${hint}`);
    else {
      for (const { entry } of deletes) report(emit, entry, 'held', { reason: 'the prune is too large' });
      throw new RunbookError(`Nothing was pruned, as that would delete ${tooMuch}`, { hint });
    }
  }
  if (!context.checkMode) await confirmRemoval(session, removal, deletes, settings);
  await removal.carryOut(deletes);
  explainHolds(session, removal.held);
  return removal.unanswered > 0 ? EXIT.failed : code;
}

export async function openStateHooks(
  session: Session,
  settings: PlaySettings,
  location: string,
  { project, options }: PreparedRun,
): Promise<StateHooks> {
  const previews = Boolean(settings.check || settings.plan);
  const limitedBy = limitingFlag(options);
  if (settings.prune && limitedBy) {
    throw new RunbookError(`--prune cannot be used with ${limitedBy}`, {
      hint: 'Only a run of the whole playbook shows what it no longer wants.',
    });
  }
  if (settings.prune && !previews) requireConsent(session, '--prune', settings);

  const shared = new SharedResources(session.pool);
  const context = createContext(session, options.env, previews, shared);
  const store = await openBackend(location, context)
    .then((backend) => (previews ? Store.read(backend) : Store.lock(backend, 'play', context)))
    .catch(async (error: unknown) => {
      await shared.dispose();
      throw error;
    });
  const ledger = new StateLedger({
    store,
    place: {
      playbooks: project.playbooks.map(({ file }) => file),
      inventory: options.inventory.sources,
      stateFolder: store.backend.isRemote ? undefined : dirname(location),
    },
    cwd: session.cwd,
    clock: session.clock,
    isSecret: (text) => session.isSecret(text),
    warn: (message) => context.warn(message),
    vanished(resource) {
      const change = {
        resource: addressOf(resource),
        action: 'delete',
        reason: 'it was deleted outside runbook',
      } as const;
      if (previews) session.emit({ type: 'resource_drift', change });
    },
  });
  if (limitedBy) ledger.blockPrune(`the run was limited by ${limitedBy}`);
  const run = { session, settings, context, store, ledger };
  let reported: string | undefined;
  return {
    ledger,
    afterPlays: (code) =>
      conclude(run, code).catch((error: unknown) => {
        reported = errorMessage(error);
        return session.report(error, EXIT.failed);
      }),
    async close() {
      try {
        await store.close();
      } catch (error) {
        // A save that has just failed will fail again.
        if (errorMessage(error) !== reported) throw error;
      } finally {
        await shared.dispose();
      }
    },
  };
}
