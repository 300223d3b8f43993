import type { RunResource } from './module.ts';

/** What `context.shared` hands out: each resource made once, and disposed of in reverse order. */
export class SharedResources {
  readonly #values = new Map<RunResource<unknown>, unknown>();
  readonly #parent: SharedResources | undefined;

  /** The parent, an engine's, keeps the resources whose lifetime is `engine`. Without one they end with the run. */
  constructor(parent?: SharedResources) {
    this.#parent = parent;
  }

  readonly get = <T>(resource: RunResource<T>): T => {
    if (resource.lifetime === 'engine' && this.#parent) return this.#parent.get(resource);
    if (!this.#values.has(resource)) this.#values.set(resource, resource.create());
    return this.#values.get(resource) as T;
  };

  async dispose(): Promise<void> {
    for (const [resource, value] of [...this.#values].reverse()) await resource.dispose?.(value);
  }
}
