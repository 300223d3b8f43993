import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A program gets this long to become ready, even on a slow and busy machine. */
const START_TIMEOUT_MS = 120_000;
const RESTART_DELAY_MS = 500;
const LOG_LINES_SHOWN = 5;

interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

/** The programs of one control plane. Each runs in the folder and logs to NAME.log there. */
export class Processes {
  private readonly folder: string;
  private readonly signal: AbortSignal;
  private readonly running = new Set<ChildProcess>();
  private failure: Error | undefined;
  private restarting = false;

  constructor(folder: string, signal: AbortSignal) {
    this.folder = folder;
    this.signal = signal;
  }

  start(name: string, launch: Launch): void {
    if (this.signal.aborted) return;
    const logFile = join(this.folder, `${name}.log`);
    const log = openSync(logFile, 'a', 0o600);
    const env = { ...process.env, ...launch.env };
    const child = spawn(launch.program, launch.args, { cwd: this.folder, env, stdio: ['ignore', log, log] });
    closeSync(log);
    this.running.add(child);
    child.on('error', (error) => {
      this.failure ??= new Error(`cannot run ${launch.program}: ${error.message}`);
    });
    child.on('close', (code, signal) => {
      this.running.delete(child);
      if (this.signal.aborted) return;
      if (this.restarting) {
        setTimeout(() => this.start(name, launch), RESTART_DELAY_MS).unref();
      } else {
        const tail = readFileSync(logFile, 'utf8').trim().split('\n').slice(-LOG_LINES_SHOWN).join('\n');
        this.failure ??= new Error(`${launch.program} ended with ${signal ?? `exit code ${code}`}:\n${tail}`);
      }
    });
  }

  /** Polls until `done`, and fails as soon as any program has ended. */
  async until(what: string, done: () => boolean | Promise<boolean>): Promise<void> {
    const timeout = sleep(START_TIMEOUT_MS, false, { signal: this.signal, ref: false }).catch(() => false);
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await Promise.race([done(), timeout]))) {
      if (this.failure) throw this.failure;
      if (Date.now() >= deadline) throw new Error(`${what} was not ready after ${START_TIMEOUT_MS / 1000} s`);
      await sleep(25, undefined, { signal: this.signal });
    }
  }

  /** From now on a program that ends is started again, as a real cluster's would be. */
  keepRunning(): void {
    this.restarting = true;
  }

  /** Their data is about to be removed, so there is nothing to shut down gracefully. */
  async killAll(): Promise<void> {
    const killed = [...this.running].filter((child) => child.kill('SIGKILL'));
    await Promise.all(killed.map((child) => once(child, 'close')));
  }
}
