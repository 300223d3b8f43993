import { RunbookError } from '../errors.ts';
import type { KubeClient } from './client.ts';
import { textAt } from './objects.ts';

/** The first release with `policy/v1` evictions, and with server-side apply out of beta. */
const OLDEST_MINOR = 22;

/** It costs a request, so call it only once something has suggested that the server is old. */
export async function explainIfOlder(client: KubeClient, minor: number, subject: string): Promise<string | undefined> {
  const version = textAt(await client.json({ path: '/version' }).catch(() => ({})), 'gitVersion') ?? '';
  const isOlder = Number(/^v1\.(\d+)/.exec(version)?.[1]) < minor;
  return isOlder
    ? `${subject} needs Kubernetes 1.${minor} or later, and ${client.settings.server} runs ${version}`
    : undefined;
}

export async function refuseOldServer(client: KubeClient): Promise<void> {
  const tooOld = await explainIfOlder(client, OLDEST_MINOR, 'runbook');
  if (tooOld) throw new RunbookError(tooOld, { hint: 'Upgrade the cluster.' });
}
