/** Plays the roles and playbooks of watches.yaml on one engine. */
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { Engine } from '../engine/engine.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { loadAhead, playReconcile, type ReconcileSettings } from '../engine/reconcile.ts';
import type { Diagnostic } from '../events/types.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { isFolder } from '../module_utils/files.ts';
import { type RunningReconcile, runningReconcile } from '../module_utils/reconcile.ts';
import type { SharedResources } from '../module_utils/shared.ts';
import { createTemporaryFolder, removeTemporaryFolder } from '../module_utils/temporary-folders.ts';
import type { Dict } from '../module_utils/values.ts';
import { detailsOf, type Log } from './log.ts';
import type { Pass } from './proxy/proxy.ts';
import { RunReport } from './run-report.ts';
import type { OperatorSettings } from './settings.ts';
import type { Content, Watch } from './watches.ts';

export interface PlayRequest {
  readonly content: Content;
  readonly variables: ReconcileSettings['variables'];
  readonly verbosity: number;
  readonly pass: Pass;
  readonly reconcile: RunningReconcile;
  readonly log: Log;
}

export interface Played {
  readonly outcome: 'succeeded' | 'failed' | 'interrupted';
  readonly failureMessage: string;
  readonly counts: Dict;
}

const INVENTORY = 'localhost ansible_connection=local ansible_python_interpreter="{{ ansible_playbook_python }}"\n';

export function contentsOf({ content, finalizer }: Watch): Content[] {
  return finalizer ? [content, finalizer.content] : [content];
}

export class Player {
  /** What outlives each run, such as connections. */
  readonly pool: SharedResources;
  readonly #settings: OperatorSettings;
  readonly #engine: Engine;
  readonly #folder = createTemporaryFolder(join(tmpdir(), 'runbook-operator-'));
  readonly #rolesPath: readonly string[];
  readonly #inventory: readonly string[] | undefined;
  /** The playbook that was written for each role, by the role's path. */
  readonly #playbooks = new Map<string, string>();
  readonly #knownWarnings = new Set<string>();
  readonly #running = new Set<AbortController>();
  #interrupted = false;

  constructor(settings: OperatorSettings, watches: readonly Watch[], rolesPath: readonly string[]) {
    const { cwd, env, play } = settings;
    const roles = watches.flatMap(contentsOf).filter(({ type }) => type === 'role');
    this.#settings = settings;
    this.#rolesPath = [...new Set([...rolesPath, join(cwd, 'roles'), ...roles.map(({ path }) => dirname(path))])];
    this.#engine = new Engine({ cwd, env: { ...env, ANSIBLE_ROLES_PATH: this.#rolesPath.join(delimiter) } });
    this.pool = this.#engine.pool;
    this.#inventory = play.inventory ?? (env.ANSIBLE_INVENTORY ? undefined : [this.#write('hosts', INVENTORY)]);
  }

  /** Logs every problem, and throws if the content could not be played for any object. */
  async load(content: Content, variables: PlayRequest['variables'], log: Log): Promise<void> {
    const found: Diagnostic[] = [];
    const session = this.#engine.session({
      operation: 'apply',
      signal: new AbortController().signal,
      listener: (event) => event.type === 'diagnostic' && found.push(event.diagnostic),
    });
    await session.run(async () => {
      await loadAhead(session, this.#settingsFor(content, variables));
      return EXIT.ok;
    });
    for (const diagnostic of found) {
      if (diagnostic.severity === 'warning') this.#knownWarnings.add(diagnostic.summary);
      log.write(diagnostic.severity === 'error' ? 'error' : 'warn', diagnostic.summary, detailsOf(diagnostic));
    }
    const error = found.find(({ severity }) => severity === 'error');
    if (!error) return;
    const position = error.range && { file: error.range.filename, ...error.range.start };
    throw new RunbookError(`The ${content.type} ${content.path} does not load: ${error.summary}`, { position });
  }

  async play({ content, variables, verbosity, pass, reconcile, log }: PlayRequest): Promise<Played> {
    const { env, loggedEvents } = this.#settings;
    const kubeconfig = this.#write(randomUUID(), pass.kubeconfig);
    const withResults = /^(?:1|t|true)$/i.test(env.ANSIBLE_DEBUG_LOGS ?? '');
    const report = new RunReport({ log, loggedEvents, withResults, knownWarnings: this.#knownWarnings });
    const interrupt = new AbortController();
    if (this.#interrupted) interrupt.abort();
    const session = this.#engine.session({ operation: 'apply', listener: report.listener, signal: interrupt.signal });
    report.follow(session.stats);
    session.secret(pass.token);
    session.pool.provide(runningReconcile, reconcile);
    const ofRun = {
      KUBECONFIG: kubeconfig,
      K8S_AUTH_KUBECONFIG: kubeconfig,
      ...(env.RUNBOOK_SANDBOX && { RUNBOOK_SANDBOX: kubeconfig }),
    };
    this.#running.add(interrupt);
    try {
      const settings = { ...this.#settingsFor(content, variables), verbosity };
      const code = await session.run(() => playReconcile(session, settings, ofRun));
      const outcome = code === EXIT.ok ? 'succeeded' : code === EXIT.interrupted ? 'interrupted' : 'failed';
      return { outcome, failureMessage: report.failureMessage, counts: report.counts };
    } finally {
      this.#running.delete(interrupt);
      rmSync(kubeconfig, { force: true });
    }
  }

  /** Interrupts the running plays, and any that start later. */
  interrupt(): void {
    this.#interrupted = true;
    for (const each of this.#running) each.abort(new RunbookError('Interrupted'));
  }

  async close(): Promise<void> {
    await this.#engine.close();
    removeTemporaryFolder(this.#folder);
  }

  #settingsFor(content: Content, variables: PlayRequest['variables']): ReconcileSettings {
    return { ...this.#settings.play, playbooks: [this.#playbookOf(content)], inventory: this.#inventory, variables };
  }

  #playbookOf(content: Content): string {
    if (content.type === 'playbook') return content.path;
    const known = this.#playbooks.get(content.path);
    if (known) return known;
    // By its name, which is what tasks and logs show, unless another role would answer to that first.
    const first = this.#rolesPath.map((folder) => resolve(folder, content.name)).find(isFolder);
    const role = first === undefined || first === content.path ? content.name : content.path;
    const text = JSON.stringify([{ hosts: 'localhost', roles: [{ role }] }]);
    const playbook = this.#write(`role-${this.#playbooks.size}.yaml`, text);
    this.#playbooks.set(content.path, playbook);
    return playbook;
  }

  #write(name: string, text: string): string {
    const path = join(this.#folder, name);
    writeFileSync(path, text, { mode: 0o600 });
    return path;
  }
}
