/** A plan's stand-in for a dry run that the account may not make, since that takes the right to write. */
import { RunbookError } from '../errors.ts';
import { planOf } from '../plan.ts';
import { type Dict, dictGet, isDict, type Value } from '../values.ts';
import type { KubeClient } from './client.ts';
import type { ApiRequest } from './connection/transport.ts';
import { isApiError } from './errors.ts';
import { dictAt, withMetadata } from './objects.ts';
import { mergePatch } from './write/three-way.ts';
import { foldStringData } from './write/unchanged.ts';

/** The fields by which the items of Kubernetes' own lists are merged. */
const MERGE_KEYS = ['mountPath', 'containerPort', 'port', 'name', 'ip', 'type'];

const computed = new WeakSet<Dict>();

export function isComputedLocally(reply: Dict): boolean {
  return computed.has(reply);
}

/** RBAC's refusal. An admission policy's is a 403 too, and a plan must report that. */
export function needsLocalDryRun({ context }: KubeClient, error: unknown): boolean {
  const isRefused = isApiError(error, 403) && / cannot (?:create|update|patch|delete) resource /.test(error.message);
  return isRefused && planOf(context) !== undefined;
}

/** As a strategic merge: the defaults that the server filled in stay, also within the items of a list. */
function merged(live: Value | undefined, patch: Value): Value {
  if (Array.isArray(patch) && Array.isArray(live)) {
    const key = MERGE_KEYS.find((each) => [...patch, ...live].every((item) => isDict(item) && each in item));
    if (key === undefined)
      return patch.length === live.length ? patch.map((item, index) => merged(live[index], item)) : patch;
    const match = (items: Value[], item: Value): Value | undefined =>
      items.find((other) => (other as Dict)[key] === (item as Dict)[key]);
    return [
      ...live.map((item) => merged(item, match(patch, item) ?? item)),
      ...patch.filter((item) => !match(live, item)),
    ];
  }
  if (!isDict(patch) || !isDict(live)) return patch;
  const fields = Object.entries(patch).filter(([field]) => !field.startsWith('$'));
  const result = {
    ...live,
    ...Object.fromEntries(fields.map(([field, value]) => [field, merged(dictGet(live, field), value)])),
  };
  return Object.fromEntries(Object.entries(result).filter(([field]) => dictGet(patch, field) !== null));
}

async function predict(client: KubeClient, { method, path, body, contentType = '' }: ApiRequest): Promise<Dict> {
  if (method === 'DELETE') return { apiVersion: 'v1', kind: 'Status', status: 'Success' };
  const given = isDict(body) ? foldStringData(body) : {};
  if (method === 'POST') return { ...given };
  const live: Dict = await client.json({ path }).catch((error: unknown) => {
    // A server-side apply creates too.
    if (isApiError(error, 404) && contentType.includes('apply')) return {};
    throw error;
  });
  if (Array.isArray(body)) {
    const { default: jsonPatch } = await import('fast-json-patch');
    try {
      return jsonPatch.applyPatch(live, body as never, true, false).newDocument;
    } catch (cause) {
      throw new RunbookError('The patch does not apply to the object', { cause });
    }
  }
  // Without the server, a default that a replacement leaves out cannot be told from a field that it removes.
  if (method === 'PUT')
    return withMetadata(
      { ...given, ...(live.status && { status: live.status }) },
      { ...dictAt(live, 'metadata'), ...dictAt(given, 'metadata') },
    );
  return contentType === 'application/merge-patch+json' ? mergePatch(live, given) : (merged(live, given) as Dict);
}

export async function localDryRun(client: KubeClient, request: ApiRequest): Promise<Dict> {
  client.context.warn('This account may not write, so changes were worked out without the server, and are unverified.');
  const reply = await predict(client, request);
  computed.add(reply);
  return reply;
}
