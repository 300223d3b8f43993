import { setImmediate } from 'node:timers/promises';
import { uptime } from '../module_utils/clock.ts';

const LONGEST_TURN_MS = 50;
let turnStarted = 0;

/** Tasks that never wait would keep signals and timers from being heard. */
export async function letEventsIn(): Promise<void> {
  if (uptime() - turnStarted < LONGEST_TURN_MS) return;
  await setImmediate();
  turnStarted = uptime();
}

/** As `Promise.all`, but a rejection waits until the others have settled. */
export async function allSettled<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
