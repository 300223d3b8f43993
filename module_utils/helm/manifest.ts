import { RunbookError } from '../errors.ts';
import { dictsAt, groupKindOf, nameOf, namespaceOf, textAt } from '../k8s/objects.ts';
import { toManifests } from '../manifests.ts';
import type { RunContext } from '../module.ts';
import { learnSecret, maskSecretDiff } from '../redaction.ts';
import type { Diff } from '../resources.ts';
import { type Dict, isDict } from '../values.ts';
import { parseHelmYaml } from './go-yaml.ts';
import type { Release } from './release.ts';
import { canonical } from './tree.ts';

export function parseManifest(text: string): Dict[] {
  return toManifests(parseHelmYaml(text).filter(isDict));
}

/** Helm's parser takes a little that ours does not, such as unknown tags. That must not lock a release away. */
function parseStored(text: string, onUnreadable: (template: string) => void = () => {}): Dict[] {
  return text.split(/^(?=---\n# Source: )/m).flatMap((document) => {
    try {
      return parseManifest(document);
    } catch (error) {
      if (!(error instanceof RunbookError)) throw error;
      onUnreadable(/# Source: (.*)/.exec(document)?.[1] ?? 'a template');
      return [];
    }
  });
}

/** The manifest's text without the documents that hold only such objects. */
export function manifestWithout(release: Release, isDropped: (object: Dict) => boolean): string {
  const isKept = (document: string): boolean => {
    const objects = parseStored(document);
    return objects.length === 0 || !objects.every(isDropped);
  };
  return release.manifest
    .split(/^(?=---\n)/m)
    .filter(isKept)
    .join('');
}

const parsed = new WeakMap<Release, { readonly objects: Dict[]; readonly unreadable: string[] }>();

function contentsOf(release: Release): { readonly objects: Dict[]; readonly unreadable: string[] } {
  const unreadable: string[] = [];
  const contents = parsed.get(release) ?? {
    objects: parseStored(release.manifest, (name) => unreadable.push(name)),
    unreadable,
  };
  parsed.set(release, contents);
  return contents;
}

/** The objects of a release, without its hooks. One that names no namespace is in the release's, if its kind has any. */
export function objectsOf(release: Release): Dict[] {
  return contentsOf(release).objects;
}

export function hooksOf(release: Release): Dict[] {
  return dictsAt(release.payload, 'hooks').flatMap((hook) => parseStored(textAt(hook, 'manifest') ?? ''));
}

/** The objects of a release that is installed; none for one that is not. */
export function deployedObjects(release: Release | undefined): Dict[] {
  return release && release.status !== 'uninstalled' ? objectsOf(release) : [];
}

/** Masks what a release's Secrets hold, which Helm's errors and a chart's notes may quote, and tells of gaps in our view. */
export function learnSecrets(release: Release | undefined, context: RunContext): void {
  if (!release) return;
  const { objects, unreadable } = contentsOf(release);
  for (const object of objects) learnSecret(object, context, 'read');
  for (const name of unreadable)
    context.warn(`Could not read the YAML that ${name} rendered, so it is not checked or shown.`);
}

/** Keyed as `Kind/name`, with the namespace or the API group where that is needed to tell two apart. */
export function byAddress(objects: readonly Dict[], namespace: string): Map<string, Dict> {
  const found = new Map<string, Dict>();
  for (const object of objects) {
    const elsewhere = namespaceOf(object) === namespace ? undefined : namespaceOf(object);
    const address = (kind: string | undefined): string => [kind, elsewhere, nameOf(object)].filter(Boolean).join('/');
    const short = address(textAt(object, 'kind'));
    found.set(found.has(short) ? address(groupKindOf(object)) : short, object);
  }
  return found;
}

/** The objects that differ, by address, with Secrets masked. */
export function diffObjects(before: readonly Dict[], after: readonly Dict[], namespace: string): Diff {
  const [old, current] = [byAddress(before, namespace), byAddress(after, namespace)];
  const diff: { before: Dict; after: Dict } = { before: {}, after: {} };
  for (const address of new Set([...old.keys(), ...current.keys()])) {
    if (canonical(old.get(address)) === canonical(current.get(address))) continue;
    const masked = maskSecretDiff(old.get(address), current.get(address));
    if (masked.before) diff.before[address] = masked.before;
    if (masked.after) diff.after[address] = masked.after;
  }
  return diff;
}
