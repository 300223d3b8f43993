/** What the commands that use a state share. */
import { RunbookError } from '../module_utils/errors.ts';
import type { Environment } from '../module_utils/files.ts';
import type { RunContext } from '../module_utils/module.ts';
import { SharedResources } from '../module_utils/shared.ts';
import { diagnosticAt } from '../events/diagnostics.ts';
import { createGate } from '../runner/tracking/gate.ts';
import type { Backend } from '../state/backends/backend.ts';
import { openBackend } from '../state/backends/open.ts';
import { projectSetting } from '../loader/project-file.ts';
import { missingState } from '../state/location.ts';
import { type PendingDelete, Removal, type RemovalOptions } from '../state/removal.ts';
import { Store } from '../state/store.ts';
import type { StateOptions } from './options.ts';
import type { Session } from './session.ts';

const DEFAULT_DELETE_SECONDS = 300;

export function createContext(
  session: Session,
  env: Environment,
  checkMode: boolean,
  shared: SharedResources,
): RunContext {
  const { signal, clock, cwd, secret, emit } = session;
  const warn = (message: string): void => emit({ type: 'diagnostic', diagnostic: diagnosticAt('warning', message) });
  return { checkMode, signal, clock, cwd, env, secret, warn, shared: shared.get };
}

/** For a command with no playbook, which finds runbook.yaml in the current folder. */
export async function withBackend<T>(
  session: Session,
  flag: string | undefined,
  work: (backend: Backend, context: RunContext) => Promise<T>,
): Promise<T> {
  const { cwd, env } = session;
  const location = projectSetting('state', flag, { folder: cwd, cwd, env });
  if (location === undefined) throw missingState('This command');
  const shared = new SharedResources(session.pool);
  const context = createContext(session, session.env, false, shared);
  try {
    return await work(await openBackend(location, context), context);
  } finally {
    await shared.dispose();
  }
}

export async function withLockedStore<T>(
  backend: Backend,
  operation: string,
  context: RunContext,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const store = await Store.lock(backend, operation, context);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

export async function readExisting(backend: Backend): Promise<Store> {
  const store = await Store.read(backend);
  if (store.existed) return store;
  throw new RunbookError(`There is no state at ${backend.location}`, { hint: '`runbook play --state` makes one.' });
}

export function requireConsent(session: Session, subject: string, { yes }: StateOptions): void {
  if (!yes && !session.prompt) {
    throw new RunbookError(`${subject} must ask before it deletes, and there is no terminal to ask on`, {
      hint: 'Add --yes.',
    });
  }
}

export function createRemoval(
  { emit, clock }: Session,
  options: StateOptions & { readonly diff?: boolean | undefined },
  parts: Pick<RemovalOptions, 'store' | 'clusters' | 'context' | 'reason' | 'wanted'>,
): Removal {
  const gate = createGate({ emit, clock, checkMode: parts.context.checkMode, diffMode: options.diff ?? false });
  const timeoutSeconds = options.deleteTimeout ?? DEFAULT_DELETE_SECONDS;
  return new Removal({ ...parts, gate, emit, allowed: options.allow ?? [], timeoutSeconds });
}

export function explainHolds({ emit }: Session, held: number): void {
  if (held === 0) return;
  emit({
    type: 'log',
    text: 'To give up a held entry and leave its resource, use `runbook state forget ADDRESS`.',
  });
}

/** Lists what is about to go and, without `--yes`, asks. */
export async function confirmRemoval(
  session: Session,
  removal: Removal,
  deletes: readonly PendingDelete[],
  { yes }: StateOptions,
): Promise<void> {
  if (deletes.length === 0) return;
  session.emit({
    type: 'log',
    text: ['To delete:', ...deletes.map((one) => `  - ${removal.describe(one)}`)].join('\n'),
  });
  const answer = yes
    ? 'yes'
    : await session.prompt?.(`Delete ${deletes.length === 1 ? 'it' : `these ${deletes.length}`}? Type yes: `);
  if (answer?.trim().toLowerCase() !== 'yes') throw new RunbookError('Nothing was deleted, as the answer was not yes');
}
