/** Tells which steps a run may reach, so that what it will pass over does not stop it. */
import { loadInclude } from '../../loader/includes.ts';
import type { Project } from '../../loader/load.ts';
import { type IncludeAction, type Play, type Problem, type Step, type Task, traitsOf } from '../../loader/playbook.ts';
import { stepsOf, walkTasks } from '../../loader/walk.ts';
import { formatPosition, RunbookError } from '../../module_utils/errors.ts';
import { localFacts } from '../../module_utils/facts.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { Dict } from '../../module_utils/values.ts';
import { Deferred, isTrue, needsRendering } from '../../templating/index.ts';
import { selectHosts, createBatch } from '../play/batch.ts';
import { type Frame, withKeywords, withRole } from '../play/frame.ts';
import { includeFrame } from '../play/includes.ts';
import { type Batch, type Host, hostNamed, type Run } from '../model.ts';
import { matchesName } from '../task/names.ts';
import type { RunOptions } from '../options.ts';
import { registerRoles } from '../play/roles.ts';
import { withRun } from '../run.ts';
import { Scope } from '../vars/scope.ts';
import { isSelected } from '../play/tags.ts';
import { refreshVarsFiles } from '../vars/vars-files.ts';

/** The lookups that a condition may call ahead of its task: they start nothing, and no task changes their answer. */
const STEADY_LOOKUPS = ['env', 'vars'];

function namesSetBy(task: Task): string[] {
  const { action, register, loopControl } = task;
  const facts = traitsOf(task).sets === 'options' && 'args' in action ? Object.keys(action.args.values) : [];
  const names = [register, loopControl.loop_var?.value, loopControl.index_var?.value];
  return [...facts, ...names.filter((name) => typeof name === 'string')];
}

/** One host's way through one play. */
class Walk {
  readonly #batch: Batch;
  readonly #host: Host;
  readonly #reached: Set<string>;
  readonly #including = new Set<string>();
  readonly #notified = new Set<string>();
  #mayNotifyAny = false;

  constructor(batch: Batch, host: Host, reached: Set<string>) {
    this.#batch = batch;
    this.#host = host;
    this.#reached = reached;
  }

