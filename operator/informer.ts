/** Follows a collection for as long as the operator runs. It keeps a summary of each object of interest, never the object. */
import { createHash } from 'node:crypto';
import { errorMessage } from '../module_utils/errors.ts';
import { compactJson, parseJson } from '../module_utils/json.ts';
import { type KubeClient, metadataAs } from '../module_utils/k8s/client.ts';
import { isBrokenLine, pauseBefore } from '../module_utils/k8s/connection/retry.ts';
import { ApiError, isApiError } from '../module_utils/k8s/errors.ts';
import { dictAt, dictsAt, nameOf, namespaceOf, numberAt, textAt, versionOf } from '../module_utils/k8s/objects.ts';
import { type Collection, pathOf } from '../module_utils/k8s/target.ts';
import { readWatchLines } from '../module_utils/k8s/watch.ts';
import type { Dict } from '../module_utils/values.ts';

export interface Summary {
  /** Differs whenever the object has changed in a way that matters. */
  readonly digest: string;
}

export interface InformerOptions<S extends Summary> {
  readonly labelSelector?: string | undefined;
  readonly metadataOnly?: boolean | undefined;
  /** Gives `undefined` for an object of no interest. */
  summarise(object: Dict): S | undefined;
  changed(key: string, before: S | undefined, after: S | undefined): void;
  /** Is told of each new kind of failure. The informer goes on trying. */
  failed(error: unknown): void;
}

/** Small, since an object may take a megabyte and only one page is held at a time. */
const PAGE_SIZE = 100;
const REFUSED_PAUSE_MS = 10_000;

export function keyOf(namespace: string | undefined, name: string): string {
  return `${namespace ?? ''}/${name}`;
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(compactJson(value)).digest('base64');
}

export class Informer<S extends Summary> {
  readonly #client: KubeClient;
  readonly #path: string;
  readonly #options: InformerOptions<S>;
  readonly #known = new Map<string, S>();
  /** Where the watch goes on from. Without one, the collection is listed again. */
  #version: string | undefined;
  #hasListed = false;

  constructor(client: KubeClient, collection: Collection, options: InformerOptions<S>) {
    this.#client = client;
    this.#path = pathOf(collection);
    this.#options = options;
  }

  get hasListed(): boolean {
    return this.#hasListed;
  }

  has(key: string): boolean {
    return this.#known.has(key);
  }

  /** Takes an object that was read before the first list, so that a change between the two is noticed. */
  assume(object: Dict): void {
    const summary = this.#hasListed ? undefined : this.#options.summarise(object);
    if (summary) this.#known.set(keyOf(namespaceOf(object), nameOf(object)), summary);
  }

  /** Follows until the signal aborts. Resolves once the first list has succeeded or failed. */
  start(signal: AbortSignal): Promise<void> {
    return new Promise((tried) => void this.#follow(signal, tried));
  }

  async #follow(signal: AbortSignal, tried: () => void): Promise<void> {
    const { clock } = this.#client.context;
    let reported: string | undefined;
    for (let setbacks = 0; !signal.aborted; setbacks++) {
      const began = performance.now();
      let refused = false;
      try {
        this.#version ??= await this.#list(signal).finally(tried);
        await this.#watch(this.#version, signal);
        reported = undefined;
      } catch (error) {
        if (isApiError(error)) this.#version = undefined;
        refused = isApiError(error, 401, 403, 405) && setbacks > 3;
        const isRoutine = signal.aborted || isApiError(error, 410) || isBrokenLine(error);
        if (!isRoutine && errorMessage(error) !== reported) {
          reported = errorMessage(error);
          this.#options.failed(error);
        }
      }
      if (performance.now() - began > 1000) setbacks = 0;
      await clock.sleep(refused ? REFUSED_PAUSE_MS : pauseBefore(setbacks + 1), signal).catch(() => {});
    }
  }

  async #list(signal: AbortSignal): Promise<string> {
    const { labelSelector, metadataOnly } = this.#options;
    const accept = metadataOnly ? metadataAs('PartialObjectMetadataList') : undefined;
    const unseen = new Set(this.#known.keys());
    for (let next: string | undefined; ; ) {
      const query = { labelSelector, limit: PAGE_SIZE, continue: next };
      const page = await this.#client.json({ path: this.#path, query, accept, signal, tries: 2 });
      for (const object of dictsAt(page, 'items')) unseen.delete(this.#take(object, true));
      next = textAt(page, 'metadata', 'continue');
      if (next) continue;
      for (const key of unseen) this.#record(key, undefined);
      this.#hasListed = true;
      return versionOf(page);
    }
  }

  async #watch(since: string, signal: AbortSignal): Promise<void> {
    const { labelSelector, metadataOnly } = this.#options;
    const accept = metadataOnly ? metadataAs('PartialObjectMetadata') : undefined;
    for await (const line of readWatchLines(this.#client, this.#path, since, { labelSelector, signal, accept })) {
      const event = parseJson(line);
      const [type, object] = [textAt(event, 'type'), dictAt(event, 'object')];
      if (type === 'ERROR') throw new ApiError(numberAt(object, 'code') ?? 410, object);
      if (type !== 'BOOKMARK') this.#take(object, type !== 'DELETED');
      this.#version = versionOf(object);
    }
  }

  #take(object: Dict, exists: boolean): string {
    const key = keyOf(namespaceOf(object), nameOf(object));
    this.#record(key, exists ? this.#options.summarise(object) : undefined);
    return key;
  }

  #record(key: string, after: S | undefined): void {
    const before = this.#known.get(key);
    if (before?.digest === after?.digest) return;
    if (after) this.#known.set(key, after);
    else this.#known.delete(key);
    this.#options.changed(key, before, after);
  }
}
