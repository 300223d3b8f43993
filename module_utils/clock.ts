import { setTimeout } from 'node:timers/promises';
import type { Clock } from './module.ts';

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (milliseconds, signal) =>
    setTimeout(Math.max(0, Math.min(milliseconds, LONGEST_TIMER)), undefined, { signal }),
};
