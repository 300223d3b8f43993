import { runProcess } from '../module_utils/process.ts';
import { toolPath } from '../tests/support/tools.ts';

export interface Command {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** The home folder, unless it is given. */
  readonly cwd?: string;
  readonly exitCode?: number;
}

export interface Sample {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly megabytes: number;
  readonly output: string;
}

// Node cannot read a child's peak memory, so the Python beside Ansible starts and times each process.
const TIMER = `
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}", file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))`;

export async function runOnce({ argv, env, cwd = env.HOME, exitCode = 0 }: Command): Promise<Sample> {
  const python = await toolPath('ansible', 'python');
  const { code, stdout, stderr } = await runProcess(python, ['-c', TIMER, ...argv], { env, cwd });
  if (code !== exitCode)
    throw new Error(`${argv.join(' ')} exited with ${code}:\n${stdout.slice(-2000)}${stderr.slice(-2000)}`);
  const [seconds = 0, cpuSeconds = 0, kilobytes = 0] = (stderr.trim().split('\n').at(-1) ?? '').split(' ').map(Number);
  return { seconds, cpuSeconds, megabytes: kilobytes / 1024, output: stdout };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The median time and the highest peak memory of several runs. */
export async function measure(runs: number, run: () => Promise<Sample>): Promise<Sample> {
  const samples: Sample[] = [];
  while (samples.length < runs) samples.push(await run());
  return summarise(samples);
}

/** Measures each in every round, so that a change in the machine's speed or the cluster's size touches all alike. */
export async function inTurns<Name extends string>(
  rounds: number,
  runs: Readonly<Record<Name, () => Promise<Sample>>>,
): Promise<Record<Name, Sample>> {
  const names = Object.keys(runs) as Name[];
  const samples = new Map(names.map((name): [Name, Sample[]] => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, taken] of samples) taken.push(await runs[name]());
  }
  return Object.fromEntries([...samples].map(([name, taken]) => [name, summarise(taken)])) as Record<Name, Sample>;
}

export function summarise(samples: readonly Sample[]): Sample {
  return {
    seconds: median(samples.map(({ seconds }) => seconds)),
    cpuSeconds: median(samples.map(({ cpuSeconds }) => cpuSeconds)),
    megabytes: Math.max(...samples.map(({ megabytes }) => megabytes)),
    output: samples.at(-1)?.output ?? '',
  };
}
