/** Readies one run: its project, and the variables and inventory that are its own. */
import { dirname, resolve } from 'node:path';
import { diagnosticAt } from '../events/diagnostics.ts';
import { hasOlderRules } from '../loader/ansible-version.ts';
import { readVars, trustData } from '../loader/data.ts';
import { parseExtraVars } from '../loader/extra-vars.ts';
import { FactCache } from '../loader/fact-cache.ts';
import type { InventoryOptions } from '../loader/inventory/inventory.ts';
import { type Inventory, loadInventory } from '../loader/inventory/index.ts';
import type { Project } from '../loader/load.ts';
import type { Problem } from '../loader/playbook.ts';
import { projectSetting } from '../loader/project-file.ts';
import { Vault } from '../loader/vault.ts';
import type { Position } from '../module_utils/errors.ts';
import { compactJson, parseJson } from '../module_utils/json.ts';
import type { Dict } from '../module_utils/values.ts';
import type { RunOptions } from '../runner/options.ts';
import { type Source, WrittenTexts } from '../templating/index.ts';
import { readDynamicInventory } from './ansible.ts';
import { connectionSettings } from './connection-settings.ts';
import type { PlayOptions, PlaySettings } from './options.ts';
import type { Session } from './session.ts';

export interface PreparedRun {
  readonly project: Project;
  readonly options: RunOptions;
}

/** Reads all that a run needs, and reports every problem. Gives `undefined` when the playbooks are not fit to run. */
export async function prepareRun(session: Session, settings: PlaySettings): Promise<PreparedRun | undefined> {
  const { cwd, env, emit, signal, clock, secret, prompt, stats, pool } = session;
  const folder = dirname(resolve(cwd, settings.playbooks[0] ?? ''));
  const ansibleVersion = projectSetting('ansible_version', settings.ansibleVersion, { folder, cwd, env });
  const source = await session.projects.sourceFor(session, settings);
  const { config } = source;
  const warn = (message: string, position?: Position): void =>
    emit({ type: 'diagnostic', diagnostic: diagnosticAt('warning', message, position) });
  if (config.logPath !== undefined) (await import('./log-file.ts')).logTo(config.logPath, session, warn);
  for (const { message, position } of config.warnings) warn(message, position);
  const vault = new Vault(source.passwords, secret);
  const written = new WrittenTexts();
  const extraVars = isTexts(settings.extraVars)
    ? parseExtraVars(settings.extraVars, { cwd, vault, env, written })
    : (parseJson(compactJson(settings.extraVars ?? {})) as Dict);
  const project = await source.project(session, settings, extraVars);
  const report = (problems: readonly Problem[]): undefined => {
    for (const { severity, message, position, hint } of eachMissingOnce(problems)) {
      emit({ type: 'diagnostic', diagnostic: diagnosticAt(severity, message, position, hint) });
    }
  };
  if (project.problems.some((problem) => isError(problem) && !problem.neededBy)) return report(project.problems);

  const sources = settings.inventory ?? config.inventory;
  const worker = source.python.ansible;
  const inventoryOptions: InventoryOptions<Source> = {
    cwd,
    vault,
    readVars: (path) => readVars(path, vault, written),
    trustText: (value, position) => trustData(value, vault, position, written),
    warn,
  };
  const readInventory = async (): Promise<Inventory<Source>> =>
    loadInventory(sources, inventoryOptions, await readDynamicInventory(sources, worker, session, vault));
  const cacheOptions = { older: hasOlderRules(ansibleVersion), flush: settings.flushCache ?? false, warn };
  const options: RunOptions = {
    inventory: await readInventory(),
    readInventory,
    factCache: config.factCache && new FactCache({ ...config.factCache, ...cacheOptions }),
    confirmTask: settings.step
      ? prompt
        ? (question) => prompt(question, { echo: true })
        : session.askPassword
      : undefined,
    written,
    extraVars,
    tags: [...config.tags, ...(settings.tags ?? [])],
    skipTags: [...config.skipTags, ...(settings.skipTags ?? [])],
    limit: settings.limit,
    startAtTask: settings.startAtTask,
    forks: settings.forks ?? config.forks,
    check: settings.check ?? false,
    diff: settings.diff ?? config.diff,
    plan: settings.plan,
    runReadOnly: settings.runReadOnly,
    readAhead: settings.readAhead,
    forceHandlers: settings.forceHandlers ?? config.forceHandlers,
    connection: settings.connection,
    connections: await connectionSettings(session, config.connections, settings),
    worker,
    verbosity: settings.verbosity || config.verbosity,
    language: config.language,
    ansibleVersion,
    configFile: config.file,
    env,
    signal,
    clock,
    emit,
    secret,
    prompt,
    stats,
    pool,
  };
  const problems = project.problems.some(isError)
    ? await (await import('../runner/preflight/certainty.ts')).warnUnlessCertain(project, options)
    : project.problems;
  report(problems);
  return problems.some(isError) ? undefined : { project, options };
}

/** A name that is not installed is reported at its first use, or at its first use that stops the run. */
function eachMissingOnce(problems: readonly Problem[]): Problem[] {
  const firsts = new Map<string, Problem>();
  for (const problem of problems.filter(({ code }) => code === 'not-installed')) {
    const first = firsts.get(problem.message);
    if (!first || (isError(problem) && !isError(first))) firsts.set(problem.message, problem);
  }
  return problems.filter((problem) => problem.code !== 'not-installed' || firsts.get(problem.message) === problem);
}

function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

function isTexts(extraVars: PlayOptions['extraVars']): extraVars is readonly string[] {
  return Array.isArray(extraVars);
}
