import { accessSync, closeSync, constants, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { delimiter, resolve } from 'node:path';
import { RunbookError } from './errors.ts';
import { type Environment, isFile } from './files.ts';
import { limits } from './limits.ts';
import { tellWatchdog } from './process-watchdog.ts';

export interface ProcessOptions {
  readonly env: Environment;
  readonly cwd?: string | undefined;
  readonly input?: string | Uint8Array | undefined;
  /** On abort the process and its children get SIGTERM, and are waited for. */
  readonly signal?: AbortSignal | undefined;
  /** After an abort, how long it may take to end before it gets SIGKILL. */
  readonly killAfterMs?: number | undefined;
  /** For a program that may ask the user. `reachable` lets it open /dev/tty, and `lent` also gives it our stdin and stderr. */
  readonly terminal?: 'reachable' | 'lent' | undefined;
  readonly onStderr?: ((text: string) => void) | undefined;
  readonly onLine?: ((line: string, stream: 'stdout' | 'stderr') => void) | undefined;
}

export interface ProcessResult {
  /** The exit code, or the negated number of the signal that ended it, as Python reports it. */
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

const BACKGROUND_GRACE_MILLISECONDS = 1000;

const runningGroups = new Set<number>();

/** Whether the group still has a process. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/** For an exit that cannot wait: ends everything that `runProcess` started and that still runs. */
export function killRunningProcesses(): void {
  for (const leader of runningGroups) signalGroup(leader, 'SIGKILL');
}

function hasTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return true;
  } catch {
    return false;
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}

export function findProgram(name: string, env: Environment): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function tooMuchOutput(program: string, stream: string): RunbookError {
  const limit = `${limits.processOutputLength / 1024 / 1024} MiB or ${limits.processOutputLines.toLocaleString('en-US')} lines`;
  return new RunbookError(`The ${stream} of ${program} is past the limit of ${limit}`, {
    hint: 'Send the output to a file.',
  });
}

/**
 * Runs a program with no shell. Rejects when it cannot start, with the system error (such as ENOENT),
 * and with a `RunbookError` when it is killed for writing too much.
 */
export async function runProcess(
  program: string,
  args: readonly string[],
  options: ProcessOptions,
): Promise<ProcessResult> {
  const [{ spawn }, { constants: os }] = await Promise.all([import('node:child_process'), import('node:os')]);
  const readline = options.onLine && (await import('node:readline'));
  options.signal?.throwIfAborted();
  // Its own process group: a Ctrl-C reaches it once, through us, and reaches its children too.
  // But a group of its own has no terminal.
  const detached = !options.terminal || !hasTerminal();
  const shared = options.terminal === 'lent' ? 'inherit' : 'pipe';
  const child = spawn(program, args, { cwd: options.cwd, env: options.env, detached, stdio: [shared, 'pipe', shared] });
  const pipes = [child.stdout, child.stderr].filter((pipe) => pipe !== null) as Socket[];
  const leader = detached ? child.pid : undefined;
  const kill = (signal: NodeJS.Signals): boolean =>
    leader === undefined ? child.kill(signal) : signalGroup(leader, signal);
  let killing: NodeJS.Timeout | undefined;
  const stop = (): void => {
    kill('SIGTERM');
    if (options.killAfterMs) killing = setTimeout(kill, options.killAfterMs, 'SIGKILL');
  };
  const output = { stdout: '', stderr: '' };
  try {
    if (leader !== undefined) tellWatchdog(runningGroups.add(leader));
    options.signal?.addEventListener('abort', stop);
    return await new Promise((settle, reject) => {
      child.on('error', reject);
      let quiet: NodeJS.Timeout | undefined;
      const finish = (): void => {
        clearTimeout(quiet);
        settle({ code: child.signalCode ? -os.signals[child.signalCode] : (child.exitCode ?? 1), ...output });
      };
      child.on('close', finish);
      // Something left in the background, as by `kubectl port-forward &`, holds the pipes open but is not awaited.
      const leave = (): void => {
        // After an abort a shell ends at once, while the program that it started may still be settling.
        if (options.signal?.aborted && leader !== undefined && signalGroup(leader, 0)) return leaveSoon();
        for (const pipe of pipes) pipe.removeAllListeners('data').resume().unref();
        finish();
      };
      const leaveSoon = (): void => {
        // The immediate lets output that is already in the pipes be read first, however busy the loop was.
        if (pipes.some((pipe) => !pipe.closed))
          quiet = setTimeout(() => setImmediate(leave), BACKGROUND_GRACE_MILLISECONDS);
      };
      child.on('exit', leaveSoon);
      for (const name of ['stdout', 'stderr'] as const) {
        const pipe = child[name];
        if (!pipe) continue;
        let lines = 0;
        pipe.setEncoding('utf8').on('data', (text: string) => {
          output[name] += text;
          if (name === 'stderr') options.onStderr?.(text);
          lines += countLines(text);
          if (output[name].length <= limits.processOutputLength && lines <= limits.processOutputLines) return;
          kill('SIGKILL');
          pipe.destroy();
          reject(tooMuchOutput(program, name));
        });
        readline?.createInterface({ input: pipe }).on('line', (line) => options.onLine?.(line, name));
      }
      // A program may exit without reading its input.
      child.stdin?.on('error', () => {}).end(options.input);
    });
  } finally {
    clearTimeout(killing);
    if (leader !== undefined && runningGroups.delete(leader)) tellWatchdog(runningGroups);
    options.signal?.removeEventListener('abort', stop);
  }
}
