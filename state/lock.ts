import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import type { Backend, Slot } from './backends/backend.ts';

/** A write whose answer was lost looks like a conflict when it is repeated, so a conflict is checked by reading. */
export async function swap(
  backend: Backend,
  slot: Slot,
  text: string,
  expected: string | undefined,
): Promise<string | undefined> {
  const version = await backend.write(slot, text, expected);
  if (version !== undefined) return version;
  const found = await backend.read(slot);
  return found?.text === text ? found.version : undefined;
}

export function describeHolder(lockText: string): string {
  try {
    const { holder, pid, operation, since } = JSON.parse(lockText) as Record<string, string>;
    return `${holder} (runbook ${operation}, pid ${pid}, since ${since})`;
  } catch {
    return 'an unknown holder';
  }
}

export interface Lock {
  /** Throws if someone has removed it. */
  verify(): Promise<void>;
  release(): Promise<void>;
}

export async function takeLock(backend: Backend, operation: string, { env, clock }: RunContext): Promise<Lock> {
  const holder = `${env.USER ?? env.LOGNAME ?? `uid ${process.getuid?.()}`}@${hostname()}`;
  const since = new Date(clock.now()).toISOString();
  const text = `${JSON.stringify({ id: randomUUID(), operation, holder, pid: process.pid, since })}\n`;
  if ((await swap(backend, 'lock', text, undefined)) === undefined) {
    const other = await backend.read('lock');
    throw new RunbookError(`The state ${backend.location} is locked by ${describeHolder(other?.text ?? '')}`, {
      hint: 'Wait for that run. If it has died, remove the lock with `runbook state unlock`.',
    });
  }
  const isHeld = async (): Promise<boolean> => (await backend.read('lock'))?.text === text;
  return {
    async verify() {
      if (!(await isHeld()))
        throw new RunbookError(`The lock on the state ${backend.location} was removed during this run`);
    },
    async release() {
      if (await isHeld()) await backend.removeLock();
    },
  };
}
