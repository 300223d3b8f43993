/** Decides whether a release needs deploying, at the least cost that gives a true answer. */
import { RunbookError } from '../errors.ts';
import { isFolder } from '../files.ts';
import { dictAt } from '../k8s/objects.ts';
import type { Dict } from '../values.ts';
import { clusterPart, looksTheSame, previewedApis } from './capabilities.ts';
import {
  type ChartFiles,
  chartDefaults,
  chartDependencies,
  chartMetadata,
  defaultsDocuments,
  isStoredAs,
  readChart,
  subcharts,
} from './chart.ts';
import { isInstalled, type Request } from './commands.ts';
import { digestChart, digestOf, type Fingerprint, UNREAD } from './fingerprint.ts';
import { fingerprintOf, type Release, storedFiles } from './release.ts';
import { postponeUpdate, updateRepositories } from './repositories.ts';
import { effectOfCluster, rendersTheSame } from './rerender.ts';
import { chartAddress, fetchChart, isPinnedTo } from './source.ts';
import { asText, canonical, mergeValues } from './tree.ts';

export interface LoadedChart {
  readonly path: string;
  readonly files: ChartFiles;
  /** What a deployment of this chart is marked with. */
  readonly fingerprint: Fingerprint;
}

export type Verdict =
  | { readonly deploy: true; readonly reason: string | undefined; readonly chart: LoadedChart }
  | {
      readonly deploy: false;
      readonly release: Release;
      /** Absent when it was not downloaded. */
      readonly chart?: LoadedChart;
      /** Finding out took a helm process that a note on the release would save. */
      readonly worthNoting?: boolean;
    };

/** Helm parses these and stores no copy, or stores one only for old charts. */
const PARSED_FILES = /^(?:Chart\.(?:yaml|lock)|requirements\.(?:yaml|lock)|values\.(?:yaml|schema\.json)|charts\/.*)$/;

function reusesDefaults({ params, current }: Request): boolean {
  return isInstalled(current) && !params.reset_values && params.reuse_values === true;
}

/** The values that the release would have after this task. */
export function expectedValues({ params, values: { merged }, current }: Request): Dict {
  if (!isInstalled(current) || params.reset_values) return merged;
  if (params.reuse_values || params.reset_then_reuse_values) return mergeValues(current.values, merged);
  return Object.keys(merged).length > 0 ? merged : current.values;
}

function digestFlags({ params, values }: Request, reuse: boolean): string {
  return digestOf({
    integers: [...values.integers.keys()].sort(),
    post_renderer: Boolean(params.post_renderer),
    reuse,
  });
}

/** With `upgrade_crds` in it, the first run that asks for that fetches the subcharts' CRDs, which Helm does not store. */
function digestSource({ source, params, site }: Request): string {
  if (source.type === 'local') return digestOf({});
  return digestOf({ address: chartAddress(source, site.client.context), upgrade_crds: params.upgrade_crds });
}

async function loadChart(request: Request): Promise<LoadedChart> {
  const { site, source, params } = request;
  const { context } = site.client;
  if (params.update_repo_cache) await updateRepositories(site.helm, context);
  const path = await fetchChart(site.helm, source, context);
  let files = await readChart(path);
  if (params.dependency_update && isFolder(path)) {
    if (chartDependencies(files).length === 0) {
      context.warn(
        `There is no dependencies block defined in Chart.yaml of ${path}, so dependency_update does nothing.`,
      );
    } else if (!context.checkMode) {
      await site.helm.run({ verb: 'dependency update', operands: [path], flags: source.transport });
      files = await readChart(path);
    }
  }
  const flags = digestFlags(request, reusesDefaults(request));
  const cluster = await clusterPart(site.client, files, expectedValues(request));
  return { path, files, fingerprint: { chart: digestChart(files), source: digestSource(request), flags, cluster } };
}

/** What can be told without the chart. */
function inputsChange(request: Request, release: Release, marked: Fingerprint | undefined): string | undefined {
  if (release.status !== 'deployed') return `the release is ${release.status}`;
  if (request.params.force) return 'force is set';
  if (canonical(expectedValues(request)) !== canonical(release.values)) return 'values changed';
  // Reusing values keeps whatever defaults the release has, however it came by them.
  const accepted = [false, reusesDefaults(request)].map((reuse) => digestFlags(request, reuse));
  return marked && !accepted.includes(marked.flags) ? 'options that affect rendering changed' : undefined;
}

