/** The user's Ansible, as one project sees it. Python starts at the first request, and again after a crash. */
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Ansible, type InventoryData, type Missing, notInstalled, type PluginKind } from '../../loader/ansible.ts';
import { type Environment, homeFolder } from '../../module_utils/files.ts';
import type { PythonModule } from '../../module_utils/module.ts';
import { remember } from '../../module_utils/shared-fetch.ts';
import type { Dict } from '../../module_utils/values.ts';
import { Refusal } from '../executor.ts';
import type { Channel, Listener } from './channel.ts';
import { findInstallation, type Installation, libraryFolders, pythonOf } from './installation.ts';
import type { Server, ServerOptions } from './server.ts';

/** A module with all the module_utils that it imports. */
export interface Bundle {
  /** Unique to the module within a run. */
  readonly name: string;
  /** A zip file, as base64. */
  readonly data: string;
  /** The name under which the module is imported. */
  readonly main: string;
  readonly arguments: Dict;
  /** From 2.19, a module reports a traceback only if it is asked to. */
  readonly hasTracebacks: boolean;
}

export interface ForkOptions extends Listener {
  readonly env?: Environment;
  readonly signal?: AbortSignal;
  /** The fork may serve again, since the request leaves nothing behind in it. */
  readonly reusable?: boolean;
}

export class Worker implements Ansible {
  readonly #options: ServerOptions;
  readonly #folders: string[] = [];
  readonly #answers = new Map<string, Promise<unknown>>();
  readonly #bundles = new Map<string, Promise<Bundle | undefined>>();
  #found: { readonly installation: Installation | undefined } | undefined;
  #server: Promise<Server> | undefined;
  #idle: Channel[] = [];

  constructor(options: ServerOptions) {
    this.#options = options;
  }

  get #installation(): Installation | undefined {
    this.#found ??= { installation: findInstallation(this.#options.env) };
    return this.#found.installation;
  }

  get isInstalled(): boolean {
    return this.#installation !== undefined;
  }

  /** Its interpreter, where that can be told without starting anything. */
  get python(): string | undefined {
    return this.#installation?.python;
  }

  libraryFolders(): readonly string[] {
    return this.#installation ? libraryFolders(this.#installation, this.#options.env) : [];
  }

  addFolder(folder: string): void {
    if (this.#folders.includes(folder)) return;
    this.#folders.push(folder);
    // A name may now mean something else.
    this.#answers.clear();
    for (const channel of this.#idle.splice(0)) channel.close();
  }

  findModule(name: string): Promise<PythonModule | Missing> {
    return this.#find('find_module', { name });
  }

  findPlugin(kind: PluginKind, name: string): Promise<{ readonly path: string } | Missing> {
    return this.#find('find_plugin', { kind, name });
  }

  async requireModule(name: string): Promise<PythonModule> {
    const found = await this.findModule(name);
    if (!('missing' in found)) return found;
    const { message, hint } = notInstalled(`module '${name}'`, found);
    throw new Refusal(message, { hint });
  }

  groupMembers(group: string): Promise<readonly string[]> {
    return this.askOnce('group_members', { group });
  }

  async moduleDocs({ path }: PythonModule): Promise<unknown> {
    return (await import('./wire.ts')).fromWire(await this.askOnce('module_docs', { path }), 'data');
  }

  /** Empty for a plugin that has none. */
  async pluginDocs(kind: PluginKind, name: string): Promise<unknown> {
    return (await import('./wire.ts')).fromWire(await this.askOnce('plugin_docs', { kind, name }), 'data');
  }

  async readInventory(sources: readonly string[], folder: string, options: ForkOptions): Promise<InventoryData> {
    const data = await this.inFork('read_inventory', { sources, folder }, options);
    return (await import('./wire.ts')).fromWire(data, 'source') as InventoryData;
  }

  /** Gives `undefined` for a module that is not built on `ansible.module_utils`, such as a shell script. */
  bundle({ name, path }: PythonModule): Promise<Bundle | undefined> {
    const { env } = this.#options;
    const cache = join(env.XDG_CACHE_HOME || join(homeFolder(env), '.cache'), 'runbook', 'bundles');
    return remember(this.#bundles, path, async () => {
      const made = await this.#ask<(Bundle & { file: string }) | null>('bundle', { name, path, cache });
      return made ? { ...made, name: basename(made.file, '.zip'), data: readFileSync(made.file, 'base64') } : undefined;
    });
  }

  /** Ansible runs a script, and an action plugin, in check mode whether or not it knows what that is. */
  async honoursCheckMode(module: PythonModule): Promise<boolean> {
    return module.hasAction ? !module.ignoresCheckMode : (await this.bundle(module)) !== undefined;
  }

  /** Asks the main process, which must run nothing of a task. */
  askOnce<T>(method: string, params: object): Promise<T> {
    return remember(this.#answers, `${method} ${JSON.stringify(params)}`, () =>
      this.#ask(method, params),
    ) as Promise<T>;
  }

  async inFork<T>(method: string, params: object, options: ForkOptions = {}): Promise<T> {
    const { env = this.#options.env, signal, reusable } = options;
    const server = await this.server();
    signal?.throwIfAborted();
    this.#idle = this.#idle.filter(({ isOpen }) => isOpen);
    const channel = (reusable && this.#idle.pop()) || server.fork();
    const stop = (): void => channel.close(true);
    signal?.addEventListener('abort', stop);
    try {
      if (channel.env !== env) await channel.request('set_environment', { env });
      channel.env = env;
      return await channel.request<T>(method, params, options);
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener('abort', stop);
      if (reusable) this.#idle.push(channel);
      else channel.close();
    }
  }

  /** The running server, which knows every folder. */
  async server(): Promise<Server> {
    const earlier = this.#server;
    if (earlier && !(await earlier).channel.isOpen && this.#server === earlier) this.#server = undefined;
    this.#server ??= this.#start();
    const server = await this.#server;
    const folders = [...this.#folders];
    if (folders.length > server.channel.folders) await server.channel.request('add_folders', { folders });
    server.channel.folders = Math.max(server.channel.folders, folders.length);
    return server;
  }

  async close(): Promise<void> {
    const starting = this.#server;
    this.#server = undefined;
    for (const channel of this.#idle.splice(0)) channel.close();
    await (await starting?.catch(() => undefined))?.stop();
  }

  async #start(): Promise<Server> {
    if (!this.#installation) throw new Error('The worker was asked for something with no Ansible installed');
    const { startServer } = await import('./server.ts');
    return startServer(await pythonOf(this.#installation, this.#options.env), this.#options);
  }

  async #ask<T>(method: string, params: object): Promise<T> {
    return (await this.server()).channel.request<T>(method, params);
  }

  /** A miss is not kept, since a task may install the collection. */
  async #find<T extends object>(method: string, params: object): Promise<T | Missing> {
    const found = await this.askOnce<T | Missing>(method, params);
    if ('missing' in found) this.#answers.delete(`${method} ${JSON.stringify(params)}`);
    return found;
  }
}
