/** Reads for a long manifest: where it has many objects of one kind in one namespace, one list serves them all. */
import { RunbookError } from '../../errors.ts';
import { remember } from '../../shared-fetch.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import type { ApiResource } from '../discovery.ts';
import { isApiError } from '../errors.ts';
import { nameOf, namespaceOf, textAt } from '../objects.ts';
import type { Target } from '../target.ts';
import { type EarlyRead, passOver, readAhead } from './read-ahead.ts';

/** Below this, the objects' own GETs cost less than a list that may bring many others. */
const LIST_FROM = 12;

const QUOTAS: ApiResource = { apiVersion: 'v1', kind: 'ResourceQuota', plural: 'resourcequotas', namespaced: true };

interface Snapshot {
  readonly objects: Map<string, Dict>;
  readonly complete: boolean;
}

function collectionOf(definition: Dict): string {
  return `${textAt(definition, 'apiVersion')} ${textAt(definition, 'kind')} ${namespaceOf(definition)}`;
}

/** Lasts for one task. */
export class Reader {
  private readonly client: KubeClient;
  private readonly counts = new Map<string, number>();
  private readonly snapshots = new Map<string, Promise<Snapshot>>();
  private readonly quotas = new Map<string, Promise<boolean>>();
  private readonly addsQuota: boolean;

  constructor(client: KubeClient, definitions: readonly Dict[]) {
    this.client = client;
    this.addsQuota = definitions.some((definition) => definition.kind === QUOTAS.kind);
    for (const key of definitions.map(collectionOf)) this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  /** The object as it was when the task began to read its kind, or later. */
  async early(definition: Dict, target: Target, mayGuess: boolean): Promise<EarlyRead> {
    const key = collectionOf(definition);
    const count = this.counts.get(key) ?? 0;
    if (count < LIST_FROM) return readAhead(this.client, target, mayGuess);
    passOver(this.client, target);
    const { objects, complete } = await remember(this.snapshots, key, () => this.list(target, count));
    return objects.get(target.name) ?? (complete ? undefined : this.client.get(target));
  }

  /** Under a quota, creates that each pass a dry run may not all fit, and their order decides which do. */
  mayHaveQuota(namespace: string | undefined): Promise<boolean> {
    if (this.addsQuota || namespace === undefined) return Promise.resolve(this.addsQuota);
    return remember(this.quotas, namespace, () =>
      this.client.list({ resource: QUOTAS, namespace }, { limit: 1 }).then(
        ({ items }) => items.length > 0,
        (error: unknown) => error instanceof RunbookError,
      ),
    );
  }

  private async list(target: Target, count: number): Promise<Snapshot> {
    try {
      const { items, complete } = await this.client.list(target, { limit: 2 * count + LIST_FROM });
      return { objects: new Map(items.map((item) => [nameOf(item), item])), complete };
    } catch (error) {
      if (isApiError(error, 400, 403, 404, 405)) return { objects: new Map(), complete: false };
      throw error;
    }
  }
}
