import { gunzipSync, gzipSync } from 'node:zlib';
import { RunbookError } from '../../module_utils/errors.ts';
import type { KubeClient } from '../../module_utils/k8s/client.ts';
import { isApiError, isNotFoundStatus } from '../../module_utils/k8s/errors.ts';
import { textAt, versionOf } from '../../module_utils/k8s/objects.ts';
import { NAMESPACES, SECRETS, type Target } from '../../module_utils/k8s/target.ts';
import type { Dict } from '../../module_utils/values.ts';
import type { Backend, Slot } from './backend.ts';

const SECRET_TYPE = 'runbook.io/state';

/** Two Secrets, NAME and NAME.lock, each holding its text gzipped. */
export function kubernetesBackend(location: string, namespace: string, name: string, client: KubeClient): Backend {
  const targetOf = (slot: Slot): Target => ({
    resource: SECRETS,
    namespace,
    name: slot === 'state' ? name : `${name}.lock`,
  });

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
        return { text: gunzipSync(packed).toString(), version: versionOf(secret) };
      } catch (cause) {
        throw new RunbookError(`the Secret ${target.name} is corrupt`, { cause });
      }
    },
    async write(slot, text, expected) {
      const target = targetOf(slot);
      const metadata = { name: target.name, ...(expected !== undefined && { resourceVersion: expected }) };
      // The whole state is saved before each create, so speed counts for more than size.
      const data = { [slot]: gzipSync(text, { level: 1 }).toString('base64') };
      const secret = { apiVersion: 'v1', kind: 'Secret', type: SECRET_TYPE, metadata, data };
      try {
        const saved = await (expected === undefined ? create(target, secret) : client.replace(target, secret));
        // After a lost answer, a create gives whatever is there.
        return textAt(saved, 'data', slot) === data[slot] ? versionOf(saved) : undefined;
      } catch (error) {
        if (isApiError(error, 409) || (expected !== undefined && isNotFoundStatus(error))) return undefined;
        throw error;
      }
    },
    async removeLock() {
      await client.delete(targetOf('lock'));
    },
  };
}
