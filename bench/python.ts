import { join } from 'node:path';
import { tempFolder } from '../tests/support/folders.ts';
import { toolPath } from '../tests/support/tools.ts';
import type { Bench } from './bench.ts';
import { playbook } from './inputs.ts';
import type { Command } from './measure.ts';

export async function withAnsible(command: Command): Promise<Command> {
  return { ...command, env: { ...command.env, RUNBOOK_PYTHON: await toolPath('ansible', 'python') } };
}

/** Five modules of two collections, each of which keeps a line in a small file. */
function lightTasks(folder: string): object[] {
  const kinds = [
    (name: string) => ({
      'community.general.ini_file': { path: join(folder, 'app.ini'), section: 'main', option: name, value: 'on' },
    }),
    (name: string) => ({
      'community.general.filesize': { path: join(folder, `${name}.img`), size: '1kB' },
    }),
    (name: string) => ({
      'ansible.posix.mount': {
        path: join(folder, name),
        src: name,
        fstype: 'ext4',
        state: 'present',
        fstab: join(folder, 'fstab'),
      },
    }),
    (name: string) => ({
      'community.general.crypttab': { name, backing_device: name, state: 'present', path: join(folder, 'crypttab') },
    }),
    (name: string) => ({
      'community.general.pam_limits': {
        domain: name,
        limit_type: 'soft',
        limit_item: 'nofile',
        value: '64',
        dest: join(folder, 'limits.conf'),
      },
    }),
  ];
  return Array.from({ length: 20 }, (_, index) => kinds.map((kind) => kind(`name${index}`))).flat();
}

export async function pythonTasks(bench: Bench): Promise<void> {
  const command = await withAnsible(bench.runbook(playbook(lightTasks(tempFolder()))));
  await bench.aroundAnsible('100 light Python tasks', 20, command);
}

export async function pythonFilter(bench: Bench): Promise<void> {
  const seconds = async (count: number): Promise<number> => {
    const total = `{{ range(${count}) | map('string') | map('regex_replace', '$', 's') | map('community.general.to_seconds') | sum }}`;
    const sample = await bench.reruns(await withAnsible(bench.runbook(playbook([{ set_fact: { total } }]))), 5);
    bench.show(`A Python filter over ${count.toLocaleString('en-US')} items`, 'runbook', sample);
    return sample.seconds;
  };
  const [start, some, many] = [await seconds(1), await seconds(3000), await seconds(30_000)];
  bench.judge('A Python filter', 'ten times the items, less the start', (many - start) / (some - start), '<=', 12);
}
