import { setTimeout } from 'node:timers/promises';
import type { Clock } from './module.ts';

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Milliseconds on a clock that is never set. `performance.now()` would add nine of Node's modules to every start. */
export function uptime(): number {
  return process.uptime() * 1000;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (milliseconds, signal) =>
    setTimeout(Math.max(0, Math.min(milliseconds, LONGEST_TIMER)), undefined, { signal }),
};
