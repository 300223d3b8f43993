/** `runbook lint`: all that can be known about playbooks with no cluster and no variables. */
import { dirname, join, resolve } from 'node:path';
import { readVars, readYaml, trustData } from '../../loader/data.ts';
import { dynamicSource, loadInventory } from '../../loader/inventory/index.ts';
import { loadPlaybooks, type Project } from '../../loader/load.ts';
import { readLoneRole } from '../../loader/lone-role.ts';
import type { Play, Problem, Task } from '../../loader/playbook.ts';
import type { LoadOptions } from '../../loader/site.ts';
import { missingPlugins, type Use } from '../../loader/support.ts';
import { stepsOf } from '../../loader/walk.ts';
import { formatPosition, RunbookError } from '../../module_utils/errors.ts';
import { isFile, isFolder } from '../../module_utils/files.ts';
import type { Source } from '../../templating/source.ts';
import { type Finding, tidy, withHint } from '../finding.ts';
import { type Lint, lenient, type Placed, type Scope } from './context.ts';
import { filesBelow, isOptional, outputsOf, seek } from './files.ts';
import { checkHandlers } from './handlers.ts';
import { checkHosts } from './hosts.ts';
import { contentsOf, type PlayContents } from './steps.ts';
import { checkKeywords, checkStep } from './tasks.ts';
import { checkData, checkTemplateFile, checkVarsFile } from './templates.ts';

export interface LintOptions extends LoadOptions {
  /** The sources, as for `-i`. */
  readonly inventory: readonly string[];
}

export interface LintReport {
  readonly findings: Finding[];
  /** Those that were checked. */
  readonly tasks: readonly Task[];
  /** The uses of filters, tests and lookups that the installed Ansible serves. */
  readonly pythonPlugins: readonly Use[];
  /** The folders of the roles that were reached. */
  readonly roles: readonly string[];
}

function sourceReader(): Lint['sourceOf'] {
  const sources = new Map<string, unknown>();
  return (file) => {
    try {
      if (!sources.has(file)) sources.set(file, readYaml(file, undefined));
    } catch (error) {
      // The loader has reported it.
      if (!(error instanceof RunbookError)) throw error;
    }
    return sources.get(file);
  };
}

function checkVarsFolders(parent: string, scope: Scope): void {
  for (const folder of ['group_vars', 'host_vars']) {
    for (const file of filesBelow(join(parent, folder), /\.(?:ya?ml|json)$/)) checkVarsFile(file, scope);
  }
}

/** An inventory may serve other playbooks too, so a fault in its variables is only a warning. */
function checkInventoryVars({ inventory, cwd }: LintOptions, scope: Scope): void {
  for (const source of inventory.map((written) => resolve(cwd, written))) {
    if (isFolder(source)) checkVarsFolders(source, lenient(scope));
    else if (isFile(source)) checkVarsFolders(dirname(source), lenient(scope));
  }
}

function checkPlay(play: Play, { scope }: PlayContents): void {
  checkKeywords(play.keywords, scope);
  for (const field of [play.hosts, play.serial, play.gatherFacts, ...play.varsFiles]) checkData(field?.value, scope);
  for (const name of play.varsFiles.flatMap(({ value }) => value)) checkVarsFile(seek(name, 'vars', scope), scope);
  checkVarsFolders(play.folder, scope);
}

/** A role's templates that no task names outright. They may be unused, or have delimiters of their own. */
function checkOtherTemplates(steps: readonly Placed[]): void {
  for (const { step, scope } of steps) {
    if (step.kind !== 'role') continue;
    for (const file of filesBelow(join(step.path, 'templates'), /\.j2$/)) checkTemplateFile(file, lenient(scope));
  }
}

