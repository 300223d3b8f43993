import type { Command } from 'commander';
import { RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { adopt, type ClusterChoice, selectEntries } from '../state/addresses.ts';
import type { Backend } from '../state/backends/backend.ts';
import { connectByDefault } from '../state/clusters.ts';
import { breakLock } from '../state/lease.ts';
import { describeHolder } from '../state/lease-holder.ts';
import { clusterLabel, keyOf } from '../state/record.ts';
import { report } from '../state/report.ts';
import { showSession } from './display.ts';
import { EXIT } from '../engine/exit-codes.ts';
import type { Session } from '../engine/session.ts';
import { addClusterFlags, addJsonFlag, addStateFlag, type StateFlags } from './state-flags.ts';
import { readExisting, withBackend, withLockedStore } from '../engine/state-session.ts';

interface Request {
  readonly session: Session;
  readonly backend: Backend;
  readonly context: RunContext;
  readonly addresses: readonly string[];
  readonly flags: StateFlags & ClusterChoice & { readonly all?: boolean; readonly force?: boolean };
}

async function list({ session: { emit }, backend, context }: Request): Promise<void> {
  const { record } = await readExisting(backend);
  const lock = await backend.read('lock');
  if (lock) context.warn(`The state is locked by ${describeHolder(lock)}.`);
  if (record.entries.size === 0) emit({ type: 'log', text: 'The state records nothing.' });
  for (const entry of record.entries.values()) {
    const cluster = record.clusters.size > 1 ? record.clusters.get(entry.cluster) : undefined;
    const reason = [
      cluster && `in ${cluster.context ?? cluster.server}, cluster ${clusterLabel(entry.cluster)}`,
      entry.note,
    ]
      .filter(Boolean)
      .join('; ');
    report(emit, entry, entry.status, { reason: reason || undefined });
  }
}

async function forget({ session, backend, context, addresses, flags }: Request): Promise<void> {
  if (addresses.length > 0 === Boolean(flags.all)) throw new RunbookError('Give either addresses or --all');
  await readExisting(backend);
  await withLockedStore(backend, 'state forget', context, async (store) => {
    const entries = selectEntries(store.record, addresses, flags);
    for (const entry of entries) store.record.entries.delete(keyOf(entry));
    await store.save();
    for (const entry of entries) report(session.emit, entry, 'forgotten', { reason: 'it stays in its cluster' });
  });
}

async function adoptAll({ session, backend, context, addresses, flags }: Request): Promise<void> {
  const client = connectByDefault(context, { context: flags.context });
  await withLockedStore(backend, 'state adopt', context, async (store) => {
    for (const address of addresses) {
      const entry = await adopt(store.record, client, address);
      await store.save();
      report(session.emit, entry, 'adopted');
    }
  });
}

async function unlock({ session, backend, context, flags }: Request): Promise<void> {
  const holder = await breakLock(backend, flags.force ?? false, context);
  session.emit({ type: 'log', text: holder ? `Removed the lock of ${holder}.` : 'The state is not locked.' });
}

export function define(command: Command, exit: (code: number) => void): void {
  const verb = (name: string, description: string, run: (request: Request) => Promise<void>): Command => {
    const own = addJsonFlag(addStateFlag(command.command(name).description(description)));
    return own.action(async () => {
      const flags = own.opts<Request['flags']>();
      const work = (session: Session): Promise<void> =>
        withBackend(session, flags.state, (backend, context) =>
          run({ session, backend, context, addresses: own.args, flags }),
        );
      const display = { ...flags, namesClusters: name !== 'list' };
      exit(await showSession('plan', display, (session) => work(session).then(() => EXIT.ok)));
    });
  };
  verb('list', 'Show what is recorded, and why a prune kept any of it', list);
  addClusterFlags(verb('forget', 'Remove entries from the state, and leave their resources in the cluster', forget))
    .argument('[address...]', 'the entries to forget, as `runbook state list` shows them')
    .option('--all', 'forget every entry');
  verb('adopt', 'Record existing resources, so that runbook may prune and delete them', adoptAll)
    .argument('<address...>', 'Kind/NAMESPACE/NAME, Kind/NAME or release/NAMESPACE/NAME')
    .option('--context <name>', 'the kubeconfig context of their cluster');
  verb('unlock', 'Remove the lock of a run that has died', unlock).option(
    '--force',
    'remove it even if that run is still going',
  );
}
