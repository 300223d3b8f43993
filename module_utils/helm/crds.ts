/** A chart's crds/, which Helm installs once and never upgrades. */
import { ModuleError } from '../errors.ts';
import type { KubeClient } from '../k8s/client.ts';
import { isApiError } from '../k8s/errors.ts';
import { CRD } from '../k8s/preview-store.ts';
import { dictAt, dictsAt, groupKindOf, nameOf, liveIdentityOf, textAt, textsAt, without } from '../k8s/objects.ts';
import { CRDS, targetOf } from '../k8s/target.ts';
import { untilReady } from '../k8s/wait/goals.ts';
import { waitFor } from '../k8s/wait/wait.ts';
import type { Diff, Gate } from '../resources.ts';
import type { Dict } from '../values.ts';
import { departures } from './stated.ts';
import { parseManifest } from './manifest.ts';
import { canonical } from './tree.ts';

export interface CrdChange {
  readonly wanted: Dict;
  /** Absent when the cluster lacks it. */
  readonly live: Dict | undefined;
}

const ESTABLISHED_SECONDS = 60;
const AS_HELM = { query: { fieldManager: 'helm' } };

export function parseCrds(files: readonly string[]): Dict[] {
  return files
    .flatMap(parseManifest)
    .filter((object) => groupKindOf(object) === CRD)
    .map((crd) => ({ ...without(crd, 'status'), metadata: without(dictAt(crd, 'metadata'), 'creationTimestamp') }));
}

async function isOutdated(client: KubeClient, wanted: Dict, live: Dict): Promise<boolean> {
  const versions = (crd: Dict): Dict[] => dictsAt(crd, 'spec', 'versions');
  const differences = [
    ...departures(dictAt(wanted, 'spec'), live.spec),
    ...departures(versions(live), versions(wanted)),
  ];
  if (differences.length === 0) return false;
  try {
    const patched = await client.patch(targetOf(CRDS, wanted), 'merge', wanted, { ...AS_HELM, dryRun: true });
    return canonical(patched.spec) !== canonical(live.spec);
  } catch (error) {
    if (isApiError(error, 403, 422)) return true;
    throw error;
  }
}

/** The CRDs that the cluster lacks, or has in another form. */
export async function compareCrds(client: KubeClient, crds: readonly Dict[]): Promise<CrdChange[]> {
  const compare = async (wanted: Dict): Promise<CrdChange[]> => {
    const live = await client.get(targetOf(CRDS, wanted));
    return !live || (await isOutdated(client, wanted, live)) ? [{ wanted, live }] : [];
  };
  return (await Promise.all(crds.map(compare))).flat();
}

function refuseStranding({ wanted, live }: CrdChange): void {
  if (!live) return;
  const listed = dictsAt(wanted, 'spec', 'versions');
  const dropped = textsAt(live, 'status', 'storedVersions').filter(
    (name) => !listed.some((each) => each.name === name),
  );
  const refuse = (why: string, hint: string): never => {
    throw new ModuleError(
      `Refusing to upgrade the CRD ${nameOf(wanted)}: ${why}, which would strand its stored objects`,
      { hint },
    );
  };
  if (dropped.length > 0) {
    refuse(
      `the chart drops the stored version ${dropped.join(', ')}`,
      "Go through a chart that has both versions, write each object again, and remove the old one from the CRD's status.storedVersions.",
    );
  }
  const [before, after] = [live, wanted].map((crd) => textAt(crd, 'spec', 'scope'));
  const byHand = 'Export the objects, and replace the CRD by hand.';
  if (before !== after) refuse(`the chart changes its scope from ${before} to ${after}`, byHand);
  if (!listed.some((version) => version.served)) refuse('the chart serves no version of it', byHand);
}

function write(client: KubeClient, { wanted, live }: CrdChange, dryRun: boolean): Promise<Dict> {
  const target = targetOf(CRDS, wanted);
  const options = { ...AS_HELM, dryRun };
  return live ? client.patch(target, 'merge', wanted, options) : client.create(target, wanted, options);
}

/** Checks every change before making any, and gives their diffs. */
export async function applyCrds(client: KubeClient, changes: readonly CrdChange[], gate: Gate): Promise<Diff[]> {
  changes.forEach(refuseStranding);
  const previews = await Promise.all(changes.map((change) => write(client, change, true)));
  const diffs: Diff[] = [];
  for (const [index, change] of changes.entries()) {
    const { wanted, live } = change;
    const target = targetOf(CRDS, wanted);
    const resource = client.ref(target);
    const diff = { before: live ?? {}, after: previews[index] ?? wanted };
    // Helm leaves CRDs behind on uninstall, and so must a prune.
    await gate.claim(resource, 'patched', live && liveIdentityOf(live));
    await gate.change({ resource, action: live ? 'update' : 'create', reason: 'upgrade_crds', diff }, async () => {
      if (client.context.checkMode) return;
      const awaited = { target, goal: untilReady, current: await write(client, change, false) };
      const { state, reason } = await waitFor(client, awaited, { timeoutSeconds: ESTABLISHED_SECONDS });
      if (state === 'ready') return;
      throw new ModuleError(`The CRD ${target.name} was not established: ${reason}`, { result: { changed: true } });
    });
    diffs.push(diff);
  }
  return diffs;
}
