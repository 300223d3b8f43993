/** Who holds the lock of a state, and whether that run is still going. */
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { uptime } from '../module_utils/clock.ts';
import { errorCode } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { isDict } from '../module_utils/values.ts';
import type { Backend, Stored } from './backends/backend.ts';

export const LEASE_SECONDS = 30;
export const RENEWALS_PER_LEASE = 6;
const POLL_MS = 500;

/** The content of a lock. One that format 1 wrote ends at `since`, and never runs out. */
export interface Holder {
  readonly id: string;
  readonly operation: string;
  /** `user@host`. */
  readonly holder: string;
  readonly pid: number;
  readonly since: string;
  readonly renewed?: string;
  readonly seconds?: number;
  readonly pidNamespace?: string;
}

/** Containers may share a host name, but a pid means something only within one of these. */
function pidNamespace(): string {
  const bootId = '/proc/sys/kernel/random/boot_id';
  return existsSync(bootId) ? `${readFileSync(bootId, 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}` : '';
}

export function newHolder(operation: string, env: RunContext['env']): Holder {
  return {
    id: randomUUID(),
    operation,
    holder: `${env.USER ?? env.LOGNAME ?? `uid ${process.getuid?.()}`}@${hostname()}`,
    pid: process.pid,
    since: new Date().toISOString(),
    seconds: LEASE_SECONDS,
    pidNamespace: pidNamespace(),
  };
}

export function parseHolder(lock: Stored | undefined): Partial<Holder> {
  try {
    const parsed: unknown = JSON.parse(lock?.text ?? '');
    return isDict(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

export function describeHolder(lock: Stored | undefined): string {
  const { holder, pid, operation, since } = parseHolder(lock);
  return holder === undefined ? 'an unknown holder' : `${holder} (runbook ${operation}, pid ${pid}, since ${since})`;
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process stays as a zombie until its parent asks after it.
    return !(existsSync('/proc/self') && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function pidOnThisMachine(holder: Partial<Holder>): number | undefined {
  const isHere =
    String(holder.holder).endsWith(`@${hostname()}`) && [undefined, pidNamespace()].includes(holder.pidNamespace);
  return isHere && Number.isInteger(holder.pid) && Number(holder.pid) > 0 ? holder.pid : undefined;
}

/** `unknown` is for a lock that is no lease, and whose holder is on another machine. */
export type Liveness = 'alive' | 'gone' | 'unknown';

/** Where the holder's process cannot tell, this watches the lease until it is renewed or runs out. */
export async function livenessOf(lock: Stored, backend: Backend, context: RunContext): Promise<Liveness> {
  const holder = parseHolder(lock);
  const pid = pidOnThisMachine(holder);
  if (pid !== undefined && !isRunning(pid)) return 'gone';
  const length = Number(holder.seconds) * 1000;
  const left = Date.parse(String(holder.renewed)) + length - Date.now();
  if (Number.isNaN(left)) return pid === undefined ? 'unknown' : 'alive';
  if (pid !== undefined && left > 0) return 'alive';

  // Two machines' clocks may differ, so even a lease that looks over gets the time for a renewal.
  const wait = Math.min(Math.max(left, (1.5 * length) / RENEWALS_PER_LEASE), length);
  context.warn(`Waiting up to ${Math.ceil(wait / 1000)} s to see whether ${describeHolder(lock)} is still running.`);
  for (const end = uptime() + wait; uptime() < end; ) {
    await sleep(POLL_MS, undefined, { signal: context.signal });
    const current = await backend.read('lock');
    if (current?.text !== lock.text) return current ? 'alive' : 'gone';
  }
  return 'gone';
}
