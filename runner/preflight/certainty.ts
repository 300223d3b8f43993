/** Tells which steps a run is certain to reach with nothing to catch their failure. Only a fault there stops it early. */
import { loadInclude } from '../../loader/includes.ts';
import type { Project } from '../../loader/load.ts';
import {
  type Field,
  type IncludeAction,
  type Play,
  type Problem,
  type Step,
  type Task,
  traitsOf,
} from '../../loader/playbook.ts';
import { stepsOf, walkTasks } from '../../loader/walk.ts';
import { formatPosition, RunbookError, unlessOurs } from '../../module_utils/errors.ts';
import { toBoolean } from '../../module_utils/spec/convert.ts';
import type { Dict } from '../../module_utils/values.ts';
import { type Environment, isTrue, loopItems, needsRendering, render, UndefinedError } from '../../templating/index.ts';
import { type Batch, type Host, hostNamed, type Run } from '../model.ts';
import type { RunOptions } from '../options.ts';
import { createBatch, selectHosts } from '../play/batch.ts';
import { type Frame, withKeywords, withRole } from '../play/frame.ts';
import { includeFrame } from '../play/includes.ts';
import { registerRoles } from '../play/roles.ts';
import { isSelected } from '../play/tags.ts';
import { withRun } from '../run.ts';
import { matchesName } from '../task/names.ts';
import { Scope } from '../vars/scope.ts';
import { refreshVarsFiles } from '../vars/vars-files.ts';

/** The lookups that may be called ahead of their task: they start nothing, and no task changes their answer. */
const STEADY_LOOKUPS = ['env', 'vars', 'items', 'list', 'dict', 'nested', 'sequence', 'together', 'subelements'];

/** What is known before the run of a condition or a keyword. */
type Answer = boolean | 'fails' | 'unknown';

function namesSetBy(task: Task): string[] {
  const { action, register, loopControl } = task;
  const facts = traitsOf(task).sets === 'options' && 'args' in action ? Object.keys(action.args.values) : [];
  const names = [register, loopControl.loop_var?.value, loopControl.index_var?.value];
  return [...facts, ...names.filter((name) => typeof name === 'string')];
}

/** Whether it may set variables, or bring in tasks, that its text does not name. */
function hidesVariables(task: Task): boolean {
  const { action } = task;
  const { sets } = traitsOf(task);
  if (!('args' in action)) return false;
  const { values, templates } = action.args;
  if ('site' in action) return templates.length > 0 || needsRendering(values);
  if (sets === 'options') return templates.length > 0 || Object.keys(values).some((name) => name.includes('{'));
  return sets !== 'nothing' || action.type === 'templated' || action.module.python !== undefined;
}

/** What the walks of one run share. */
interface Findings {
  readonly certain: Set<string>;
  /** The variables that some task or prompt sets. */
  readonly setLater: ReadonlySet<string>;
  /** An earlier task may have set any variable. */
  anyMayBeSet: boolean;
}

/** One host's way through one play. */
class Walk {
  readonly #batch: Batch;
  readonly #host: Host;
  readonly #findings: Findings;
  readonly #including = new Set<string>();
  /** A `meta` task may have ended the play, or the role, before the steps that are still to come. */
  #ended: 'play' | 'role' | undefined;

  constructor(batch: Batch, host: Host, findings: Findings) {
    this.#batch = batch;
    this.#host = host;
    this.#findings = findings;
  }

  /** With `isCertain` false, the steps are walked only for what they may do to later ones. */
  async steps(steps: readonly Step[], frame: Frame, isCertain: boolean): Promise<boolean> {
    let any = false;
    for (const step of steps) {
      if (!(await this.#step(step, frame, isCertain))) continue;
      this.#findings.certain.add(formatPosition(step.position));
      any = true;
    }
    return any;
  }

  async #step(step: Step, outer: Frame, isCertain: boolean): Promise<boolean> {
    if (step.kind === 'task') return this.#task(step, outer, isCertain && !this.#ended);
    if (step.kind === 'role') {
      const before = this.#ended;
      const any = await this.steps([...step.dependencies, ...step.tasks], withRole(outer, step), isCertain);
      if (this.#ended === 'role') this.#ended = before;
      return any;
    }
    const frame = withKeywords(outer, step.keywords);
    const inBlock = await this.steps(step.block, frame, isCertain && step.rescue.length === 0);
    await this.steps(step.rescue, frame, false);
    return (await this.steps(step.always, frame, isCertain)) || inBlock;
  }

  async #task(task: Task, outer: Frame, isCertain: boolean): Promise<boolean> {
    const frame = withKeywords(outer, task.keywords);
    const { run } = this.#batch;
    const { action } = task;
    if (run.startAt !== undefined && matchesName(run.startAt, task, outer)) run.startAt = undefined;
    if (run.startAt !== undefined || !isSelected(frame.tags, run.options)) return false;
    const runs = await this.#runs(task, frame);
    if (runs === false) return false;
    const { ignore_errors: field } = frame.keywords;
    const ignores = field ? await this.#ask(task, frame, (environment) => holds(field, environment)) : false;
    if (action.type === 'meta' && action.meta.startsWith('end_'))
      this.#ended = action.meta === 'end_role' ? (this.#ended ?? 'role') : 'play';
    if (hidesVariables(task)) this.#findings.anyMayBeSet = true;
    else if ('site' in action) await this.#include(task, action, outer, isCertain && runs === true);
    return isCertain && runs !== 'unknown' && (ignores === false || ignores === 'fails');
  }

  async #runs(task: Task, frame: Frame): Promise<Answer> {
    const { loop } = task;
    let answer = loop ? await this.#ask(task, frame, (environment) => hasItems(loop, environment)) : true;
    // The first answer that is not true stands, unless a later condition rules the task out.
    for (const { value, position } of answer === false ? [] : frame.when) {
      const result = await this.#ask(task, frame, (environment) => isTrue(value, environment, position));
      if (result === false) return false;
      if (answer === true) answer = result;
    }
    return answer;
  }

