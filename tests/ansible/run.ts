import { join } from 'node:path';
import { Command } from 'commander';
import { addPlayFlags, type PlayFlags, playSettings } from '../../cli/play-flags.ts';
import { runProcess } from '../../module_utils/process.ts';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { play } from '../support/play.ts';
import { type ToolName, toolPath } from '../support/tools.ts';

/** The releases of ansible-core that playbooks are recorded under, each with the tool that holds it. */
const ANSIBLE_CORES = { '2.20.3': 'ansible', '2.17.6': 'ansible217' } satisfies Record<string, ToolName>;
export type AnsibleCore = keyof typeof ANSIBLE_CORES;
export const CORES = Object.keys(ANSIBLE_CORES) as AnsibleCore[];

/** The release that runbook follows by default. */
export const REFERENCE_CORE: AnsibleCore = '2.20.3';

/** The end of one task, or of one item of its loop, on one host. */
export interface TaskRecord {
  name: string;
  module: string;
  host: string;
  isItem: boolean;
  status: string;
  result: Record<string, any>;
}

export interface RunOptions {
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  core?: AnsibleCore;
}

export interface Run {
  code: number | null;
  records: TaskRecord[];
  /** The counts of each host. */
  recap: Record<string, Record<string, number>>;
  /** What the program said beyond its results, to explain an unexpected exit. */
  errors: string;
}

const quickSettings = {
  ANSIBLE_PIPELINING: 'true',
  ANSIBLE_MODULE_COMPRESSION: 'ZIP_STORED',
  ANSIBLE_INTERNAL_POLL_INTERVAL: '0.002',
};

export async function runAnsible(
  playbook: string,
  { args = [], env, cwd, core = REFERENCE_CORE }: RunOptions = {},
): Promise<Run> {
  const tool = ANSIBLE_CORES[core];
  const home = tempFolder();
  const { code, stdout, stderr } = await runProcess(await toolPath(tool), [playbook, ...args], {
    cwd: cwd ?? home,
    env: {
      PATH: process.env.PATH,
      HOME: home,
      LC_ALL: 'C.UTF-8',
      ...quickSettings,
      ANSIBLE_PYTHON_INTERPRETER: await toolPath(tool, 'python'),
      ANSIBLE_CALLBACK_PLUGINS: join(import.meta.dirname, 'callback'),
      ANSIBLE_STDOUT_CALLBACK: 'record',
      ANSIBLE_REMOTE_TEMP: join(home, 'remote'),
      // kubernetes.core keeps its discovery cache here, and must not find one from another cluster.
      TMPDIR: home,
      ...env,
    },
  });
  const printed = (label: string) =>
    stdout
      .split('\n')
      .filter((line) => line.startsWith(label))
      .map((line) => JSON.parse(line.slice(label.length)));
  return { code, records: printed('RECORD '), recap: printed('RECAP ')[0] ?? {}, errors: stderr };
}

/** The reference is runbook's default, and is tested as such. */
function versionFlag(core: AnsibleCore = REFERENCE_CORE): string[] {
  return core === REFERENCE_CORE ? [] : ['--ansible-version', core];
}

export async function runRunbook(playbook: string, { args = [], env, cwd, core }: RunOptions = {}): Promise<Run> {
  const { code, stdout, stderr } = await runbook(['play', playbook, '--json', ...versionFlag(core), ...args], {
    cwd,
    env: { LC_ALL: 'C.UTF-8', ...env },
  });
  const events = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return runFromEvents(code, events, stderr);
}

/** Needs no build, and reads the flags as `runbook play` does. */
export async function runInProcess(playbook: string, { args = [], env, cwd, core }: RunOptions = {}): Promise<Run> {
  const flags = addPlayFlags(new Command().exitOverride().option('--check').option('--diff'))
    .parse([playbook, ...versionFlag(core), ...args], { from: 'user' })
    .opts<PlayFlags>();
  const { code, events } = await play(playbook, {
    ...playSettings([], flags),
    cwd,
    env: { LC_ALL: 'C.UTF-8', ...env },
  });
  return runFromEvents(code, events);
}

function runFromEvents(code: number | null, events: any[], stderr = ''): Run {
  const records = events
    .filter(({ type }) => type === 'task_complete')
    .map(({ task, item, status, result }) => ({
      name: task.role && !task.name.startsWith(`${task.role} : `) ? `${task.role} : ${task.name}` : task.name,
      module: task.module,
      host: task.host,
      isItem: item !== undefined,
      status,
      result,
    }));
  const errors = events.filter((event) => event['@level'] === 'error').map((event) => event['@message']);
  return { code, records, recap: events.at(-1)?.hosts ?? {}, errors: [...errors, stderr].join('\n') };
}
