/** What a deployment would render, found without changing anything. */
import { parseJson } from '../json.ts';
import { textAt } from '../k8s/objects.ts';
import { planOf } from '../plan.ts';
import type { Dict } from '../values.ts';
import { type Flags, helmFailure, type HelmOutput } from './binary.ts';
import { mentions } from './capabilities.ts';
import type { ChartFiles } from './chart.ts';
import { deployCommand, isInstalled, type Request, renderCommand } from './commands.ts';
import { isOlderThan } from './flags.ts';
import { objectsOf, parseManifest } from './manifest.ts';
import { type Release, toRelease } from './release.ts';
import { asDict } from './tree.ts';

export interface Preview {
  /** `undefined` if it could not be rendered. */
  readonly objects: readonly Dict[] | undefined;
  /** It was rendered without the cluster, or not at all. */
  readonly unverified: boolean;
}

/** Failures of a dry run that a real run would get past: it installs the CRDs, and recovers the release. */
const ONLY_IN_A_DRY_RUN = /no matches for kind|ensure CRDs are installed|another operation|has no deployed releases/;

export async function dryRun(request: Request, chart: string): Promise<HelmOutput> {
  const { helm } = request.site;
  const isOld = isOlderThan(await helm.version(), 13);
  // Only with `server` do a chart's lookups see the cluster. Helm 3.13 brought it.
  const flags = { 'dry-run': isOld || 'server', output: 'json', 'create-namespace': false };
  return helm.attempt(await deployCommand(request, chart, flags));
}

export function renderedBy({ stdout }: HelmOutput): Release {
  return toRelease(asDict(parseJson(stdout.slice(stdout.indexOf('{')))));
}

/** Without the cluster, and always as revision 1. */
export async function renderOffline(request: Request, chart: string, more: Flags = {}): Promise<Dict[]> {
  const { helm, client } = request.site;
  const command = await renderCommand(request, 'template', chart);
  const flags = {
    ...command.flags,
    'is-upgrade': isInstalled(request.current),
    'kube-version': textAt(await client.json({ path: '/version' }), 'gitVersion'),
    ...more,
  };
  return parseManifest((await helm.run({ ...command, flags })).stdout);
}

/** Whether rendering may have failed only because a `lookup` did not find what the plan has not written. */
function mayMissPreviewed({ site: { client } }: Request, files: ChartFiles, { stderr }: HelmOutput): boolean {
  const { objects, updated } = client.session.preview;
  const isRenderError = /execution error|error calling|nil pointer|executing "/.test(stderr);
  return (
    isRenderError &&
    planOf(client.context) !== undefined &&
    objects.size + updated.size > 0 &&
    mentions(files, 'lookup')
  );
}

export async function previewRelease(request: Request, chart: string, files: ChartFiles): Promise<Preview> {
  const outcome = await dryRun(request, chart);
  if (outcome.rc === 0) return { objects: objectsOf(renderedBy(outcome)), unverified: false };
  if (mayMissPreviewed(request, files, outcome)) {
    request.site.client.context.warn(
      `The chart of ${request.site.ref.name} may look up an object that an earlier task would write, so its preview is left out.`,
    );
    return { objects: undefined, unverified: true };
  }
  if (!ONLY_IN_A_DRY_RUN.test(outcome.stderr)) throw helmFailure({ ...outcome, stdout: '' });
  return { objects: await renderOffline(request, chart, { 'no-hooks': true }), unverified: true };
}
