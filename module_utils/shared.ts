import type { RunResource } from './module.ts';

/** What `context.shared` hands out: each resource made once, and disposed of in reverse order. */
export class SharedResources {
  readonly #values = new Map<RunResource<unknown>, unknown>();
  readonly #parent: SharedResources | undefined;

  /** The parent, an engine's, keeps the resources whose lifetime is `engine`. Without one they end with the run. */
  constructor(parent?: SharedResources) {
    this.#parent = parent;
  }

  /** Hands out this value, here and to children, in place of one that the resource would create. */
  provide<T>(resource: RunResource<T>, value: T): void {
    this.#values.set(resource, value);
  }

  readonly get = <T>(resource: RunResource<T>): T => {
    if (this.#values.has(resource)) return this.#values.get(resource) as T;
    if (resource.lifetime === 'engine' && this.#parent) return this.#parent.get(resource);
    const value = resource.create();
    this.#values.set(resource, value);
    return value;
  };

  async dispose(): Promise<void> {
    for (const [resource, value] of [...this.#values].reverse()) await resource.dispose?.(value);
  }
}
