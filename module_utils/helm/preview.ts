/** What a deployment would render, found without changing anything. */
import { parseJson } from '../json.ts';
import { textAt } from '../k8s/objects.ts';
import type { Dict } from '../values.ts';
import { helmFailure, type Outcome } from './binary.ts';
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

async function dryRun(request: Request, chart: string): Promise<Outcome> {
  const { helm } = request.site;
  const { major, minor } = await helm.version();
  // Only with `server` do a chart's lookups see the cluster. Helm 3.13 brought it.
  const flags = { 'dry-run': major > 3 || minor >= 13 ? 'server' : true, output: 'json', 'create-namespace': false };
  return helm.attempt(await deployCommand(request, chart, flags));
}

function renderedBy({ stdout }: Outcome): Release {
  return toRelease(asDict(parseJson(stdout.slice(stdout.indexOf('{')))));
}

export async function previewRelease(request: Request, chart: string): Promise<Preview> {
  const outcome = await dryRun(request, chart);
  if (outcome.rc === 0) return { objects: objectsOf(renderedBy(outcome)), unverified: false };
  if (!ONLY_IN_A_DRY_RUN.test(outcome.stderr)) throw helmFailure({ ...outcome, stdout: '' });
  const { helm, client } = request.site;
  const command = await renderCommand(request, 'template', chart);
  const flags = {
    ...command.flags,
    'no-hooks': true,
    'is-upgrade': isInstalled(request.current),
    'kube-version': textAt(await client.json({ path: '/version' }), 'gitVersion'),
  };
  return { objects: parseManifest((await helm.run({ ...command, flags })).stdout), unverified: true };
}

/** Each field of each object, by its path. */
function fieldsOf(release: Release, hooks: readonly Dict[]): Map<string, string> {
  const objects = Object.fromEntries(byAddress([...objectsOf(release), ...hooks], release.namespace));
  return new Map(leaves(objects).map(([path, value]) => [formatPath(path), canonical(value)]));
}

/**
 * Whether the chart still renders what the release holds. A field that differs between two renderings is generated,
 * like a password, and says nothing. Hooks count only if both have them, as many are for an install or an upgrade alone.
 */
export async function rendersTheSame(request: Request, chart: string, release: Release): Promise<boolean> {
  const storedHooks = byAddress(hooksOf(release), release.namespace);
  const render = async (): Promise<Release | undefined> => {
    const outcome = await dryRun(request, chart);
    return outcome.rc === 0 ? renderedBy(outcome) : undefined;
  };
  const first = await render();
  if (!first) return false;
  const shared = [...byAddress(hooksOf(first), release.namespace)].filter(([address]) => storedHooks.has(address));
  const fields = (side: Release): Map<string, string> => {
    const hooks = byAddress(hooksOf(side), release.namespace);
    return fieldsOf(
      side,
      shared.map(([address]) => hooks.get(address) ?? {}),
    );
  };
  const [stored, rendered] = [fields(release), fields(first)];
  const isRevision = (text: string | undefined, { revision }: Release): boolean => text === `"${revision}"`;
  const differing = [...new Set([...stored.keys(), ...rendered.keys()])].filter(
    (path) =>
      stored.get(path) !== rendered.get(path) &&
      !(isRevision(stored.get(path), release) && isRevision(rendered.get(path), first)),
  );
  if (differing.length === 0) return true;
  const second = await render();
  const again = second && fields(second);
  return again !== undefined && differing.every((path) => again.get(path) !== rendered.get(path));
}
