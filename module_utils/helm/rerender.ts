/** Whether a chart still renders what its release holds. */
import { ModuleError } from '../errors.ts';
import { groupKindOf, nameOf } from '../k8s/objects.ts';
import { CRD } from '../k8s/preview-store.ts';
import type { Dict } from '../values.ts';
import type { Flags } from './binary.ts';
import { previewedApis, readsClock, servedApis } from './capabilities.ts';
import type { ChartFiles } from './chart.ts';
import type { Request } from './commands.ts';
import { byAddress, hooksOf, objectsOf } from './manifest.ts';
import { dryRun, renderedBy, renderOffline } from './preview.ts';
import type { Release } from './release.ts';
import { canonical, formatPath, leaves } from './tree.ts';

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

function differing(a: Fields, b: Fields): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));
}

/** `undefined` for a chart that needs the cluster to render at all. */
function offlineFields(request: Request, chart: string, flags: Flags = {}): Promise<Fields | undefined> {
  return renderOffline(request, chart, flags).then(
    (objects) => fieldsOf(objects, request.site.ref.namespace),
    (error: unknown) => {
      if (error instanceof ModuleError) return undefined;
      throw error;
    },
  );
}

type Comparison =
  | { readonly failure: string }
  | { readonly failure?: undefined; readonly rendered: Release; readonly changes: readonly Change[] };

interface Change {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/**
 * A field that differs between two renderings is generated, like a password, and says nothing. Hooks count only if
 * both have them, as many are for an install or an upgrade alone.
 */
async function compareRendering(request: Request, chart: string, release: Release): Promise<Comparison> {
  const { namespace } = release;
  const storedHooks = byAddress(hooksOf(release), namespace);
  const outcome = await dryRun(request, chart);
  if (outcome.rc !== 0) return { failure: outcome.stderr.trim() };
  const first = renderedBy(outcome);
  const shared = [...byAddress(hooksOf(first), namespace)].filter(([address]) => storedHooks.has(address));
  const fields = (side: Release): Fields => {
    const hooks = byAddress(hooksOf(side), namespace);
    return fieldsOf([...objectsOf(side), ...shared.map(([address]) => hooks.get(address) ?? {})], namespace);
  };
  const [stored, rendered] = [fields(release), fields(first)];
  if (differing(stored, rendered).length === 0) return { rendered: first, changes: [] };
  const again = await dryRun(request, chart);
  if (again.rc !== 0) return { failure: again.stderr.trim() };
  const generated = new Set(differing(rendered, fields(renderedBy(again))));
  const changesTo = (side: Fields): Change[] =>
    differing(stored, side)
      .filter((path) => !generated.has(path))
      .map((path) => ({ path, before: stored.get(path), after: side.get(path) }));
  if (changesTo(rendered).length === 0) return { rendered: first, changes: [] };
  const atFirst = (await offlineFields(request, chart)) ?? new Map<string, string>();
  return { rendered: first, changes: changesTo(atRevision(rendered, first.revision, release.revision, atFirst)) };
}

/** For a chart or a post-renderer that may have been edited. */
export async function rendersTheSame(request: Request, chart: string, release: Release): Promise<boolean> {
  const comparison = await compareRendering(request, chart, release);
  return comparison.failure === undefined && comparison.changes.length === 0;
}

const TIME = /\d{4}-?\d\d-?\d\d(?:[T _-]?\d[\d:.]*)?|m=\+[\d.]+/g;

function differsOnlyInTime({ before, after }: Change): boolean {
  return before?.replace(TIME, '') === after?.replace(TIME, '');
}

/**
 * The fields that any upgrade would change: those that ask whether this is an install, and those that are random
 * until `lookup` finds what the install made. Under `always_render`, what `lookup` finds is the very question.
 */
async function changedByAnyUpgrade(request: Request, chart: string): Promise<Set<string>> {
  const apis = { 'api-versions': await servedApis(request.site.client) };
  const render = (isUpgrade: boolean): Promise<Fields | undefined> =>
    offlineFields(request, chart, { ...apis, 'is-upgrade': isUpgrade });
  const [install, again, upgrade] = await Promise.all([render(false), render(false), render(true)]);
  if (!install || !again) return new Set();
  const random = new Set(differing(install, again));
  const byPhase = differing(install, upgrade ?? install).filter((path) => !random.has(path));
  return new Set(request.params.always_render ? byPhase : [...byPhase, ...random]);
}

/** In check mode, whether the chart would react to a CRD that an earlier task would have installed. */
async function reactsToPreview(request: Request, chart: string): Promise<boolean> {
  const { client } = request.site;
  if (previewedApis(client).length === 0) return false;
  const served = await servedApis(client);
  const added = previewedApis(client).filter((api) => !served.includes(api));
  if (added.length === 0) return false;
  const render = (apis: string[]): Promise<Fields | undefined> =>
    offlineFields(request, chart, { 'api-versions': apis });
  const [now, again, later] = await Promise.all([render(served), render(served), render([...served, ...added])]);
  if (!now || !again || !later) return false;
  const random = new Set(differing(now, again));
  return differing(now, later).some((path) => !random.has(path));
}

/** Some charts render a CRD only while the cluster lacks it. An upgrade would then delete it, with all its objects. */
function droppedCrds(release: Release, rendered: Release): string[] {
  const crdsOf = (side: Release): string[] =>
    objectsOf(side)
      .filter((object) => groupKindOf(object) === CRD)
      .map(nameOf);
  return crdsOf(release).filter((name) => !crdsOf(rendered).includes(name));
}

/** For an unchanged chart with unchanged values: whether the cluster makes it render otherwise. `unsure` has been warned of. */
export async function effectOfCluster(
  request: Request,
  chart: { readonly path: string; readonly files: ChartFiles },
  release: Release,
): Promise<'none' | 'changed' | 'unsure'> {
  const { context } = request.site.client;
  if (await reactsToPreview(request, chart.path)) return 'changed';
  const comparison = await compareRendering(request, chart.path, release);
  if (comparison.failure !== undefined) {
    if (request.params.always_render) return 'changed';
    context.warn(
      `The release ${release.name} no longer renders on this cluster, and is left as it is: ${comparison.failure}`,
    );
    return 'unsure';
  }
  const hasTimes = readsClock(chart.files);
  const changes = comparison.changes.filter((change) => !(hasTimes && differsOnlyInTime(change)));
  if (changes.length === 0) return 'none';
  const usual = await changedByAnyUpgrade(request, chart.path);
  if (changes.every(({ path }) => usual.has(path))) return 'none';
  const dropped = droppedCrds(release, comparison.rendered);
  if (dropped.length === 0) return 'changed';
  context.warn(
    `The release ${release.name} is not upgraded for the cluster's sake, as that would delete the CRD ${dropped.join(', ')}`,
  );
  return 'unsure';
}
