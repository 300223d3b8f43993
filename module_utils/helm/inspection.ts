/** What is done for a release that needs no deployment: look at its objects, and report or repair their drift. */
import { ModuleError, RunbookError } from '../errors.ts';
import { untilReady } from '../k8s/wait/goals.ts';
import { waitForAll } from '../k8s/wait/wait.ts';
import type { ModuleContext } from '../module.ts';
import type { Diff } from '../resources.ts';
import { type Request, timeoutSeconds } from './commands.ts';
import { type Drift, findDrift, repairDrift } from './drift.ts';
import { describeMember, isWorkload, listWorkloads, readMembers, type Workload, workloadsAmong } from './live.ts';
import { diffObjects, objectsOf } from './manifest.ts';
import type { Release } from './release.ts';

async function repair(
  { site, params }: Request,
  release: Release,
  drifts: readonly Drift[],
  diff: Diff,
  context: ModuleContext,
): Promise<void> {
  const { client } = site;
  await context.change({ resource: site.ref, action: 'update', reason: 'repairing drift', diff }, async (operation) => {
    if (context.checkMode) return;
    for (const [index, drift] of drifts.entries()) {
      await repairDrift(client, drift, release).catch((cause: unknown) => {
        if (!(cause instanceof RunbookError)) throw cause;
        throw new ModuleError(`Could not repair ${describeMember(drift)}: ${cause.message}`, {
          cause,
          result: { changed: index > 0 },
        });
      });
    }
    if (!params.wait) return;
    const awaited = drifts.flatMap((drift) => {
      const onReason = (reason: string): void => operation.waiting(`not ready: ${describeMember(drift)} (${reason})`);
      return drift.target && isWorkload(drift.wanted)
        ? [{ drift, target: drift.target, goal: untilReady, onReason }]
        : [];
    });
    const outcomes = await waitForAll(client, awaited, { timeoutSeconds: timeoutSeconds(params) });
    const unready = awaited.flatMap(({ drift }, index) =>
      outcomes[index]?.state === 'ready' ? [] : [`${describeMember(drift)} (${outcomes[index]?.reason})`],
    );
    if (unready.length > 0)
      throw new ModuleError(`Repaired, but not ready: ${unready.join(', ')}`, { result: { changed: true } });
  });
}

interface Inspection {
  readonly drift: readonly string[];
  readonly workloads: readonly Workload[];
  /** Present when drift was repaired. */
  readonly diff?: Diff;
}

/** One read of each object serves both the drift check and the list of workloads. */
export async function inspectRelease(request: Request, release: Release, context: ModuleContext): Promise<Inspection> {
  const { site, params } = request;
  const { client, ref } = site;
  if (params.drift === 'ignore') return { drift: [], workloads: await listWorkloads(client, release) };
  const members = await readMembers(client, objectsOf(release), ref.namespace);
  const drifts = await findDrift(client, members, release);
  const drift = drifts.map(({ summary }) => summary);
  if (drifts.length > 0) {
    const live = drifts.flatMap((each) => (each.live ? [each.live] : []));
    const restored = drifts.map((each) => each.restored);
    context.drift({
      resource: ref,
      action: 'update',
      reason: drift.join('; '),
      // A repair shows the same diff the other way round.
      diff: params.drift === 'repair' ? undefined : diffObjects(restored, live, ref.namespace),
    });
    if (params.drift === 'repair') {
      const diff = diffObjects(live, restored, ref.namespace);
      await repair(request, release, drifts, diff, context);
      return { drift, diff, workloads: await listWorkloads(client, release) };
    }
    context.warn(`Drift in the release ${ref.name}: ${drift.join('; ')}. Set drift: repair to restore it.`);
  }
  return { drift, workloads: await workloadsAmong(client, members) };
}
