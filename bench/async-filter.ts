import { systemClock } from '../module_utils/clock.ts';
import { type Environment, render, Template, type UserFunction } from '../templating/index.ts';
import type { Bench } from './bench.ts';
import { median } from './measure.ts';

const ITEMS = Array.from({ length: 4000 }, (_, index) => `item-${index}`);
const ROUNDS = 101;

const shout = (text: unknown): string => String(text).toUpperCase();
const shoutLater = (text: unknown): Promise<string> => new Promise((resolve) => setImmediate(resolve, shout(text)));

function mapWith(filter: UserFunction): Promise<unknown> {
  const environment: Environment = {
    variables: { get: () => ITEMS, names: () => ['items'] },
    searchPath: [],
    plugins: { filters: new Map([['shout', filter]]) },
    context: {
      checkMode: false,
      signal: new AbortController().signal,
      clock: systemClock,
      env: {},
      cwd: '/',
      shared: (resource) => resource.create(),
      warn: () => undefined,
      secret: () => undefined,
    },
  };
  return render(new Template("{{ items | map('shout') | list }}"), environment);
}

async function onlyWait(): Promise<void> {
  for (const item of ITEMS) await shoutLater(item);
}

/** In this process, since starting the command takes far longer than what is measured. */
export async function asyncFilter(bench: Pick<Bench, 'judge'>): Promise<void> {
  const contestants = [() => mapWith(shout), () => mapWith(shoutLater), onlyWait];
  const times = contestants.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, run] of contestants.entries()) {
      const started = performance.now();
      await run();
      times[index]?.push(performance.now() - started);
    }
  }
  const [direct = 0, waited = 0, waiting = 0] = times.map(median);
  const what = 'time less its own waiting, against a synchronous one';
  bench.judge('An asynchronous filter over 4,000 items', what, (waited - waiting) / direct, '<=', 2);
}
