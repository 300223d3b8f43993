import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { load } from 'js-yaml';
import { stateBench } from '../state/support.ts';
import { succeeded } from '../support/play.ts';
import { type SshHosts, startSshHosts } from '../support/ssh-hosts.ts';
import { toolPath } from '../support/tools.ts';

describe('a state, beside tasks that it cannot see into', function () {
  this.timeout(300_000);
  let b: Awaited<ReturnType<typeof stateBench>>;
  let hosts: SshHosts;
  let python: string;
  let hostsPython: string;
  const options = (more = {}) => ({
    env: { ...b.cluster.env, RUNBOOK_PYTHON: python, ANSIBLE_SSH_EXECUTABLE: 'ssh' },
    inventory: [hosts.inventory],
    ...more,
  });
  const onHost = (name: string, keywords = {}) => ({
    name,
    k8s: { definition: b.object(name), kubeconfig: load(readFileSync(b.cluster.kubeconfig, 'utf8')) },
    delegate_to: 'node1',
    vars: { ansible_python_interpreter: hostsPython },
    ...keywords,
  });

  before(async () => {
    hosts = await startSshHosts(1);
    python = await toolPath('ansible', 'python');
    // Ansible's k8s needs the Python that has the client, whose own folder the host's account may not enter.
    const mounted = join(hosts.folder, 'python');
    mkdirSync(mounted);
    const [program, ...args] = [...hosts.inside, 'mount', '--bind', dirname(dirname(python)), mounted];
    execFileSync(program!, args);
    hostsPython = join(mounted, 'bin/python');
  });
  after(() => hosts?.stop());
  beforeEach(async () => {
    b = await stateBench();
  });

  it('keeps an object that moved into a Python module', async () => {
    succeeded(await b.play([b.task('base'), b.task('a')], options()));
    const module = 'from ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json()\n';
    const files = { 'library/deploy.py': module };
    succeeded(await b.prune([b.task('base'), { deploy: {} }], options({ files })));
    expect(await b.live()).to.eql(['a', 'base']);
    succeeded(await b.prune([b.task('base')], options()));
    expect(await b.live()).to.eql(['base']);
  });

  it("keeps an object whose unchanged task now runs as Ansible's module", async () => {
    const tasks = [b.task('a'), { k8s_service: { name: 'base', namespace: b.namespace, ports: [{ port: 80 }] } }];
    succeeded(await b.play(tasks, options()));
    succeeded(await b.prune(tasks, options({ pythonModules: ['k8s'] })));
    expect(await b.live()).to.eql(['a']);
  });

  it('keeps an object whose task moved to another host, records none that is made there, and says so', async () => {
    succeeded(await b.play([b.task('base'), b.task('a')], options()));
    const run = succeeded(await b.prune([b.task('base'), onHost('a'), onHost('b')], options()));
    expect(await b.live()).to.eql(['a', 'b', 'base']);
    expect(b.recorded()).to.eql(['base', 'a']);
    expect(run.warnings.join()).to.include('a state does not record its objects');
  });

  it('keeps the object of a loop item that a variable now sends to another host', async () => {
    const vars = { ansible_python_interpreter: hostsPython, runbook_prune: true };
    const task = onHost('{{ item }}', {
      name: 'each',
      loop: ['a', 'b', 'c'],
      delegate_to: '{{ runners[item] }}',
      vars,
    });
    const sending = (host: string) =>
      options({ files: { 'group_vars/all.yaml': `runners: {a: localhost, b: ${host}, c: node1}` } });
    succeeded(await b.play([task], sending('localhost')));
    succeeded(await b.prune([task], sending('node1')));
    expect(await b.live()).to.eql(['a', 'b', 'c']);
  });
});
