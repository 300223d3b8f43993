import { gunzipSync, gzipSync } from 'node:zlib';
import { RunbookError } from '../../module_utils/errors.ts';
import type { KubeClient } from '../../module_utils/k8s/client.ts';
import { isApiError, isNotFoundStatus } from '../../module_utils/k8s/errors.ts';
import { dictAt, textAt, versionOf } from '../../module_utils/k8s/objects.ts';
import { NAMESPACES, SECRETS, type Target } from '../../module_utils/k8s/target.ts';
import type { Dict } from '../../module_utils/values.ts';
import type { Backend, Slot } from './backend.ts';

const SECRET_TYPE = 'runbook.io/state';
const JOURNAL_KEY = 'journal-';
/** The server stores and sends the whole Secret for each addition, so its journal stays short. */
const MOST_JOURNAL_LINES = 32;

function journalOf(secret: Dict): string {
  const keys = Object.keys(dictAt(secret, 'data')).filter((key) => key.startsWith(JOURNAL_KEY));
  return keys
    .sort()
    .map((key) => Buffer.from(textAt(secret, 'data', key) ?? '', 'base64').toString())
    .join('');
}

/** Two Secrets, NAME and NAME.lock, each holding its text gzipped. The state's journal is in further keys, as it is. */
export function kubernetesBackend(location: string, namespace: string, name: string, client: KubeClient): Backend {
  const targetOf = (slot: Slot): Target => ({
    resource: SECRETS,
    namespace,
    name: slot === 'state' ? name : `${name}.lock`,
  });

  const secretOf = (slot: Slot, data: Dict, expected: string | undefined): Dict => {
    const metadata = { name: targetOf(slot).name, ...(expected !== undefined && { resourceVersion: expected }) };
    return { apiVersion: 'v1', kind: 'Secret', type: SECRET_TYPE, metadata, data };
  };
  /** The data of the state's Secret, as this run last wrote it. */
  let written: Dict = {};

  async function create(target: Target, secret: Dict): Promise<Dict> {
    try {
      return await client.create(target, secret);
    } catch (error) {
      if (!isNotFoundStatus(error)) throw error;
      await client.create({ resource: NAMESPACES }, { metadata: { name: namespace } });
      return client.create(target, secret);
    }
  }

  return {
    location,
    isRemote: true,
    home: async () => ({ cluster: await client.cluster.identify(), namespace }),
    async read(slot) {
      const target = targetOf(slot);
      const secret = await client.get(target);
      if (!secret) return undefined;
      if (secret.type !== SECRET_TYPE) throw new RunbookError(`the Secret ${target.name} is not a runbook state`);
      const packed = Buffer.from(textAt(secret, 'data', slot) ?? '', 'base64');
      try {
        return { text: gunzipSync(packed).toString() + journalOf(secret), version: versionOf(secret) };
      } catch (cause) {
        throw new RunbookError(`the Secret ${target.name} is corrupt`, { cause });
      }
    },
    async write(slot, text, expected) {
      const target = targetOf(slot);
      // The whole state is saved again and again in a run, so speed counts for more than size.
      const data = { [slot]: gzipSync(text, { level: 1 }).toString('base64') };
      const secret = secretOf(slot, data, expected);
      if (slot === 'state') written = { ...data };
      try {
        const saved = await (expected === undefined ? create(target, secret) : client.replace(target, secret));
        // After a lost answer, a create gives whatever is there.
        return textAt(saved, 'data', slot) === data[slot] ? versionOf(saved) : undefined;
      } catch (error) {
        if (isApiError(error, 409) || (expected !== undefined && isNotFoundStatus(error))) return undefined;
        throw error;
      }
    },
    journal: {
      mostLines: MOST_JOURNAL_LINES,
      async append(text, expected) {
        const key = JOURNAL_KEY + String(Object.keys(written).length).padStart(3, '0');
        const data = { [key]: Buffer.from(text).toString('base64') };
        try {
          // An update, since an account that may keep a state need not be allowed to patch.
          const version = versionOf(
            await client.replace(targetOf('state'), secretOf('state', { ...written, ...data }, expected)),
          );
          Object.assign(written, data);
          return version;
        } catch (error) {
          if (!isApiError(error, 409)) throw error;
          // An addition whose answer was lost meets itself when it is sent again.
          const secret = await client.get(targetOf('state'));
          if (!secret || textAt(secret, 'data', key) !== data[key]) return undefined;
          Object.assign(written, data);
          return versionOf(secret);
        }
      },
    },
    async removeLock() {
      await client.delete(targetOf('lock'));
    },
  };
}
