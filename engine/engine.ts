import { resolve } from 'node:path';
import type { Environment } from '../module_utils/files.ts';
import { SharedResources } from '../module_utils/shared.ts';
import { userChannel } from '../module_utils/user-channel.ts';
import { Projects } from './projects.ts';
import { Session, type SessionOptions } from './session.ts';
import { createUserChannel, type UserOptions } from './user-channel.ts';

export interface EngineOptions {
  /** Where relative paths start. The process's folder by default. */
  readonly cwd?: string | undefined;
  /** The whole environment of its runs. The process's by default. */
  readonly env?: Environment | undefined;
}

/** Keeps loaded projects and open connections between runs, which may overlap. It never prints. */
export class Engine {
  readonly #cwd: string;
  readonly #env: Environment;
  readonly #projects = new Projects();
  readonly #pool = new SharedResources();

  constructor({ cwd = '.', env = process.env }: EngineOptions = {}) {
    this.#cwd = resolve(cwd);
    this.#env = { ...env };
  }

  /** For a client that outlives the runs, and shares their connections. */
  get pool(): SharedResources {
    return this.#pool;
  }

  /** Starts the stream of events of one run. */
  session(options: Omit<SessionOptions, 'cwd' | 'env' | 'projects' | 'pool'> & UserOptions): Session {
    const pool = new SharedResources(this.#pool);
    const session = new Session({ ...options, cwd: this.#cwd, env: this.#env, projects: this.#projects, pool });
    pool.provide(userChannel, createUserChannel(session.emit, options));
    return session;
  }

  /** Closes its connections. Call it after the last run has ended. */
  close(): Promise<void> {
    return this.#pool.dispose();
  }
}
