/** What a chart's templates read of the cluster through `.Capabilities`. */
import type { KubeClient } from '../k8s/client.ts';
import { dictAt, dictsAt, textAt } from '../k8s/objects.ts';
import type { Dict } from '../values.ts';
import { type ChartFiles, subcharts } from './chart.ts';
import { type ClusterDigests, digestOf, UNREAD } from './fingerprint.ts';
import { type Release, storedFiles } from './release.ts';
import { canonical } from './tree.ts';

export interface Reads {
  readonly kube: boolean;
  readonly apis: boolean;
}

/** Notes render no object, and the rest is never rendered. Any other file, and any value, may pass through `tpl`. */
const NOT_RENDERED = /(?:^|\/)NOTES\.txt$|\.md$|^(?:charts\/[^/]+\/)*crds\//;

export function mentions(files: ChartFiles, word: string): boolean {
  return [...files].some(([path, content]) => !NOT_RENDERED.test(path) && content.includes(word));
}

export function capabilitiesRead(files: ChartFiles, values: Dict): Reads {
  const given = canonical(values);
  const has = (word: string): boolean => given.includes(word) || mentions(files, word);
  if (!has('.Capabilities')) return { kube: false, apis: false };
  const [kube, apis] = [has('KubeVersion'), has('APIVersions')];
  return kube || apis || has('HelmVersion') ? { kube, apis } : { kube: true, apis: true };
}

/** As `.Capabilities.APIVersions` has them: each `group/version`, and each `group/version/Kind`. */
export async function servedApis(client: KubeClient): Promise<string[]> {
  // An earlier task may have added a CRD with kubectl.
  client.session.discovery.forgetGroups();
  const groups = await client.groups();
  return groups
    .flatMap(({ apiVersion, resources }) => [apiVersion, ...resources.map(({ kind }) => `${apiVersion}/${kind}`)])
    .sort();
}

export async function digestCluster(client: KubeClient, reads: Reads): Promise<ClusterDigests> {
  const [version, apis] = await Promise.all([
    reads.kube && client.json({ path: '/version' }),
    reads.apis && servedApis(client),
  ]);
  return {
    kube: version ? digestOf({ version: textAt(version, 'gitVersion') ?? '' }) : UNREAD,
    apis: apis ? digestOf({ apis }) : UNREAD,
  };
}

/** The cluster's part of a new fingerprint. Helm stores no subcharts, so with them even "nothing" has to be said. */
export async function clusterPart(
  client: KubeClient,
  files: ChartFiles,
  values: Dict,
): Promise<ClusterDigests | undefined> {
  const reads = capabilitiesRead(files, values);
  return reads.kube || reads.apis || subcharts(files).length > 0 ? digestCluster(client, reads) : undefined;
}

/** In check mode, the APIs that earlier tasks would have added by now. */
export function previewedApis({ context, session }: KubeClient): string[] {
  return context.checkMode
    ? session.preview.kinds.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`])
    : [];
}

/** Whether the cluster is known, without the chart, to look to a release as it did when that was rendered. */
export async function looksTheSame(
  client: KubeClient,
  release: Release,
  marked: ClusterDigests | undefined,
): Promise<boolean> {
  if (marked) {
    const reads = { kube: marked.kube !== UNREAD, apis: marked.apis !== UNREAD };
    if (reads.apis && previewedApis(client).length > 0) return false;
    const { kube, apis } = await digestCluster(client, reads);
    return kube === marked.kube && apis === marked.apis;
  }
  // A store outside the cluster can neither show the chart nor take a note, so every run would download it.
  if (!release.record) return true;
  const hasSubcharts =
    dictsAt(release.payload, 'chart', 'metadata', 'dependencies').length > 0 ||
    /^# Source: [^/]+\/charts\//m.test(release.manifest);
  const { kube, apis } = capabilitiesRead(storedFiles(release), {
    given: release.values,
    defaults: dictAt(release.payload, 'chart', 'values'),
  });
  return !hasSubcharts && !kube && !apis;
}

export function readsClock(files: ChartFiles): boolean {
  return [...files].some(([path, content]) => !NOT_RENDERED.test(path) && /\{\{[^}]*\bnow\b/.test(content.toString()));
}
