import { join } from 'node:path';
import { tempFolder } from '../tests/support/folders.ts';
import { startSshHosts } from '../tests/support/ssh-hosts.ts';
import type { Bench } from './bench.ts';
import { runOnce } from './measure.ts';
import { withAnsible } from './python.ts';

/** Equal parts of commands, files, templates and two of Ansible's modules. */
function nodePlaybook(count: number): string {
  const round = (name: string): object[] => [
    { command: `test -d .`, changed_when: false },
    { copy: { dest: `${name}.txt`, content: name, mode: '0644' } },
    { template: { src: 'motd.j2', dest: `${name}.motd`, mode: '0644' } },
    { file: { path: name, state: 'directory' } },
    { lineinfile: { path: 'lines', line: name, create: true } },
  ];
  const tasks = Array.from({ length: count / 5 }, (_, index) => round(`name${index}`)).flat();
  const text = JSON.stringify([{ hosts: 'nodes', gather_facts: false, tasks }]);
  return join(tempFolder({ 'site.yaml': text, 'motd.j2': 'Welcome to {{ inventory_hostname }}\n' }), 'site.yaml');
}

/** By the number of hosts. On twenty, all 100 would take Ansible a quarter of an hour, so its time is scaled. */
const ANSIBLE_TASKS = [
  [1, 100],
  [20, 10],
] as const;

export async function sshHosts(bench: Bench): Promise<void> {
  const hosts = await startSshHosts(200);
  const flags = (count: number): string[] => [
    '-i',
    hosts.inventory,
    '-l',
    hosts.nodes.slice(0, count).join(','),
    '-e',
    'ansible_python_interpreter=/usr/bin/python3',
  ];
  try {
    const input = nodePlaybook(100);
    for (const [count, tasks] of ANSIBLE_TASKS) {
      const workload = `100 tasks over SSH, ${count} host${count === 1 ? '' : 's'}`;
      const ours = await bench.reruns(await withAnsible(bench.runbook(input, ...flags(count))), count === 1 ? 3 : 1);
      bench.show(workload, 'runbook', ours);
      if (!bench.withAnsible) continue;
      // ControlPersist is Ansible's default.
      const { argv, env } = await bench.peer('Ansible', nodePlaybook(tasks));
      const theirs = await runOnce({ argv: [...argv, ...flags(count)], env: { ...env, ANSIBLE_PIPELINING: 'true' } });
      const seconds = (theirs.seconds * 100) / tasks;
      bench.show(workload, tasks === 100 ? 'Ansible' : `Ansible, scaled from the first ${tasks} tasks`, {
        ...theirs,
        seconds,
      });
      bench.judge(workload, 'Ansible / runbook', seconds / ours.seconds, '>=', 10);
    }
    const small = nodePlaybook(5);
    const megabytes = async (count: number): Promise<number> => {
      const sample = await runOnce(await withAnsible(bench.runbook(small, ...flags(count))));
      bench.show(`5 tasks over SSH, ${count} hosts`, 'runbook', sample);
      return sample.megabytes;
    };
    const few = await megabytes(20);
    bench.judge('Ten times the hosts', 'peak memory', (await megabytes(200)) / few, '<=', 10);
  } finally {
    await hosts.stop();
  }
}
