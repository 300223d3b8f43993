/**
 * A dry run costs the server almost as much as the create. A plain ConfigMap can be refused only for its content, which
 * is checked here, for its namespace or user, which one dry run decides, or by admission rules, which can be listed.
 */
import { RunbookError } from '../../errors.ts';
import { compactJson } from '../../json.ts';
import { type Dict, isDict, type Value } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { remember } from '../../shared-fetch.ts';
import { dictAt, groupOf, nameOf, namespaceOf, textAt } from '../objects.ts';

const ADMISSION_GROUP = 'admissionregistration.k8s.io';
/** With fewer ConfigMaps, listing the admission rules would cost more than their dry runs. */
const WORTH_FROM = 32;
/** In characters. Even at three bytes each, that is under the server's lowest limit, 256 KiB of annotations. */
const LARGEST = 80_000;

const DNS = String.raw`[a-z\d](?:[-a-z\d]*[a-z\d])?(?:\.[a-z\d](?:[-a-z\d]*[a-z\d])?)*`;
const WORD = String.raw`[A-Za-z\d](?:[-\w.]{0,61}[A-Za-z\d])?`;
const NAME = new RegExp(`^(?=.{1,253}$)${DNS}$`);
const QUALIFIED_NAME = new RegExp(`^(?:(?=.{1,253}/)${DNS}/)?${WORD}$`);
const LABEL_VALUE = new RegExp(`^(?:${WORD})?$`);
const DATA_KEY = /^(?!\.$|\.\.)[-\w.]{1,253}$/;
const ANY_TEXT = /^/;

function hasOnly(object: Dict, keys: readonly string[]): boolean {
  return Object.keys(object).every((key) => keys.includes(key));
}

function mapsText(map: Value | undefined, key: RegExp, value: RegExp): boolean {
  if (map === undefined) return true;
  return isDict(map) && Object.entries(map).every(([k, v]) => key.test(k) && typeof v === 'string' && value.test(v));
}

/** True only for a ConfigMap that is certain to pass validation. */
function isPlainData(body: Dict): boolean {
  const metadata = dictAt(body, 'metadata');
  return (
    body.apiVersion === 'v1' &&
    body.kind === 'ConfigMap' &&
    hasOnly(body, ['apiVersion', 'kind', 'metadata', 'data']) &&
    hasOnly(metadata, ['name', 'namespace', 'labels', 'annotations']) &&
    compactJson(body).length <= LARGEST &&
    NAME.test(nameOf(body)) &&
    mapsText(metadata.labels, QUALIFIED_NAME, LABEL_VALUE) &&
    mapsText(metadata.annotations, QUALIFIED_NAME, ANY_TEXT) &&
    mapsText(body.data, DATA_KEY, ANY_TEXT)
  );
}

/** Whether a webhook or policy might have a say about ConfigMaps. A user who may not list them must assume so. */
async function mayBePoliced(client: KubeClient): Promise<boolean> {
  try {
    const kinds = (await client.groups())
      .filter(({ apiVersion }) => groupOf(apiVersion) === ADMISSION_GROUP)
      .flatMap(({ resources }) => resources)
      .filter(({ kind }) => !kind.endsWith('Binding'));
    const lists = await Promise.all(kinds.map((resource) => client.list({ resource })));
    return lists.some(({ items }) => /"resources":\[[^\]]*"(?:configmaps|\*)/.test(compactJson(items)));
  } catch (error) {
    if (error instanceof RunbookError) return true;
    throw error;
  }
}

/** Rejects unless the create of `body` is sure to succeed. */
export type DryRun = (body: Dict, dryRun: () => Promise<unknown>) => Promise<unknown>;

/** Lasts for one task. */
export function createDryRun(client: KubeClient, definitions: readonly Dict[]): DryRun {
  const worthwhile =
    definitions.filter(({ kind }) => kind === 'ConfigMap').length >= WORTH_FROM &&
    !definitions.some((definition) => groupOf(textAt(definition, 'apiVersion') ?? '') === ADMISSION_GROUP);
  const byNamespace = new Map<string | undefined, Promise<unknown>>();
  let policed: Promise<boolean> | undefined;
  return async (body, dryRun) => {
    if (!worthwhile || !isPlainData(body)) return dryRun();
    policed ??= mayBePoliced(client);
    return (await policed) ? dryRun() : remember(byNamespace, namespaceOf(body), dryRun);
  };
}
