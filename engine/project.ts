import { dirname, resolve } from 'node:path';
import { type Config, readConfig } from '../loader/config.ts';
import { readVars, trustData } from '../loader/data.ts';
import { parseExtraVars } from '../loader/extra-vars.ts';
import { loadInventory } from '../loader/inventory/index.ts';
import { loadPlaybooks, type Project } from '../loader/load.ts';
import type { Problem } from '../loader/playbook.ts';
import { loadPlugins } from '../loader/plugins/index.ts';
import { parseVaultId, readVaultPassword, Vault, type VaultPassword } from '../loader/vault.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { expandPath, isFile, isFolder } from '../module_utils/files.ts';
import { compactJson, parseJson } from '../module_utils/json.ts';
import type { ModuleRegistry } from '../module_utils/module.ts';
import type { Dict } from '../module_utils/values.ts';
import { createRegistry } from '../modules/registry.ts';
import { diagnosticAt } from '../events/diagnostics.ts';
import type { RunOptions } from '../runner/options.ts';
import { WrittenTexts } from '../templating/index.ts';
import type { PlayOptions } from './options.ts';
import type { Session } from './session.ts';

/** `PlayOptions`, and what only runbook's own commands and tests may set. */
export interface PlaySettings extends PlayOptions {
  readonly askVaultPass?: boolean | undefined;
  /** A check run that never writes, even for `check_mode: false`. */
  readonly plan?: boolean | undefined;
  readonly createRegistry?: typeof createRegistry | undefined;
}

export interface LoadedProject {
  readonly project: Project;
  readonly options: RunOptions;
}

/** Reads all that a run needs, and reports every problem. Gives `undefined` when the playbooks are not fit to run. */
export async function loadProject(session: Session, settings: PlaySettings): Promise<LoadedProject | undefined> {
  const { cwd, env, emit, signal, clock, secret, prompt, stats } = session;
  const config = readConfig(cwd, env);
  const vault = new Vault(await vaultPasswords(session, settings, config), secret);
  const written = new WrittenTexts();
  const extraVars = isTexts(settings.extraVars)
    ? parseExtraVars(settings.extraVars, { cwd, vault, env, written })
    : (parseJson(compactJson(settings.extraVars ?? {})) as Dict);
  const plugins = await loadPlugins(settings.playbooks.map((file) => dirname(resolve(cwd, file))));
  const registry: ModuleRegistry = (settings.createRegistry ?? createRegistry)(plugins.modules);
  const { rolesPath, collectionsPath } = config;
  const project = await loadPlaybooks(settings.playbooks, {
    registry,
    cwd,
    rolesPath,
    collectionsPath,
    vault,
    plugins,
    extraVars,
    env,
  });

  for (const [index, { file }] of project.playbooks.entries()) {
    if (isFile(file)) continue;
    const fault = isFolder(file) ? 'is a folder, not a file' : 'could not be found';
    throw new RunbookError(`the playbook: ${settings.playbooks[index]} ${fault}`);
  }
  const report = (problems: readonly Problem[]): undefined => {
    for (const { severity, message, position, hint } of problems) {
      emit({ type: 'diagnostic', diagnostic: diagnosticAt(severity, message, position, hint) });
    }
  };
  if (project.problems.some((problem) => isError(problem) && !problem.neededBy)) return report(project.problems);

  const inventory = loadInventory(settings.inventory ?? config.inventory, {
    cwd,
    vault,
    readVars: (path) => readVars(path, vault, written),
    trustText: (value, position) => trustData(value, vault, position, written),
    warn: (message) => emit({ type: 'diagnostic', diagnostic: diagnosticAt('warning', message) }),
  });
  const options: RunOptions = {
    inventory,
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
    forceHandlers: settings.forceHandlers ?? config.forceHandlers,
    connection: settings.connection,
    verbosity: settings.verbosity ?? 0,
    language: config.language,
    configFile: config.file,
    env,
    signal,
    clock,
    emit,
    secret,
    prompt,
    stats,
  };
  const problems = project.problems.some(isError)
    ? await (await import('../runner/preflight/reachability.ts')).warnIfUnreached(project, options)
    : project.problems;
  report(problems);
  return problems.some(isError) ? undefined : { project, options };
}

function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

function isTexts(extraVars: PlayOptions['extraVars']): extraVars is readonly string[] {
  return Array.isArray(extraVars);
}

async function vaultPasswords(session: Session, settings: PlaySettings, config: Config): Promise<VaultPassword[]> {
  const files = [
    ...(settings.vaultPasswordFiles ?? []),
    ...(config.vaultPasswordFile ? [config.vaultPasswordFile] : []),
  ];
  const sources = [
    ...[...config.vaultIds, ...(settings.vaultIds ?? [])].map(parseVaultId),
    ...files.map((source) => ({ id: 'default', source })),
    ...(settings.askVaultPass || config.askVaultPass ? [{ id: 'default', source: 'prompt' }] : []),
  ];
  const passwords: VaultPassword[] = [];
  for (const { id, source } of sources) {
    const path = resolve(session.cwd, expandPath(source, session.env));
    passwords.push(
      source === 'prompt' ? await askVaultPassword(session, id) : await readVaultPassword(path, id, session.env),
    );
  }
  return passwords;
}

async function askVaultPassword(session: Session, id: string): Promise<VaultPassword> {
  const password = (
    await session.askPassword?.(id === 'default' ? 'Vault password: ' : `Vault password (${id}): `)
  )?.trim();
  if (password) return { id, password };
  throw new RunbookError('No vault password was entered', { hint: 'With nobody to ask, use --vault-password-file.' });
}