function versionChange({ chart }: Release, files: ChartFiles): string | undefined {
  const { name, version } = chartMetadata(files);
  if (isStoredAs(files, 'name', chart.name) && isStoredAs(files, 'version', chart.version)) return undefined;
  return `chart ${chart.name}-${chart.version} -> ${asText(name)}-${asText(version)}`;
}

function hasSubcharts(files: ChartFiles): boolean {
  return subcharts(files).length > 0 || chartDependencies(files).length > 0;
}

/** Compares a chart with the part of it that Helm stored, for a release that has no fingerprint. */
function matchesStored(request: Request, release: Release, files: ChartFiles): boolean {
  const own = (all: ChartFiles): ChartFiles => new Map([...all].filter(([path]) => !PARSED_FILES.test(path)));
  const stored = storedFiles(release);
  if (!isStoredAs(files, 'appVersion', release.chart.appVersion)) return false;
  if (digestChart(own(files)) !== digestChart(own(stored))) return false;
  // In these two cases Helm mixes other values into the defaults that it stores.
  if (hasSubcharts(files) || reusesDefaults(request)) return true;
  const defaults = canonical(dictAt(release.payload, 'chart', 'values'));
  return [chartDefaults(files), defaultsDocuments(files)[0] ?? {}].some((read) => canonical(read) === defaults);
}

/** Whether the chart reads something of the cluster that may have changed since the release was last rendered. */
function seesAnotherCluster(
  { site }: Request,
  { cluster: now }: Fingerprint,
  marked: Fingerprint | undefined,
): boolean {
  const { kube = UNREAD, apis = UNREAD } = now ?? {};
  if (apis !== UNREAD && previewedApis(site.client).length > 0) return true;
  return kube !== (marked?.cluster?.kube ?? UNREAD) || apis !== (marked?.cluster?.apis ?? UNREAD);
}

export async function judge(request: Request): Promise<Verdict> {
  const { site, source, params, current: release } = request;
  if (!isInstalled(release)) return { deploy: true, reason: undefined, chart: await loadChart(request) };
  const marked = await fingerprintOf(site, release);
  const early = inputsChange(request, release, marked);
  // A digest fixes the chart, but only a fingerprint can say that the release came from it.
  const byDigest = source.type === 'remote' && source.ref.includes('@sha256:');
  const pinned = byDigest || (source.type === 'remote' && isPinnedTo(source, release.chart));
  const sameSource = marked ? marked.source === digestSource(request) : !params.upgrade_crds && !byDigest;
  // A post-renderer may read anything, so only running it tells what it gives.
  const trusted = !early && pinned && sameSource && !params.post_renderer && !params.always_render;
  if (trusted && (await looksTheSame(site.client, release, marked?.cluster))) {
    if (params.update_repo_cache) postponeUpdate(site.client.context);
    return { deploy: false, release };
  }

  const chart = await loadChart(request).catch((error: unknown) => {
    if (!trusted || !(error instanceof RunbookError) || site.client.context.signal.aborted) throw error;
    // Nothing that the task gives has changed, so a repository that is down does not fail it.
    site.client.context.warn(
      `Could not check whether the release ${release.name} renders the same on this cluster: ${error.message}`,
    );
    return undefined;
  });
  if (!chart) return { deploy: false, release };
  const { path, files, fingerprint } = chart;
  const reason = [versionChange(release, files), early].filter(Boolean).join(', ');
  if (reason) return { deploy: true, reason, chart };
  // A store outside the cluster does not give the chart's files.
  const comparable = release.record !== undefined;
  const same = marked ? marked.chart === fingerprint.chart : !comparable || matchesStored(request, release, files);
  if (!same) return { deploy: true, reason: 'chart contents changed', chart };
  const unproven = !marked && source.type === 'local' && (hasSubcharts(files) || !comparable);
  const mayBeEdited = unproven || Boolean(params.post_renderer);
  if (mayBeEdited && !(await rendersTheSame(request, path, release))) {
    return { deploy: true, reason: 'the rendered manifest changed', chart };
  }
  const clusterChanged = seesAnotherCluster(request, fingerprint, marked);
  if (!mayBeEdited && (clusterChanged || params.always_render)) {
    const effect = await effectOfCluster(request, chart, release);
    if (effect === 'changed')
      return { deploy: true, reason: 'the chart renders differently on the cluster as it is now', chart };
    if (effect === 'unsure') return { deploy: false, release, chart };
  }
  return {
    deploy: false,
    release,
    chart,
    worthNoting: unproven || clusterChanged || trusted || (pinned && !sameSource),
  };
}
