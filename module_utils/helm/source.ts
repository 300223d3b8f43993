import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RunbookError } from '../errors.ts';
import { isFile } from '../files.ts';
import type { RunContext } from '../module.ts';
import type { Flags, Helm } from './binary.ts';
import { pull, type RemoteChart, remoteChart } from './download.ts';
import { findRepository, previewedRepositories } from './repositories.ts';
import { asText } from './tree.ts';

export type ChartSource =
  | { readonly type: 'local'; readonly ref: string; readonly path: string; readonly transport: Flags }
  | ({ readonly type: 'remote' } & RemoteChart);

interface SourceParams {
  readonly chart_repo_url?: string | undefined;
  readonly chart_version?: string | undefined;
  readonly plain_http: boolean;
}

/** Tells a path from a chart in a repository. With `chart_repo_url`, a folder of the same name is never taken. */
export function locateChart(ref: string, params: SourceParams, insecure: boolean, context: RunContext): ChartSource {
  const path = resolve(context.cwd, ref);
  const transport = { 'plain-http': params.plain_http, 'insecure-skip-tls-verify': insecure };
  if (!params.chart_repo_url && !ref.includes('://')) {
    if (existsSync(path)) return { type: 'local', ref, path, transport };
    if (!/^[^./][^/]*\/.+$/.test(ref)) {
      throw new RunbookError(`The chart path "${ref}" was not found`, {
        notFound: true,
        hint: `A relative path starts from ${context.cwd}. For a chart in a repository, write repository/chart or give chart_repo_url.`,
      });
    }
  }
  const given = { ref, repoUrl: params.chart_repo_url, version: params.chart_version, transport };
  const [alias = '', ...name] = ref.split('/');
  const previewed = given.repoUrl ? undefined : context.shared(previewedRepositories).get(alias);
  const redirected = previewed && { ...previewed, ref: name.join('/'), repoUrl: previewed.url };
  return { type: 'remote', ...remoteChart({ ...given, ...redirected }, context) };
}

/** One text for one chart, whether its repository is named or given by URL. */
export function chartAddress({ ref, repoUrl }: RemoteChart, context: RunContext): string {
  if (ref.includes('://')) return ref;
  const [alias = '', ...name] = ref.split('/');
  const base = repoUrl ?? (asText(findRepository(alias, context)?.url) || alias);
  return `${base.replace(/\/\/[^/]*@/, '//').replace(/\/$/, '')}/${repoUrl ? ref : name.join('/')}`;
}

/** Whether the reference can mean only this name and version, so that nothing need be downloaded to find out. */
export function isPinnedTo(
  { ref, version }: RemoteChart,
  chart: { readonly name: string; readonly version: string },
): boolean {
  const last = ref.replace(/\?.*/, '').split('/').at(-1) ?? '';
  if (/^https?:/.test(ref)) return last === `${chart.name}-${chart.version}.tgz`;
  const [name, tag] = last.replace(/@.*/, '').split(':');
  // An OCI tag spells `+` as `_`.
  const bare = (text: string): string => text.replace(/^=?v?/, '').replace('_', '+');
  return name === chart.name && bare(version ?? tag ?? '') === bare(chart.version);
}

/** Gives a path that helm can install from. A remote chart is downloaded once, so what is judged is what is deployed. */
export async function fetchChart(helm: Helm, source: ChartSource, context: RunContext): Promise<string> {
  if (source.type === 'local') return source.path;
  const destination = helm.scratch.folder();
  await pull(helm, source, { destination }, context);
  const archive = readdirSync(destination)
    .map((name) => join(destination, name))
    .find(isFile);
  if (archive === undefined) throw new RunbookError(`helm pull wrote no archive for ${source.ref}`);
  return archive;
}

/** The chart as a command would name it. `command` in a result shows this, not the archive that was downloaded. */
export function chartAsGiven(source: ChartSource): { readonly ref: string; readonly flags: Flags } {
  if (source.type === 'local') return { ref: source.ref, flags: source.transport };
  return { ref: source.ref, flags: { version: source.version, repo: source.repoUrl, ...source.transport } };
}
