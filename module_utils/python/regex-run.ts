/**
 * Runs a regular expression so that a signal can end it. JavaScript hears no signal while one runs, so a search that
 * could take long gets a short time here, and then moves to a thread that can be stopped.
 */
import type { Context, Script } from 'node:vm';
import { uptime } from '../clock.ts';
import { RunbookError } from '../errors.ts';

export interface Search {
  /** With the `g` flag. */
  readonly regexp: RegExp;
  readonly texts: readonly string[];
  /** How many matches are wanted in each text. */
  readonly most: number;
}

export interface Deadline {
  /** By `uptime()`. */
  readonly at: number;
  readonly failure: Error;
}

/** What ends a search that takes long. */
export interface Stops {
  readonly signal?: AbortSignal | undefined;
  /** Is asked for only once a search has turned out slow. */
  readonly deadline?: (() => Promise<Deadline | undefined>) | undefined;
}

export interface Found {
  readonly text: string;
  readonly start: number;
  readonly groups: Readonly<Record<string, string | undefined>> | undefined;
}

/** A search that cannot take more steps than this runs unwatched. They take some tens of milliseconds. */
const UNWATCHED_STEPS = 20_000_000;
/** One with fewer than this is not even worth reading the clock for. */
const UNTIMED_STEPS = 20_000;
const LONGEST_TIMER_MILLISECONDS = 2 ** 31 - 1;
const LONGEST_BLOCK_MILLISECONDS = 100;

/** Its source also runs in the thread, so it uses nothing from outside and defines no inner function. */
function findMatches({ regexp, texts, most }: Search): Found[][] {
  const results: Found[][] = [];
  for (const text of texts) {
    const found: Found[] = [];
    regexp.lastIndex = 0;
    for (let match = regexp.exec(text); match; match = regexp.exec(text)) {
      if (found.push({ text: match[0], start: match.index, groups: match.groups }) === most) break;
      if (match[0] === '') regexp.lastIndex += (text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1;
    }
    results.push(found);
  }
  return results;
}

let watcher: { readonly script: Script; readonly context: Context } | undefined;

/** Gives `undefined` if the time ran out. */
function findBriefly(search: Search): Found[][] | undefined {
  const vm = process.getBuiltinModule('node:vm');
  watcher ??= { script: new vm.Script('run()'), context: vm.createContext() };
  const { script, context } = watcher;
  context.run = (): Found[][] => findMatches(search);
  try {
    return script.runInContext(context, { timeout: LONGEST_BLOCK_MILLISECONDS }) as Found[][];
  } catch (error) {
    // The error is of the other context, so it is no `Error` here.
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.run = undefined;
  }
}

/** Throws if the search must end already. */
async function checkStops({ signal, deadline }: Stops): Promise<Deadline | undefined> {
  const end = await deadline?.();
  signal?.throwIfAborted();
  if (end && uptime() >= end.at) throw end.failure;
  return end;
}

async function findInThread(search: Search, stops: Stops): Promise<Found[][]> {
  const { signal } = stops;
  const end = await checkStops(stops);
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  const program = `const { parentPort, workerData } = require('node:worker_threads');
    parentPort.postMessage((${findMatches.toString()})(workerData));`;
  const worker = new Worker(program, { eval: true, workerData: search, execArgv: [], env: {} });
  let timer: NodeJS.Timeout | undefined;
  let onAbort = (): void => undefined;
  try {
    return await new Promise<Found[][]>((resolve, reject) => {
      onAbort = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', onAbort);
      timer = end && setTimeout(reject, Math.min(end.at - uptime(), LONGEST_TIMER_MILLISECONDS), end.failure);
      worker.once('message', resolve);
      worker.once('error', (cause) =>
        reject(new RunbookError(`The regular expression failed: ${String(cause)}`, { cause })),
      );
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
    await worker.terminate();
  }
}

// The time spent in searches since one last gave way. Many slow searches in a row must not shut signals out either.
let blockedMilliseconds = 0;

async function giveWay(results: Found[][], stops: Stops): Promise<Found[][]> {
  blockedMilliseconds = 0;
  await new Promise((resolve) => setImmediate(resolve));
  await checkStops(stops);
  return results;
}

/** The matches in each text. `steps` is the most that the search could take. Gives a promise only if it is slow. */
export function runSearch(search: Search, steps: number, stops: Stops): Found[][] | Promise<Found[][]> {
  if (steps <= UNTIMED_STEPS) return findMatches(search);
  const started = uptime();
  const results = steps <= UNWATCHED_STEPS ? findMatches(search) : findBriefly(search);
  if (!results) return findInThread(search, stops);
  blockedMilliseconds += uptime() - started;
  return blockedMilliseconds > LONGEST_BLOCK_MILLISECONDS ? giveWay(results, stops) : results;
}
