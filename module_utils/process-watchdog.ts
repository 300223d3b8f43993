/** Ends our child processes if runbook is killed. An orphaned `helm --atomic` would later undo the next run's work. */
import type { Socket } from 'node:net';

/** Each line lists the process groups that are running. The input ends when we do, however that happens. */
const SCRIPT = 'while read -r line; do running=$line; done; for group in $running; do kill -s KILL -- "-$group"; done';

let input: Socket | undefined;

function start(): Socket {
  const { spawn } = process.getBuiltinModule('node:child_process');
  // In its own process group, so that it outlives a kill of ours.
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const forget = (): void => {
    if (input === watchdog.stdin) input = undefined;
  };
  watchdog.on('error', forget).on('exit', forget).unref();
  return (watchdog.stdin as Socket).on('error', forget).unref();
}

export function tellWatchdog(groups: ReadonlySet<number>): void {
  input ??= start();
  input.write(`${[...groups].join(' ')}\n`);
}
