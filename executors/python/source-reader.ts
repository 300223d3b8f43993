import { readFileSync } from 'node:fs';
import type { ModuleCall, SourceReader } from '../../loader/python-source.ts';
import { fromWire } from './wire.ts';
import type { ForkOptions, Worker } from './worker.ts';

export function sourceReader(worker: Worker): SourceReader {
  const inFork = async <T>(method: string, params: object, options: ForkOptions): Promise<T> =>
    fromWire(await worker.inFork(method, params, options), 'data') as T;
  return {
    get isInstalled(): boolean {
      return worker.isInstalled;
    },
    prepare: (folder, collection) => worker.askOnce('prepare_sanity', { folder, collection: collection ?? null }),
    docs: (file, sidecar, signal) =>
      inFork('read_docs', { file, sidecar: sidecar ?? null }, { signal, reusable: true }),
    call(file, name, signal): Promise<ModuleCall> {
      // An exception would not keep such a module from its work, so its process ends instead.
      const last = /\bexcept\s*:|\bBaseException\b/.test(readFileSync(file, 'utf8'));
      return inFork('read_spec', { file, name: name ?? null, last }, { signal, reusable: !last });
    },
  };
}
