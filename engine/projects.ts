/** Loads projects, and keeps each for as long as its files stay as they are. */
import { dirname, resolve } from 'node:path';
import type { Worker } from '../executors/python/worker.ts';
import { type Config, readConfig } from '../loader/config.ts';
import { isCurrent, loadPlaybooks, type Project } from '../loader/load.ts';
import { loadPlugins } from '../loader/plugins/index.ts';
import { Vault, type VaultPassword } from '../loader/vault.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { fileStamp, isFile, isFolder } from '../module_utils/files.ts';
import { compactJson } from '../module_utils/json.ts';
import type { RunResource } from '../module_utils/module.ts';
import { createRegistry } from '../modules/registry.ts';
import type { SourceDict } from '../templating/index.ts';
import { type AnsibleOptions, ansibleFor } from './ansible.ts';
import type { PlaySettings } from './options.ts';
import type { Session } from './session.ts';
import { vaultPasswords } from './vault-passwords.ts';

/** What a project has decrypted. It is decrypted once, and must be masked in every run. */
class ProjectSecrets {
  readonly #texts = new Set<string>();
  readonly #sessions = new Set<Session>();

  readonly add = (text: string): void => {
    this.#texts.add(text);
    for (const session of this.#sessions) session.secret(text);
  };

  maskIn(session: Session): void {
    for (const text of this.#texts) session.secret(text);
    this.#sessions.add(session);
    session.atEnd(() => this.#sessions.delete(session));
  }
}

/** All that is the same for each run of the same playbooks. */
export class ProjectSource {
  readonly config: Config;
  readonly passwords: readonly VaultPassword[];
  readonly python: AnsibleOptions;
  readonly #configStamp: string | undefined;
  readonly #secrets = new ProjectSecrets();
  readonly #vault: Vault;
  #latest: Promise<Project> | undefined;

  constructor(config: Config, passwords: readonly VaultPassword[], python: AnsibleOptions) {
    this.config = config;
    this.passwords = passwords;
    this.python = python;
    this.#configStamp = config.file && fileStamp(config.file);
    this.#vault = new Vault(passwords, this.#secrets.add);
  }

  get isCurrent(): boolean {
    return this.#configStamp === (this.config.file && fileStamp(this.config.file));
  }

  /** The project as it was last loaded, unless a file has changed or an import depends on other variables. */
  async project(session: Session, settings: PlaySettings, extraVars: SourceDict): Promise<Project> {
    this.#secrets.maskIn(session);
    if (this.#latest) {
      const latest = await this.#latest.catch(() => undefined);
      if (latest && isCurrent(latest, extraVars)) return latest;
    }
    this.#latest = this.#load(session, settings, extraVars);
    return this.#latest;
  }

  async #load({ cwd, env }: Session, settings: PlaySettings, extraVars: SourceDict): Promise<Project> {
    const plugins = await loadPlugins(settings.playbooks.map((file) => dirname(resolve(cwd, file))));
    const registry = (settings.createRegistry ?? createRegistry)(plugins.modules);
    const { rolesPath, collectionsPath } = this.config;
    const privateRoleVars = this.config.language.DEFAULT_PRIVATE_ROLE_VARS;
    const options = { registry, cwd, rolesPath, collectionsPath, vault: this.#vault, plugins, extraVars, env };
    const project = await loadPlaybooks(settings.playbooks, { ...options, ...this.python, privateRoleVars });
    for (const [index, { file }] of project.playbooks.entries()) {
      if (isFile(file)) continue;
      const fault = isFolder(file) ? 'is a folder, not a file' : 'could not be found';
      throw new RunbookError(`the playbook: ${settings.playbooks[index]} ${fault}`);
    }
    return project;
  }
}

const workers: RunResource<Worker[]> = {
  create: () => [],
  async dispose(all) {
    await Promise.all(all.map((worker) => worker.close()));
  },
};

async function openSource(session: Session, settings: PlaySettings): Promise<ProjectSource> {
  const config = readConfig(session.cwd, session.env);
  const passwords = await vaultPasswords(session, settings, config);
  const python = ansibleFor(settings, session, config, passwords);
  session.pool.get(workers).push(python.ansible);
  return new ProjectSource(config, passwords, python);
}

export class Projects {
  readonly #sources = new Map<string, Promise<ProjectSource>>();

  async sourceFor(session: Session, settings: PlaySettings): Promise<ProjectSource> {
    const { playbooks, vaultIds, vaultPasswordFiles, modulePath, pythonModules } = settings;
    const key = compactJson([playbooks, vaultIds, vaultPasswordFiles, modulePath, pythonModules]);
    const earlier = this.#sources.get(key);
    const known = earlier && (await earlier.catch(() => undefined));
    if (known?.isCurrent) return known;
    const opening = openSource(session, settings);
    this.#sources.set(key, opening);
    return opening;
  }
}
