import { nameOf, namespaceOf, textAt } from '../k8s/objects.ts';
import type { Dict } from '../values.ts';
import { type HelmOutput, runUnlessChecking } from './binary.ts';
import { waitFlag } from './commands.ts';
import { deployedObjects } from './manifest.ts';
import type { Release } from './release.ts';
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
  return { ...(await runUnlessChecking(helm, command, client.context)), kept: keptByPolicy(release) };
}
