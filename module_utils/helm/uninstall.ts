import type { ModuleError } from '../errors.ts';
import type { KubeClient } from '../k8s/client.ts';
import { isApiError } from '../k8s/errors.ts';
import { groupOf, nameOf, namespaceOf, textAt } from '../k8s/objects.ts';
import type { Dict } from '../values.ts';
import { type HelmOutput, helmFailure, runUnlessChecking } from './binary.ts';
import { waitFlag } from './commands.ts';
import { deployedObjects, hooksOf, manifestWithout } from './manifest.ts';
import { type Release, replaceManifest } from './release.ts';
import type { Site } from './site.ts';

export interface UninstallOptions {
  readonly keepHistory?: boolean | undefined;
  readonly noHooks?: boolean | undefined;
  /** Until the objects are gone. */
  readonly wait?: boolean | undefined;
  /** A Go duration. */
  readonly timeout?: string | undefined;
}

export interface KeptObject {
  readonly kind: string;
  readonly name: string;
  /** The release's, unless the manifest names another. */
  readonly namespace: string;
}

export function isKept(object: Dict): boolean {
  return textAt(object, 'metadata', 'annotations', 'helm.sh/resource-policy')?.trim().toLowerCase() === 'keep';
}

/** What an uninstall leaves because the chart marks it `helm.sh/resource-policy: keep`. */
export function keptByPolicy(release: Release): KeptObject[] {
  return deployedObjects(release)
    .filter(isKept)
    .map((object) => ({
      kind: textAt(object, 'kind') ?? '',
      name: nameOf(object),
      namespace: namespaceOf(object) ?? release.namespace,
    }));
}

function describeKind(object: Dict): string {
  return `${textAt(object, 'kind')} (${textAt(object, 'apiVersion')})`;
}

/** `undefined` for a kind that is served, or of which that cannot be told. */
async function fateOf(client: KubeClient, kind: string, apiVersion: string): Promise<'gone' | 'moved' | undefined> {
  if (await client.find(kind, apiVersion)) return undefined;
  const group = groupOf(apiVersion);
  const groups = await client.groups();
  if (groups.some((each) => each.stale && groupOf(each.apiVersion) === group)) return undefined;
  // Kinds have moved from the oldest built-in groups, such as extensions, to others.
  const homes = groups.filter(
    (each) => each.apiVersion !== apiVersion && (!group.includes('.') || groupOf(each.apiVersion) === group),
  );
  return homes.some(({ resources }) => resources.some((each) => each.kind === kind)) ? 'moved' : 'gone';
}

/** The kinds that the cluster does not serve as the manifest spells them. One is `gone` if no other version has it. */
async function unservedKinds({ client }: Site, objects: readonly Dict[]): Promise<{ gone: string[]; moved: string[] }> {
  const kinds: { gone: string[]; moved: string[] } = { gone: [], moved: [] };
  client.session.discovery.forget();
  for (const [described, object] of new Map(objects.map((each) => [describeKind(each), each]))) {
    const fate = await fateOf(client, textAt(object, 'kind') ?? '', textAt(object, 'apiVersion') ?? '').catch(
      (error: unknown) => {
        if (isApiError(error)) return undefined;
        throw error;
      },
    );
    if (fate) kinds[fate].push(described);
  }
  return kinds;
}

/** Helm cannot uninstall a manifest with a kind that it cannot look up, though the objects went with their kind. */
async function forgetGoneKinds(site: Site, release: Release): Promise<void> {
  const { context } = site.client;
  const { gone } = await unservedKinds(site, deployedObjects(release));
  if (gone.length === 0 || !release.record) return;
  context.warn(
    `The cluster no longer has the kind ${gone.join(', ')}, so the uninstall of ${release.name} passes over it`,
  );
  if (context.checkMode) return;
  const manifest = manifestWithout(release, (object) => gone.includes(describeKind(object)));
  await replaceManifest(site, release, manifest).catch((error: unknown) => {
    // Helm then fails, and the kinds are named.
    if (!isApiError(error, 403)) throw error;
  });
}

/** Helm 3 says only "failed to delete release". */
async function uninstallFailure(site: Site, release: Release, outcome: HelmOutput): Promise<ModuleError> {
  if (site.client.context.signal.aborted) return helmFailure(outcome);
  const { gone, moved } = await unservedKinds(site, [...deployedObjects(release), ...hooksOf(release)]);
  if (gone.length + moved.length === 0) return helmFailure(outcome);
  return helmFailure(outcome, {
    explanation: `The cluster does not serve these kinds of the release: ${[...moved, ...gone].join(', ')}`,
    hint: 'Install the CRD that serves them, or update their versions in the release with the mapkubeapis plugin.',
  });
}

/** In check mode nothing is removed, and the result is a forecast. */
export async function uninstallRelease(
  site: Site,
  release: Release,
  options: UninstallOptions = {},
): Promise<HelmOutput & { readonly kept: KeptObject[] }> {
  const { helm, client } = site;
  const flags = {
    'keep-history': options.keepHistory,
    'no-hooks': options.noHooks,
    ...(options.wait ? waitFlag(true, (await helm.version()).major) : {}),
    timeout: options.timeout,
  };
  const command = site.aim({ verb: 'uninstall', operands: [release.name], flags });
  await forgetGoneKinds(site, release);
  const outcome = await (client.context.checkMode
    ? runUnlessChecking(helm, command, client.context)
    : helm.attempt(command));
  if (outcome.rc !== 0) throw await uninstallFailure(site, release, outcome);
  return { ...outcome, kept: keptByPolicy(release) };
}
