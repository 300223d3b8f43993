import type { Dict } from '../../module_utils/values.ts';

/** The tasks started with `async` and `poll: 0`. They run in this process, so the run waits for them before it ends. */
export class Jobs {
  readonly #results = new Map<string, Dict | undefined>();
  readonly #running = new Set<Promise<void>>();

  get running(): number {
    return this.#running.size;
  }

  static newId(): string {
    const { randomInt } = process.getBuiltinModule('node:crypto');
    return `j${randomInt(1e11, 1e12)}.${process.pid}`;
  }

  /** `work` must not reject. */
  start(work: Promise<Dict>): string {
    const id = Jobs.newId();
    this.#results.set(id, undefined);
    const running = work.then((result) => {
      if (this.#results.has(id)) this.#results.set(id, result);
      this.#running.delete(running);
    });
    this.#running.add(running);
    return id;
  }

  status(id: string, forget: boolean): Dict | undefined {
    if (!this.#results.has(id)) return undefined;
    const result = this.#results.get(id);
    if (forget) this.#results.delete(id);
    return { ...result, started: true, finished: result !== undefined, ansible_job_id: id };
  }

  async settled(): Promise<void> {
    await Promise.all(this.#running);
  }
}
