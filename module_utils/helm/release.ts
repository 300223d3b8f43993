/** Helm's record of a release, read from the cluster: a request, where a helm process would take half a second. */
import { gunzipSync, gzipSync } from 'node:zlib';
import { RunbookError } from '../errors.ts';
import { compactJson, parseJson } from '../json.ts';
import { isApiError } from '../k8s/errors.ts';
import { dictAt, dictsAt, nameOf, numberAt, textAt, versionOf } from '../k8s/objects.ts';
import { CONFIG_MAPS, type Collection, SECRETS, targetOf } from '../k8s/target.ts';
import type { Dict, Value } from '../values.ts';
import { type Flags, helmFailure } from './binary.ts';
import { type Fingerprint, formatFingerprint, parseFingerprint } from './fingerprint.ts';
import { isOlderThan } from './flags.ts';
import type { Site } from './site.ts';
import { asDict, asList } from './tree.ts';

export interface Release {
  readonly name: string;
  readonly namespace: string;
  readonly revision: number;
  /** Such as `deployed`, `failed`, `pending-upgrade` or `uninstalled`. */
  readonly status: string;
  readonly description: string;
  /** RFC 3339. It stays the same from the install to the uninstall. */
  readonly firstDeployed: string;
  readonly lastDeployed: string;
  readonly chart: { readonly name: string; readonly version: string; readonly appVersion: string };
  /** The values that the user gave. */
  readonly values: Dict;
  readonly manifest: string;
  /** Helm 4 wrote its objects by server-side apply. */
  readonly serverSide: boolean;
  /** All that Helm stores, the chart's own files included. */
  readonly payload: Dict;
  /** The Secret or ConfigMap that holds it; absent under another storage driver. */
  readonly record?: Dict | undefined;
}

const FINGERPRINT_ANNOTATION = 'runbook.io/fingerprint';
const RELEASE_NAME = /^(?=.{1,53}$)[a-z\d](?:[-a-z\d]*[a-z\d])?(?:\.[a-z\d](?:[-a-z\d]*[a-z\d])?)*$/;

export function requireValidName(name: string): void {
  if (RELEASE_NAME.test(name)) return;
  throw new RunbookError(`The release name '${name}' is invalid`, {
    hint: "Use at most 53 lower-case letters, digits, '-' and '.', with a letter or digit at each end.",
  });
}

export function toRelease(payload: Dict, record?: Dict): Release {
  const text = (...path: string[]): string => textAt(payload, ...path) ?? '';
  const about = (field: string): string => text('chart', 'metadata', field);
  return {
    name: text('name'),
    namespace: text('namespace'),
    revision: numberAt(payload, 'version') ?? 0,
    status: text('info', 'status'),
    description: text('info', 'description'),
    firstDeployed: text('info', 'first_deployed'),
    lastDeployed: text('info', 'last_deployed'),
    chart: { name: about('name'), version: about('version'), appVersion: about('appVersion') },
    values: dictAt(payload, 'config'),
    manifest: text('manifest'),
    serverSide: payload.apply_method === 'ssa',
    payload,
    record,
  };
}

function storeOf({ client, ref }: Site): Collection | undefined {
  const driver = (client.context.env.HELM_DRIVER || 'secret').replace(/s$/, '');
  const resource = driver === 'secret' ? SECRETS : driver === 'configmap' ? CONFIG_MAPS : undefined;
  return resource && { resource, namespace: ref.namespace };
}

function decode(record: Dict): Release {
  try {
    const stored = textAt(record, 'data', 'release') ?? '';
    const packed = Buffer.from(record.kind === 'Secret' ? Buffer.from(stored, 'base64').toString() : stored, 'base64');
    return toRelease(asDict(parseJson(gunzipSync(packed).toString())), record);
  } catch {
    throw new RunbookError(`Helm's record in the ${textAt(record, 'kind')} ${nameOf(record)} is damaged`, {
      hint: 'Restore it from a backup, or delete it to go back to the revision before it.',
    });
  }
}

/** The slow way, for a store that is not in the cluster, such as SQL. */
export async function askHelmForRelease(site: Site): Promise<Release | undefined> {
  const status = await site.helm.attempt(
    site.aim({ verb: 'status', operands: [site.ref.name], flags: { output: 'json' } }),
  );
  if (status.stderr.includes('release: not found')) return undefined;
  if (status.rc !== 0) throw helmFailure(status);
  return toRelease({ ...asDict(parseJson(status.stdout)), chart: { metadata: await askHelmForChart(site) } });
}

