/** What a deployment would render, found without changing anything. */
import { ModuleError } from '../errors.ts';
import { parseJson } from '../json.ts';
import { textAt } from '../k8s/objects.ts';
import type { Dict } from '../values.ts';
import { helmFailure, type HelmOutput } from './binary.ts';
import { deployCommand, isInstalled, type Request, renderCommand } from './commands.ts';
import { byAddress, hooksOf, objectsOf, parseManifest } from './manifest.ts';
import { type Release, toRelease } from './release.ts';
import { asDict, canonical, formatPath, leaves } from './tree.ts';

export interface Preview {
  readonly objects: readonly Dict[];
  /** It was rendered without the cluster, or not at all. */
  readonly unverified: boolean;
}

/** Failures of a dry run that a real run would get past: it installs the CRDs, and recovers the release. */
const ONLY_IN_A_DRY_RUN = /no matches for kind|ensure CRDs are installed|another operation|has no deployed releases/;

async function dryRun(request: Request, chart: string): Promise<HelmOutput> {
  const { helm } = request.site;
  const { major, minor } = await helm.version();
  // Only with `server` do a chart's lookups see the cluster. Helm 3.13 brought it.
  const flags = { 'dry-run': major > 3 || minor >= 13 ? 'server' : true, output: 'json', 'create-namespace': false };
  return helm.attempt(await deployCommand(request, chart, flags));
}

function renderedBy({ stdout }: HelmOutput): Release {
  return toRelease(asDict(parseJson(stdout.slice(stdout.indexOf('{')))));
}

/** Without the cluster, and always as revision 1. */
async function renderOffline(request: Request, chart: string, hooks: boolean): Promise<Dict[]> {
  const { helm, client } = request.site;
  const command = await renderCommand(request, 'template', chart);
  const flags = {
    ...command.flags,
    'no-hooks': !hooks,
    'is-upgrade': isInstalled(request.current),
    'kube-version': textAt(await client.json({ path: '/version' }), 'gitVersion'),
  };
  return parseManifest((await helm.run({ ...command, flags })).stdout);
}

export async function previewRelease(request: Request, chart: string): Promise<Preview> {
  const outcome = await dryRun(request, chart);
  if (outcome.rc === 0) return { objects: objectsOf(renderedBy(outcome)), unverified: false };
  if (!ONLY_IN_A_DRY_RUN.test(outcome.stderr)) throw helmFailure({ ...outcome, stdout: '' });
  return { objects: await renderOffline(request, chart, false), unverified: true };
}

/** Each field of each object, by its path. */
type Fields = Map<string, string>;

function fieldsOf(objects: readonly Dict[], namespace: string): Fields {
  const addressed = Object.fromEntries(byAddress(objects, namespace));
  return new Map(leaves(addressed).map(([path, value]) => [formatPath(path), canonical(value)]));
}

/** The fields as revision `to` would have them. A number is the revision only if `atFirst` has 1 in its place. */
function atRevision(fields: Fields, from: number, to: number, atFirst: Fields): Fields {
  const number = new RegExp(`(?<![\\d[])${from}(?!\\d)`, 'g');
  const readings = (path: string, value: string, revision: number): [string, string][] =>
    [path, path.replace(number, `${revision}`)].flatMap((eachPath) =>
      [value, value.replace(number, `${revision}`)].map((eachValue): [string, string] => [eachPath, eachValue]),
    );
  return new Map(
    [...fields].map(([path, value]) => {
      const index = readings(path, value, 1).findIndex((reading) => atFirst.get(reading[0]) === reading[1]);
      return readings(path, value, to)[index] ?? [path, value];
    }),
  );
}

/**
 * Whether the chart still renders what the release holds. A field that differs between two renderings is generated,
 * like a password, and says nothing. Hooks count only if both have them, as many are for an install or an upgrade alone.
 */
export async function rendersTheSame(request: Request, chart: string, release: Release): Promise<boolean> {
  const { namespace } = release;
  const storedHooks = byAddress(hooksOf(release), namespace);
  const render = async (): Promise<Release | undefined> => {
    const outcome = await dryRun(request, chart);
    return outcome.rc === 0 ? renderedBy(outcome) : undefined;
  };
  const first = await render();
  if (!first) return false;
  const shared = [...byAddress(hooksOf(first), namespace)].filter(([address]) => storedHooks.has(address));
  const fields = (side: Release): Fields => {
    const hooks = byAddress(hooksOf(side), namespace);
    return fieldsOf([...objectsOf(side), ...shared.map(([address]) => hooks.get(address) ?? {})], namespace);
  };
  const [stored, rendered] = [fields(release), fields(first)];
  const differing = (a: Fields, b: Fields): string[] =>
    [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));
  if (differing(stored, rendered).length === 0) return true;
  const second = await render();
  if (!second) return false;
  const generated = new Set(differing(rendered, fields(second)));
  const matches = (side: Fields): boolean => differing(stored, side).every((path) => generated.has(path));
  if (matches(rendered)) return true;
  // A chart that needs the cluster to render at all cannot be asked.
  const atFirst = await renderOffline(request, chart, true).catch((error: unknown) => {
    if (error instanceof ModuleError) return [];
    throw error;
  });
  return matches(atRevision(rendered, first.revision, release.revision, fieldsOf(atFirst, namespace)));
}
