import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import type { RunContext } from '../../module_utils/module.ts';
import { connectByDefault } from '../clusters.ts';
import type { Backend } from './backend.ts';
import { localBackend } from './local.ts';

async function choose(location: string, context: RunContext): Promise<Backend> {
  const [, scheme, container = '', name = ''] = /^(\w+):\/\/([^/]*)\/?(.*)$/.exec(location) ?? [];
  if (scheme === undefined) return localBackend(location);
  if (scheme === 'k8s' && container && name && !name.includes('/')) {
    return (await import('./kubernetes.ts')).kubernetesBackend(location, container, name, connectByDefault(context));
  }
  if (scheme === 's3' && container && name)
    return (await import('./s3.ts')).s3Backend(location, container, name, context);
  throw new RunbookError(`'${location}' is not a place for a state`, {
    hint: 'Give a path, k8s://NAMESPACE/NAME or s3://BUCKET/KEY.',
  });
}

/** A backend whose errors say what was being done to which state. An interrupt does not stop it. */
export async function openBackend(location: string, context: RunContext): Promise<Backend> {
  const backend = await choose(location, { ...context, checkMode: false, signal: new AbortController().signal });
  const failed =
    (verb: string) =>
    (cause: unknown): never => {
      const hint = cause instanceof RunbookError ? cause.hint : undefined;
      throw new RunbookError(`Could not ${verb} the state ${location}: ${errorMessage(cause)}`, { cause, hint });
    };
  const { journal } = backend;
  return {
    ...backend,
    read: (slot) => backend.read(slot).catch(failed('read')),
    write: (slot, text, expected) =>
      backend.write(slot, text, expected).catch(failed(slot === 'lock' ? 'lock' : 'save')),
    journal: journal && {
      ...journal,
      append: (text, expected) => journal.append(text, expected).catch(failed('save')),
    },
    removeLock: () => backend.removeLock().catch(failed('unlock')),
  };
}
