import type { RunResource } from './module.ts';

/** What `context.shared` hands out: each resource made once, and disposed of in reverse order. */
export class SharedResources {
  readonly #values = new Map<RunResource<unknown>, unknown>();

  readonly get = <T>(resource: RunResource<T>): T => {
    if (!this.#values.has(resource)) this.#values.set(resource, resource.create());
    return this.#values.get(resource) as T;
  };

  async dispose(): Promise<void> {
    for (const [resource, value] of [...this.#values].reverse()) await resource.dispose?.(value);
  }
}
