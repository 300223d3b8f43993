/** Installs or upgrades a release, through the gate. */
import { notePreviewed, noteWritten } from '../k8s/preview-store.ts';
import type { ModuleContext } from '../module.ts';
import { learnSecret } from '../redaction.ts';
import type { Change, Diff, Operation } from '../resources.ts';
import { helmFailure, type HelmOutput } from './binary.ts';
import { chartDependencies, subcharts } from './chart.ts';
import { deployCommand, isInstalled, type Request } from './commands.ts';
import { formatFingerprint } from './fingerprint.ts';
import { listWorkloads } from './live.ts';
import { byAddress, deployedObjects, diffObjects, learnSecrets } from './manifest.ts';
import { previewRelease } from './preview.ts';
import { followRollout } from './progress.ts';
import { markFailed, type Release, readRelease, statusOf } from './release.ts';
import { uninterrupted } from './site.ts';
import { chartAsGiven } from './source.ts';
import type { LoadedChart } from './verdict.ts';

export interface Deployment extends Omit<HelmOutput, 'rc'> {
  /** Absent in check mode. */
  readonly release?: Release | undefined;
  readonly diff: Diff | undefined;
}

/** The gate reads these two after the write, which is when they are known. */
type OpenChange = Omit<Change, 'diff' | 'unverified'> & { diff?: Diff; unverified?: boolean };

export function isPending(release: Release | undefined): release is Release {
  return release !== undefined && /^(?:pending-|uninstalling)/.test(release.status);
}

async function preview(request: Request, chart: LoadedChart, change: OpenChange): Promise<void> {
  const { site, params, current } = request;
  const { namespace } = site.ref;
  const awaitsDependencies =
    params.dependency_update &&
    subcharts(chart.files).length < new Set(chartDependencies(chart.files).map(({ name }) => name)).size;
  if (awaitsDependencies) {
    change.unverified = true;
    return;
  }
  const { objects, unverified } = await previewRelease(request, chart.path, chart.files);
  if (unverified) change.unverified = true;
  if (!objects) return;
  const deployed = byAddress(deployedObjects(current), namespace);
  for (const object of objects) {
    learnSecret(object, site.client.context, 'read');
    noteWritten(site.client, object);
  }
  for (const [address, object] of byAddress(objects, namespace))
    if (!deployed.has(address)) await notePreviewed(site.client, object, namespace);
  change.diff = diffObjects(deployedObjects(current), objects, namespace);
}

async function roll(
  request: Request,
  chart: LoadedChart,
  operation: Operation,
  command: string,
): Promise<Omit<Deployment, 'diff'>> {
  const { site, params, current } = request;
  const { context } = site.client;
  const invocation = await deployCommand(request, chart.path, { description: formatFingerprint(chart.fingerprint) });
  if (isPending(current)) await markFailed(site, current);
  const revision = (current?.revision ?? 0) + 1;
  const follower = followRollout(
    site,
    revision,
    { workloads: params.wait || params.atomic, jobs: params.wait_for_jobs },
    operation,
  );
  // Helm takes the signal as it takes a timeout: the revision fails, and `atomic` undoes it.
  const attempt = site.helm.attempt({ ...invocation, signal: AbortSignal.any([context.signal, follower.hopeless]) });
  await attempt.catch(() => {});
  const unready = await follower.stop();
  const outcome = { ...(await attempt), command };
  // An interrupt stops our requests too, yet what helm left behind must be recorded.
  const release = await readRelease(context.signal.aborted ? uninterrupted(site) : site).catch((error: unknown) => {
    if (outcome.rc === 0) throw error;
    return undefined;
  });
  const written = release !== undefined && release.revision >= revision;
  if (written) await operation.written({ uid: release.firstDeployed });
  learnSecrets(release, context);
  for (const object of written ? deployedObjects(release) : []) noteWritten(site.client, object);
  if (outcome.rc === 0) return { command, stdout: outcome.stdout, stderr: outcome.stderr, release };
  const workloads =
    written && !context.signal.aborted ? await listWorkloads(site.client, release).catch(() => undefined) : undefined;
  throw helmFailure(outcome, {
    more: { changed: written, status: release && statusOf(release), workloads },
    explanation:
      unready.length > 0
        ? `${follower.hopeless.aborted ? 'Helm was stopped, as a pod can never start. ' : ''}Not ready:${unready.map((line) => `\n  ${line}`).join('')}`
        : '',
    hint: /namespaces "[^"]*" not found/.test(outcome.stderr)
      ? 'Create it first, or set create_namespace: true.'
      : undefined,
  });
}

export async function deploy(
  request: Request,
  chart: LoadedChart,
  reason: string | undefined,
  context: ModuleContext,
): Promise<Deployment> {
  const { site, current } = request;
  const given = chartAsGiven(request.source);
  const command = site.helm.describe(await deployCommand(request, given.ref, given.flags));
  const change: OpenChange = { resource: site.ref, action: isInstalled(current) ? 'update' : 'create', reason };
  return context.change(change, async (operation) => {
    if (context.checkMode) {
      await preview(request, chart, change);
      return { command, stdout: '', stderr: '', diff: change.diff };
    }
    const done = await roll(request, chart, operation, command);
    if (context.diffMode)
      change.diff = diffObjects(deployedObjects(current), deployedObjects(done.release), site.ref.namespace);
    return { ...done, diff: change.diff };
  });
}