/** Helm 3.13 brought `get metadata`. Before it, the history has the chart's name and version as one word. */
async function askHelmForChart(site: Site): Promise<Dict> {
  const ask = async (verb: string, flags: Flags = {}): Promise<Value> =>
    parseJson(
      (await site.helm.run(site.aim({ verb, operands: [site.ref.name], flags: { output: 'json', ...flags } }))).stdout,
    );
  if (!isOlderThan(await site.helm.version(), 13)) {
    const about = asDict(await ask('get metadata'));
    return { ...about, name: about.chart ?? '' };
  }
  const newest = asList(await ask('history', { max: 1 })).at(-1);
  const [, name = '', version = ''] = /^(.*?)-(v?\d+\.\d.*|\d+)$/.exec(textAt(newest, 'chart') ?? '') ?? [];
  return { name, version, appVersion: textAt(newest, 'app_version') ?? '' };
}

/** The newest revision, whatever its status. A store that cannot be read is an error, never "no release". */
export async function readRelease(site: Site): Promise<Release | undefined> {
  // No release can have such a name, and it must not reach the selector.
  if (!RELEASE_NAME.test(site.ref.name)) return undefined;
  const store = storeOf(site);
  if (!store) return askHelmForRelease(site);
  const list = async (filter: string): Promise<Dict[]> =>
    (await site.client.list(store, { labelSelector: `owner=helm,name=${site.ref.name}${filter}` })).items;
  // The newest is superseded only if a later record was deleted, so the history is rarely fetched.
  const current = await list(',status!=superseded');
  const revision = (record: Dict): number => Number(textAt(record, 'metadata', 'labels', 'version'));
  const [newest] = (current.length > 0 ? current : await list('')).sort((a, b) => revision(b) - revision(a));
  return newest && decode(newest);
}

/** A rollback deploys an earlier revision again, and so has that one's fingerprint. */
export async function fingerprintOf(site: Site, release: Release): Promise<Fingerprint | undefined> {
  const noted = textAt(release.record, 'metadata', 'annotations', FINGERPRINT_ANNOTATION);
  const own = parseFingerprint(noted) ?? parseFingerprint(release.description);
  const earlier = Number(/^Rollback to (\d+)$/.exec(release.description)?.[1]);
  const store = storeOf(site);
  if (own || !store || !(earlier < release.revision)) return own;
  const record = await site.client.get({ ...store, name: `sh.helm.release.v1.${release.name}.v${earlier}` });
  return record && fingerprintOf(site, decode(record));
}

function patchRecord(site: Site, { record }: Release, metadata: Dict, rest: Dict = {}): Promise<Dict> {
  const store = storeOf(site);
  if (!store || !record) throw new RunbookError('Only a release stored in Secrets or ConfigMaps can be recovered');
  const patch = { ...rest, metadata: { ...metadata, resourceVersion: versionOf(record) } };
  return site.client.patch(targetOf(store.resource, record), 'merge', patch);
}

/** The part of a record that holds the release, with some of its fields changed. */
function encode({ payload, record }: Release, changes: Dict): Dict {
  const packed = gzipSync(compactJson({ ...payload, ...changes })).toString('base64');
  return { data: { release: record?.kind === 'Secret' ? Buffer.from(packed).toString('base64') : packed } };
}

/** Saves a later run the download or the rendering that proved this revision up to date. It is only a shortcut. */
export async function noteFingerprint(site: Site, release: Release, fingerprint: Fingerprint): Promise<void> {
  if (site.client.context.checkMode || !release.record) return;
  const annotations = { [FINGERPRINT_ANNOTATION]: formatFingerprint(fingerprint) };
  await patchRecord(site, release, { annotations }).catch((error: unknown) => {
    if (!isApiError(error, 403, 404, 409)) throw error;
  });
}

/** Ends an operation whose helm died, as that helm would have. Nothing is uninstalled, and an upgrade can follow. */
export async function markFailed(site: Site, release: Release): Promise<void> {
  const info = {
    ...dictAt(release.payload, 'info'),
    status: 'failed',
    description: `Abandoned while ${release.status}`,
  };
  await patchRecord(site, release, { labels: { status: 'failed' } }, encode(release, { info }));
}

export async function replaceManifest(site: Site, release: Release, manifest: string): Promise<void> {
  await patchRecord(site, release, {}, encode(release, { manifest }));
}

/** The chart's templates and other files as they were deployed. Helm stores no subchart. */
export function storedFiles({ payload }: Release): Map<string, Buffer> {
  const files = [...dictsAt(payload, 'chart', 'templates'), ...dictsAt(payload, 'chart', 'files')];
  return new Map(files.map((file) => [textAt(file, 'name') ?? '', Buffer.from(textAt(file, 'data') ?? '', 'base64')]));
}

/** The `status` of a result: a row of `helm list`, and the values. */
export function statusOf(release: Release, values: Dict = release.values): Dict {
  const updated = release.lastDeployed
    .replace('T', ' ')
    .replace(/([-+]\d\d):(\d\d)$/, ' $1$2 $1$2')
    .replace(/Z$/, ' +0000 UTC');
  return {
    name: release.name,
    namespace: release.namespace,
    revision: String(release.revision),
    updated,
    status: release.status,
    chart: `${release.chart.name}-${release.chart.version}`,
    app_version: release.chart.appVersion,
    values,
    release_values: values,
  };
}
