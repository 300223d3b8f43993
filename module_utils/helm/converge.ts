/** The `helm` module's two states, each from the release as it was read to the task's result. */
import { ModuleError } from '../errors.ts';
import { isApiError } from '../k8s/errors.ts';
import { noteWritten } from '../k8s/preview-store.ts';
import { nameOf } from '../k8s/objects.ts';
import { NAMESPACES } from '../k8s/target.ts';
import type { ModuleContext, ModuleResult } from '../module.ts';
import type { Diff } from '../resources.ts';
import type { Dict, Value } from '../values.ts';
import { type ChartFiles, crdFiles } from './chart.ts';
import { type DeployParams, isInstalled, type Request, timeoutOf } from './commands.ts';
import { applyCrds, compareCrds, parseCrds } from './crds.ts';
import { deploy, isPending } from './deploy.ts';
import { inspectRelease } from './inspection.ts';
import { listWorkloads } from './live.ts';
import { deployedObjects, diffObjects } from './manifest.ts';
import { noteFingerprint, type Release, readRelease, statusOf, storedFiles } from './release.ts';
import type { Site } from './site.ts';
import { isKept, uninstallRelease } from './uninstall.ts';
import { expectedValues, judge } from './verdict.ts';

/** In check mode Ansible gives only the two sets of values; the rest lets a later task that reads `status` be previewed. */
function previewStatus(current: Release | undefined, declared: Dict): Dict {
  const values = { current: current?.values ?? {}, declared };
  return { ...(current && statusOf(current)), values, release_values: values };
}

async function shownDiff(
  { ref }: Site,
  crds: readonly Diff[],
  release: Diff | undefined,
  context: ModuleContext,
): Promise<ModuleResult['diff']> {
  if (!context.diffMode) return undefined;
  const { withPreparedText } = await import('./prepared.ts');
  const known = release ? [...crds, withPreparedText(release, ref.namespace)] : crds;
  return known.length > 1 ? known : known[0];
}

/** Applies the chart's CRDs or warns of them, and gives the diffs of those that it changed. */
async function handleCrds(request: Request, files: ChartFiles, context: ModuleContext): Promise<Diff[]> {
  const { site, params, current } = request;
  if (params.skip_crds && !params.upgrade_crds) return [];
  const crds = parseCrds(crdFiles(files, expectedValues(request)));
  const changes = await compareCrds(site.client, crds).catch((error: unknown) => {
    if (isApiError(error, 403) && !params.upgrade_crds) return [];
    throw error;
  });
  // A first install creates those that are missing.
  const handled = params.upgrade_crds ? changes : changes.filter(({ live }) => !live && !isInstalled(current));
  const left = changes.filter((change) => !handled.includes(change));
  if (left.length > 0) {
    const names = left.map(({ wanted, live }) => `${nameOf(wanted)}${live ? '' : ' (missing)'}`).join(', ');
    context.warn(
      `The cluster's CRDs are outdated for the release ${site.ref.name}: ${names}. Set upgrade_crds: true to apply the chart's.`,
    );
  }
  const diffs = params.upgrade_crds ? await applyCrds(site.client, changes, context) : [];
  for (const { wanted } of handled) noteWritten(site.client, wanted);
  return diffs;
}

function refusePending({ name, status, revision, lastDeployed }: Release): never {
  throw new ModuleError(
    `The release ${name} is ${status} since ${lastDeployed.replace(/\.\d+/, '')} (revision ${revision}): another operation is in progress, or a helm was killed during one`,
    {
      hint: 'If no helm is still at work on it, set recover_pending: true. That marks the revision failed and upgrades; nothing is uninstalled.',
    },
  );
}

async function previewNamespace({ client, ref }: Site): Promise<void> {
  const missing = await client.get({ resource: NAMESPACES, name: ref.namespace }).then(
    (found) => !found,
    () => false,
  );
  if (missing) client.session.preview.namespaces.add(ref.namespace);
}

export async function ensurePresent(request: Request, context: ModuleContext): Promise<ModuleResult> {
  const { site, params, current } = request;
  if (isPending(current) && !params.recover_pending) refusePending(current);
  const status = (release: Release | undefined): Value =>
    context.checkMode || !release ? previewStatus(current, expectedValues(request)) : statusOf(release);
  const verdict = await judge(request);
  if (verdict.deploy) {
    const crdDiffs = await handleCrds(request, verdict.chart.files, context);
    const { release, diff, ...output } = await deploy(request, verdict.chart, verdict.reason, context);
    if (context.checkMode && params.create_namespace) await previewNamespace(site);
    const newest = release ?? current;
    const workloads = newest ? await listWorkloads(site.client, newest) : [];
    return {
      changed: true,
      ...output,
      status: status(release),
      workloads,
      drift: [],
      diff: await shownDiff(site, crdDiffs, diff, context),
    };
  }
  const { release, chart, worthNoting } = verdict;
  const checksCrds = params.upgrade_crds || params.drift !== 'ignore';
  const crdDiffs = checksCrds ? await handleCrds(request, chart?.files ?? storedFiles(release), context) : [];
  if (chart && worthNoting) await noteFingerprint(site, release, chart.fingerprint);
  const { diff, ...found } = await inspectRelease(request, release, context);
  return {
    changed: crdDiffs.length > 0 || diff !== undefined,
    command: site.helm.describe(),
    stdout: '',
    stderr: '',
    status: status(release),
    ...found,
    diff: await shownDiff(site, crdDiffs, diff, context),
  };
}

export async function ensureAbsent(
  site: Site,
  params: DeployParams,
  current: Release | undefined,
  context: ModuleContext,
): Promise<ModuleResult> {
  const status = (release: Release | undefined): Value =>
    context.checkMode ? previewStatus(current, {}) : release ? statusOf(release) : null;
  if (!current || (!isInstalled(current) && !params.purge)) {
    return { changed: false, command: site.helm.describe(), stdout: '', stderr: '', status: status(current), kept: [] };
  }
  const options = {
    keepHistory: !params.purge,
    noHooks: params.disable_hook,
    wait: params.wait,
    timeout: timeoutOf(params),
  };
  const objects = deployedObjects(current);
  const diff = diffObjects(objects, objects.filter(isKept), site.ref.namespace);
  const { command, stdout, stderr, kept } = await context.change({ resource: site.ref, action: 'delete', diff }, () =>
    uninstallRelease(site, current, options),
  );
  if (kept.length > 0) {
    const names = kept.map(({ kind, name }) => `${kind} ${name}`).join(', ');
    context.warn(
      `The resource policy of the release ${current.name} ${context.checkMode ? 'would keep' : 'kept'} ${names}.`,
    );
  }
  const left = params.purge || context.checkMode ? undefined : await readRelease(site);
  return {
    changed: true,
    command,
    stdout,
    stderr,
    status: status(left),
    kept,
    diff: await shownDiff(site, [], diff, context),
  };
}