/** The loader judges whether a run may start. Lint judges whether the project is right, which differs in two ways. */
function severityOf({ code, severity, position }: Problem, steps: readonly Placed[], lint: Lint): Finding['severity'] {
  // The variable may be given by -e.
  if (code === 'early-variable') return 'warning';
  if (code !== 'file-not-found' && code !== 'role-not-found') return severity;
  const includes = steps.filter(({ step }) => formatPosition(step.position) === formatPosition(position));
  const isCertain = includes.some(({ step, scope }) => {
    const { file = '' } = step.kind === 'task' && 'site' in step.action ? step.action.args.values : {};
    return scope.severity === 'error' && !isOptional(scope) && typeof file === 'string' && !lint.mayBeWritten(file);
  });
  return isCertain ? 'error' : severity;
}

export async function lintPlaybooks(files: readonly string[], options: LintOptions): Promise<LintReport> {
  return lintProject(await loadPlaybooks(files, options), options);
}

export async function lintRole(path: string, options: LintOptions): Promise<LintReport> {
  const report = await lintProject(await loadPlaybooks([path], options, readLoneRole), options);
  // The play that uses the role may bring the handler.
  const findings = report.findings.map(
    (finding): Finding => (finding.code === 'unknown-handler' ? { ...finding, severity: 'warning' } : finding),
  );
  return { ...report, findings };
}

async function lintProject(project: Project, options: LintOptions): Promise<LintReport> {
  // Lint runs no inventory script, and reaches no cloud.
  const inventory = loadInventory<Source>(dynamicSource(options.inventory, options.cwd) ? [] : options.inventory, {
    cwd: options.cwd,
    readVars: (file) => readVars(file, undefined),
    trustText: (value, position) => trustData(value, undefined, position),
    // A pattern that matches nothing is for an inventory that lint was not given.
    warn: () => undefined,
  });
  const outputs: string[] = [];
  const lint: Lint = {
    options,
    resolver: project.loading.resolver,
    findings: [],
    foreign: [],
    checkedFiles: new Set(),
    sourceOf: sourceReader(),
    mayBeWritten(name): boolean {
      const parts = name.split('/').filter((part) => /\w/.test(part));
      return parts.some((part) => outputs.some((output) => output.includes(part)));
    },
  };
  const plays = new Map<Play, PlayContents>();
  for (const play of project.playbooks.flatMap((playbook) => playbook.plays))
    plays.set(play, await contentsOf(stepsOf(play), play.folder, [play.keywords], lint));
  const steps = [...plays.values()].flatMap((contents) => contents.steps);
  const problems = [...project.problems, ...[...plays.values()].flatMap((contents) => contents.problems)];
  for (const { step } of steps) if (step.kind === 'task') outputs.push(outputsOf(step));

  for (const [play, contents] of plays) {
    checkPlay(play, contents);
    for (const placed of contents.steps) await checkStep(placed);
    checkHandlers(play, contents, problems);
    checkHosts(play, contents.steps, inventory);
  }
  checkOtherTemplates(steps);
  const [first] = plays.values();
  if (first) checkInventoryVars(options, first.scope);

  const reported = new Set(problems.map(({ position }) => `${position.file}:${position.line}`));
  const foreign = lint.foreign.filter(({ position }) => !reported.has(`${position.file}:${position.line}`));
  problems.push(...(await missingPlugins(foreign, lint.resolver)));
  const loaded = problems.map(
    (problem): Finding => ({
      code: problem.code,
      severity: severityOf(problem, steps, lint),
      position: problem.position,
      message: withHint(problem.message, problem.hint),
    }),
  );
  // The loader sees some of the same faults, and knows more about a missing plugin.
  const key = ({ code, position }: Finding): string => `${code} ${position.file}:${position.line}`;
  const known = new Set(loaded.map(key));
  const findings = tidy([...loaded, ...lint.findings.filter((finding) => !known.has(key(finding)))]);
  const roles = steps.flatMap(({ step }) => (step.kind === 'role' ? step.path : []));
  const pythonPlugins: Use[] = [];
  for (const use of lint.foreign) {
    if (!(await lint.resolver.lackOf(use.kind, use.name))) pythonPlugins.push(use);
  }
  return { findings, roles, pythonPlugins, tasks: steps.flatMap(({ step }) => (step.kind === 'task' ? step : [])) };
}