  async #include(task: Task, action: IncludeAction, outer: Frame, isCertain: boolean): Promise<void> {
    const place = formatPosition(task.position);
    if (this.#including.has(place)) return;
    this.#including.add(place);
    const { apply: _apply, ...options } = action.args.values as Dict;
    const { target, steps } = await loadInclude(task, action, options, this.#batch.run.options);
    const inside = includeFrame(this.#batch, outer, task, { target, steps, options, variables: {}, tags: [] });
    registerRoles(this.#batch, steps, inside);
    await this.steps(steps, inside, isCertain);
    this.#including.delete(place);
  }

  async #ask(task: Task, frame: Frame, question: (environment: Environment) => Promise<boolean>): Promise<Answer> {
    const scope = new Scope(this.#batch, { host: this.#host, frame, task });
    const { extraVars = {} } = this.#batch.run.options;
    let isUnknown = false;
    const giveUp = (): never => {
      isUnknown = true;
      throw new RunbookError('This is not known before the run starts');
    };
    const { setLater, anyMayBeSet } = this.#findings;
    // Facts, loop items and much else of a host start with ansible_.
    const mayChange = (name: string): boolean =>
      anyMayBeSet || setLater.has(name) || /^(?:ansible_(?!check_mode|version)|hostvars$)/.test(name);
    const environment: Environment = {
      ...scope.environment(),
      variables: {
        get: (name) => (mayChange(name) && !Object.hasOwn(extraVars, name) ? giveUp() : scope.get(name)),
        names: () => [],
      },
      beforeLookup(name) {
        if (!STEADY_LOOKUPS.includes(name)) giveUp();
      },
      onRead(kind) {
        if (kind !== 'lookup' && kind !== 'env') giveUp();
      },
    };
    try {
      const answer = await question(environment);
      return isUnknown ? 'unknown' : answer;
    } catch (error) {
      unlessOurs(error);
      return isUnknown || error instanceof UndefinedError ? 'unknown' : 'fails';
    }
  }
}

async function holds({ value }: Field, environment: Environment): Promise<boolean> {
  return toBoolean((await render(value, environment)) ?? false);
}

async function hasItems({ lookup, source }: NonNullable<Task['loop']>, environment: Environment): Promise<boolean> {
  const items = await (lookup ? loopItems(lookup, source.value, environment) : render(source.value, environment));
  return !Array.isArray(items) || items.length > 0;
}

async function walkPlay(run: Run, play: Play, findings: Findings): Promise<void> {
  const playHosts = await selectHosts(run, play);
  const { startAt } = run;
  // A play with no hosts yet is not certain to get any, but it may, and then its tasks may set variables.
  for (const host of playHosts.hosts.length > 0 ? playHosts.hosts : [hostNamed(run, 'localhost')]) {
    run.startAt = startAt;
    const { batch, frame } = createBatch(run, play, playHosts, [host]);
    await refreshVarsFiles(batch, host).catch(unlessOurs);
    const steps = [...play.preTasks, ...play.roles, ...play.tasks, ...play.postTasks];
    await new Walk(batch, host, findings).steps(steps, frame, playHosts.hosts.length > 0 && !run.stepping);
  }
}

/** The project's problems, with those in steps that may be passed over, or may fail, turned into warnings. */
export function warnUnlessCertain(project: Project, options: RunOptions): Promise<readonly Problem[]> {
  return withRun(project, { ...options, ledger: undefined, stats: undefined, emit: () => undefined }, async (run) => {
    const plays = project.playbooks.flatMap((playbook) => playbook.plays);
    const tasks = walkTasks([...plays.flatMap(stepsOf), ...project.included.flat()]);
    const prompted = plays.flatMap(({ prompts }) => prompts.map(({ name }) => name));
    const setLater = new Set(['item', 'vars', ...prompted, ...tasks.flatMap(namesSetBy)]);
    const findings: Findings = { certain: new Set(), setLater, anyMayBeSet: false };
    for (const play of plays) await walkPlay(run, play, findings).catch(unlessOurs);
    return project.problems.map((problem): Problem => {
      if (problem.severity !== 'error' || !problem.neededBy) return problem;
      if (problem.neededBy.some((position) => findings.certain.has(formatPosition(position)))) return problem;
      const hint = [problem.hint, 'The task fails if the run reaches it.'].filter(Boolean).join(' ');
      return { ...problem, severity: 'warning', hint };
    });
  });
}
