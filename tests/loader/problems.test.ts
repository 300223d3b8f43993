import { relative } from 'node:path';
import { expect } from 'chai';
import { loadPlaybooks } from '../../loader/load.ts';
import { createRegistry } from '../../modules/registry.ts';
import { tempFolder } from '../support/folders.ts';

async function load(files: Record<string, string>) {
  const cwd = tempFolder(files);
  const { problems } = await loadPlaybooks(['site.yml'], {
    registry: createRegistry(),
    cwd,
    rolesPath: [],
    collectionsPath: [],
  });
  const found = problems.map(
    ({ severity, code, position }) => `${severity} ${code} ${relative(cwd, position.file)}:${position.line}`,
  );
  return { problems, found };
}

const play = (...tasks: string[]) => `- hosts: localhost\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;

describe('loading a playbook', () => {
  it('lists all that runbook cannot run, through roles, includes and templates', async () => {
    const { found, problems } = await load({
      'site.yml': play(
        'community.general.slack: {}',
        'apt: {name: git}',
        'mine: {}',
        '{debug: {}, with_hashi_vault: a}',
        'include_role: {name: web}',
        'debug: {msg: "{{ a | ansible.utils.ipaddr }}"}',
        'template: {src: a.j2, dest: /a}',
      ),
      'library/mine.py': '',
      'filter_plugins/net.py': '',
      'templates/a.j2': 'one\n{{ a | to_cidr }}\n',
      'roles/web/tasks/main.yml': '- include_tasks: more.yml\n',
      'roles/web/tasks/more.yml': '- debug:\n  debugger: always\n',
    });
    expect(found).to.have.members([
      'error not-installed site.yml:3',
      'error not-installed site.yml:4',
      'error not-installed site.yml:5',
      'error not-installed site.yml:6',
      'error not-installed site.yml:8',
      'error not-installed templates/a.j2:2',
      'error unsupported-keyword roles/web/tasks/more.yml:2',
    ]);
    expect(problems.find(({ message }) => message.includes('to_cidr'))?.hint).to.include('pip install ansible-core');
  });

  it('suggests the name that was meant', async () => {
    const { problems } = await load({
      'site.yml': `${play('k8s_inf: {}', '{debug: {}, regster: a}', '{debug: {}, module_defaults: {group/kubernetes.core.k8: {}}}')}  gather_fact: no\n`,
    });
    expect(problems.map(({ hint }) => hint)).to.eql(
      ['k8s_info', 'register', 'group/kubernetes.core.k8s', 'gather_facts'].map((name) => `Did you mean '${name}'?`),
    );
  });

  const faults = {
    'conflicting action statements': '{debug: {}, fail: {}}',
    'has no module': 'name: alone',
    'must be a mapping': 'just text',
    'Expected key=value': 'debug: hello there',
    'duplicate loop': '{debug: {}, loop: [], with_items: []}',
    "cannot use 'loop' on 'import_tasks'": '{import_tasks: site.yml, loop: [1]}',
    "'become' is not a valid attribute for include_tasks": '{include_tasks: "{{ a }}", become: true}',
    'not a valid boolean': '{debug: {}, no_log: maybe}',
    'Invalid variable name': '{debug: {}, register: my-result}',
    'meta must be one of': 'meta: stop',
    "'host_variable' is undefined": 'import_tasks: "{{ host_variable }}.yml"',
    "role 'absent' was not found": 'import_role: {name: absent}',
    'not the id of an earlier task': '{debug: {}, id: a, depends_on: [a]}',
  };
  for (const [phrase, task] of Object.entries(faults)) {
    it(`says "${phrase}"`, async () => {
      const { problems } = await load({ 'site.yml': play(task) });
      expect(problems.find(({ message }) => message.includes(phrase))?.position.line).to.equal(3);
    });
  }

  it('only warns of what the run may never reach', async () => {
    const { found } = await load({
      'site.yml': play('include_tasks: made-later.yml', '{debug: {msg: "{{ 1 | probe }}"}, ignore_errors: true}'),
    });
    expect(found).to.eql(['warning file-not-found site.yml:3', 'warning not-installed site.yml:4']);
  });

  it('refuses imports and role dependencies that lead back to themselves', async () => {
    const { found } = await load({
      'site.yml': `${play('import_tasks: a.yml', 'import_role: {name: r}')}- import_playbook: site.yml\n`,
      'a.yml': '- import_tasks: a.yml\n',
      'roles/r/meta/main.yml': 'dependencies: [r]\n',
    });
    expect(found).to.have.members(
      ['a.yml:1', 'roles/r/meta/main.yml:1', 'site.yml:5'].map((at) => `error recursive-import ${at}`),
    );
  });

  it('refuses imports that multiply past the limit', async () => {
    const levels = Array.from({ length: 9 }, (_, level) => [
      `${level}.yml`,
      `- import_tasks: ${level + 1}.yml\n`.repeat(10),
    ]);
    const { problems } = await load({
      'site.yml': play('import_tasks: 0.yml'),
      ...Object.fromEntries(levels),
      '9.yml': '- debug:\n'.repeat(100),
    });
    expect(problems.map(({ message }) => message)).to.eql(['The playbook has more than the limit of 50000 tasks']);
  });

  it('names an import from variables that are known before the run', async () => {
    const { found } = await load({
      'site.yml': `${play('import_tasks: "{{ stage }}.yml"')}  vars_files: [vars.yml]\n`,
      'vars.yml': 'stage: test\n',
      'test.yml': '- apt:\n',
    });
    expect(found).to.eql(['error not-installed test.yml:1']);
  });
});
