import type { Project } from '../loader/load.ts';
import { systemClock } from '../module_utils/clock.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { RunContext } from '../module_utils/module.ts';
import { PLAN } from '../module_utils/plan.ts';
import { READ_AHEAD } from '../module_utils/read-ahead.ts';
import { SharedResources } from '../module_utils/shared.ts';
import { toDiagnostic } from '../events/diagnostics.ts';
import { CustomStats } from './custom-stats.ts';
import { Jobs } from './task/jobs.ts';
import { saveFacts } from './vars/cached-facts.ts';
import { DEFAULT_FORKS } from './vars/magic.ts';
import type { Run } from './model.ts';
import type { RunOptions, RunResult } from './options.ts';
import { warn } from './task/outcome.ts';
import { Outline } from './tracking/outline.ts';
import { RunTracker } from './tracking/run-tracker.ts';
import { runPlay } from './play/play.ts';
import { preflight } from './preflight/preflight.ts';
import { Slots } from '../module_utils/slots.ts';
import { WrittenTexts } from '../templating/index.ts';

export type { RunOptions, RunResult } from './options.ts';

/** Gives `work` a run, and disposes of what its modules and lookups shared. */
export async function withRun<T>(project: Project, options: RunOptions, work: (run: Run) => Promise<T>): Promise<T> {
  const resources = new SharedResources(options.pool);
  const context: RunContext = {
    checkMode: Boolean(options.check || options.plan),
    signal: options.signal ?? new AbortController().signal,
    clock: options.clock ?? systemClock,
    env: options.env,
    cwd: project.options.cwd,
    shared: resources.get,
    warn: (message) => warn(run, message),
    secret: options.secret,
  };
  if (options.plan) context.shared(PLAN).isOn = true;
  context.shared(READ_AHEAD).isOn = options.readAhead ?? true;
  const run: Run = {
    project,
    options,
    context,
    hosts: new Map(),
    stats: options.stats ?? new Map(),
    slots: new Slots(Math.max(1, options.forks ?? DEFAULT_FORKS)),
    jobs: new Jobs(),
    customStats: new CustomStats(),
    outline: new Outline(
      project.playbooks.flatMap(({ plays }) => plays),
      options.ledger,
    ),
    tracker: options.ledger && new RunTracker(project, options),
    inventoryVariables: new Map(),
    written: new WrittenTexts().include(project.written).include(options.written),
    warned: new Set(),
    startAt: options.startAtTask,
    stepping: options.confirmTask !== undefined,
    lastId: 0,
    lastStep: 0,
    predictedChange: false,
    unwritten: new Set(),
    unknown: 0,
  };
  try {
    return await work(run);
  } finally {
    if (run.jobs.running > 0)
      options.emit({ type: 'log', text: `Waiting for ${run.jobs.running} background task(s)...` });
    await run.jobs.settled();
    await resources.dispose();
  }
}

/** Gives the errors that kept the run from starting, or from going on. */
async function runAll(run: Run): Promise<RunbookError[]> {
  const { playbooks } = run.project;
  try {
    const errors = await preflight(
      run,
      playbooks.flatMap(({ plays }) => plays),
    );
    if (errors.length > 0) return errors;
    for (const { plays } of playbooks) {
      for (const play of plays) if (run.context.signal.aborted || !(await runPlay(run, play))) return [];
      if ([...run.hosts.values()].some(({ lost, unreachable }) => lost || unreachable)) break;
    }
    return [];
  } catch (error) {
    if (run.context.signal.aborted) return [];
    if (error instanceof RunbookError) return [error];
    throw error;
  }
}

/** Runs a project that loaded without errors. What goes wrong in it is emitted, not thrown. */
export function runPlaybooks(project: Project, options: RunOptions): Promise<RunResult> {
  return withRun(project, options, async (run) => {
    if (run.tracker) options.ledger?.watch(run.tracker);
    const errors = await runAll(run);
    run.tracker?.addUnreached(run.outline);
    for (const error of errors) options.emit({ type: 'diagnostic', diagnostic: toDiagnostic(error) });
    const hosts = [...run.hosts.values()];
    if (options.factCache && !options.plan) await saveFacts(run, options.factCache);
    const report = options.language?.SHOW_CUSTOM_STATS && run.customStats.report();
    if (report) options.emit({ type: 'log', text: report });
    const refused = errors.length > 0 || hosts.some(({ unreachable }) => unreachable);
    const interrupted = run.context.signal.aborted;
    if (refused || interrupted) options.ledger?.blockPrune(`the run was ${interrupted ? 'interrupted' : 'cut short'}`);
    return { stats: run.stats, failed: hosts.some(({ lost }) => lost), refused, interrupted, unknown: run.unknown };
  });
}
