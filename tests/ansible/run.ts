import { join } from 'node:path';
import { runProcess } from '../../module_utils/process.ts';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { toolPath } from '../support/tools.ts';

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
}

export interface Run {
  code: number | null;
  records: TaskRecord[];
  /** What the program said beyond its results, to explain an unexpected exit. */
  errors: string;
}

const quickSettings = {
  ANSIBLE_PIPELINING: 'true',
  ANSIBLE_MODULE_COMPRESSION: 'ZIP_STORED',
  ANSIBLE_INTERNAL_POLL_INTERVAL: '0.002',
};

export async function runAnsible(playbook: string, { args = [], env, cwd }: RunOptions = {}): Promise<Run> {
  const home = tempFolder();
  const { code, stdout, stderr } = await runProcess(await toolPath('ansible'), [playbook, ...args], {
    cwd: cwd ?? home,
    env: {
      PATH: process.env.PATH,
      HOME: home,
      LC_ALL: 'C.UTF-8',
      ...quickSettings,
      ANSIBLE_PYTHON_INTERPRETER: await toolPath('ansible', 'python'),
      ANSIBLE_CALLBACK_PLUGINS: join(import.meta.dirname, 'callback'),
      ANSIBLE_STDOUT_CALLBACK: 'record',
      ANSIBLE_REMOTE_TEMP: join(home, 'remote'),
      // kubernetes.core keeps its discovery cache here, and must not find one from another cluster.
      TMPDIR: home,
      ...env,
    },
  });
  const lines = stdout.split('\n').filter((line) => line.startsWith('RECORD '));
  return { code, records: lines.map((line) => JSON.parse(line.slice('RECORD '.length))), errors: stderr };
}

export async function runRunbook(playbook: string, { args = [], env, cwd }: RunOptions = {}): Promise<Run> {
  const { code, stdout, stderr } = await runbook(['play', playbook, '--json', ...args], {
    cwd,
    env: { LC_ALL: 'C.UTF-8', ...env },
  });
  const events = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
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
  return { code, records, errors: [...errors, stderr].join('\n') };
}