  async steps(steps: readonly Step[], frame: Frame): Promise<boolean> {
    let any = false;
    for (const step of steps) {
      if (!(await this.#step(step, frame))) continue;
      this.#reached.add(formatPosition(step.position));
      any = true;
    }
    return any;
  }

  async handlers(): Promise<void> {
    for (const { task, frame } of this.#batch.handlers) {
      const names = [task.name ?? '', ...task.listen.map(({ value }) => (typeof value === 'string' ? value : '{'))];
      const isMeant = (name: string): boolean => name.includes('{') || this.#notified.has(name);
      if (this.#mayNotifyAny || names.some(isMeant)) await this.steps([task], frame);
    }
  }

  #step(step: Step, outer: Frame): Promise<boolean> {
    if (step.kind === 'task') return this.#task(step, outer);
    if (step.kind === 'role') return this.steps([...step.dependencies, ...step.tasks], withRole(outer, step));
    return this.steps([...step.block, ...step.rescue, ...step.always], withKeywords(outer, step.keywords));
  }

  async #task(task: Task, outer: Frame): Promise<boolean> {
    const frame = withKeywords(outer, task.keywords);
    const { run } = this.#batch;
    if (!frame.inHandler) {
      if (run.startAt !== undefined && matchesName(run.startAt, task, outer)) run.startAt = undefined;
      if (run.startAt !== undefined || !isSelected(frame.tags, run.options)) return false;
    }
    if (await this.#isRuledOut(task, frame)) return false;
    const notify = frame.keywords.notify?.value ?? [];
    if (needsRendering(notify)) this.#mayNotifyAny = true;
    else for (const name of [notify].flat().map(pythonStr)) this.#notified.add(name).add(name.replace(/^.*? : /, ''));
    if ('site' in task.action) await this.#include(task, task.action, outer);
    return true;
  }

  async #include(task: Task, action: IncludeAction, outer: Frame): Promise<void> {
    const { apply: _apply, ...values } = action.args.values;
    if (action.args.templates.length > 0 || Object.values(values).some(needsRendering)) {
      this.#mayNotifyAny = true;
      return;
    }
    const place = formatPosition(task.position);
    if (this.#including.has(place)) return;
    this.#including.add(place);
    const options = values as Dict;
    const { target, steps } = await loadInclude(task, action, options, this.#batch.run.options);
    // A tag that is not known yet may be one of those asked for.
    const tags = action.lateTags.length > 0 ? ['always'] : [];
    const inside = includeFrame(this.#batch, outer, task, { target, steps, options, variables: {}, tags });
    registerRoles(this.#batch, steps, inside);
    await this.steps(steps, inside);
    this.#including.delete(place);
  }

  /** Whether a condition is false by what is known before the run. */
  async #isRuledOut(task: Task, frame: Frame): Promise<boolean> {
    for (const { value, position } of frame.when) {
      const scope = new Scope(this.#batch, { host: this.#host, frame, task });
      const beforeLookup = (name: string): void => {
        if (STEADY_LOOKUPS.includes(name)) return;
        scope.reads.unknown = name;
        throw new RunbookError('This lookup cannot be used before the run starts');
      };
      const holds = await isTrue(value, { ...scope.environment(), beforeLookup }, position).catch(unlessOurs);
      if (holds === false && scope.reads.unknown === undefined) return true;
    }
    return false;
  }
}

function unlessOurs(error: unknown): undefined {
  if (!(error instanceof RunbookError)) throw error;
}

async function walkPlay(run: Run, play: Play, tasks: readonly Task[], reached: Set<string>): Promise<void> {
  const playHosts = await selectHosts(run, play);
  const addsHosts = tasks.some((task) => traitsOf(task).sets === 'inventory');
  const prompted = run.project.playbooks.flatMap(({ plays }) => plays).flatMap(({ prompts }) => prompts);
  const unknown = ['item', ...prompted.map(({ name }) => name), ...tasks.flatMap(namesSetBy)];
  const { startAt } = run;
  for (const host of playHosts.hosts.length === 0 && addsHosts ? [hostNamed(run, 'localhost')] : playHosts.hosts) {
    run.startAt = startAt;
    const { batch, frame } = createBatch(run, play, playHosts, [host]);
    for (const [name, read] of Object.entries(localFacts(batch.context))) host.facts.set(name, new Deferred(read));
    for (const name of unknown) {
      host.set.set(name, null);
      host.uncertain.set(name, 'unknown');
    }
    await refreshVarsFiles(batch, host).catch(unlessOurs);
    const walk = new Walk(batch, host, reached);
    await walk.steps([...play.preTasks, ...play.roles, ...play.tasks, ...play.postTasks], frame);
    await walk.handlers();
  }
}

/** The project's problems, with those in steps that this run will pass over turned into warnings. */
export function warnIfUnreached(project: Project, options: RunOptions): Promise<readonly Problem[]> {
  return withRun(project, { ...options, ledger: undefined, stats: undefined, emit: () => undefined }, async (run) => {
    const plays = project.playbooks.flatMap((playbook) => playbook.plays);
    const tasks = walkTasks([...plays.flatMap(stepsOf), ...project.included.flat()]);
    const reached = new Set<string>();
    try {
      for (const play of plays) await walkPlay(run, play, tasks, reached);
    } catch (error) {
      return unlessOurs(error) ?? project.problems;
    }
    return project.problems.map((problem): Problem => {
      if (problem.severity !== 'error' || !problem.neededBy) return problem;
      if (problem.neededBy.some((position) => reached.has(formatPosition(position)))) return problem;
      return { ...problem, severity: 'warning', hint: 'This run is not expected to reach it, and stops if it does.' };
    });
  });
}
