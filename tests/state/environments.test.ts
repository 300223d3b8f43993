import { cpSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { book, documents, makes, scenario } from './scenario.ts';

describe('prune, with several environments or projects in one state', () => {
  const app = `- {name: App, ${makes('{{ env }}-{{ item }}')}, loop: [a, b]}`;
  const host = (variables: string) => `localhost ansible_connection=local ${variables}`;
  const ways: Record<string, [playbook: string, prod: object, stage: object]> = {
    '-e': [book(app), { extraVars: ['env=prod'] }, { extraVars: ['env=stage'] }],
    '-e in the place of a default': [book(app, 'vars: {env: prod}'), {}, { extraVars: ['env=stage'] }],
    'an environment variable': [
      book(app, `vars: {env: "{{ lookup('env', 'E') or 'prod' }}"}`),
      {},
      { env: { E: 'stage' } },
    ],
    'an inventory': [book(app), { inventory: ['prod/hosts'] }, { inventory: ['stage/hosts'] }],
    'the name of a vars file': [
      book(app, 'vars_files: ["{{ to }}.yaml"]'),
      { extraVars: ['to=prod'] },
      { extraVars: ['to=stage'] },
    ],
    include_vars: [
      book(`- include_vars: "{{ to }}.yaml"\n${app}`),
      { extraVars: ['to=prod'] },
      { extraVars: ['to=stage'] },
    ],
    'the name of an import': [
      book(`- import_tasks: "{{ to | default('prod') }}-tasks.yaml"`),
      {},
      { extraVars: ['to=stage'] },
    ],
    'a prompt': [
      book(app, 'vars_prompt: [{name: env, prompt: Where}]'),
      { prompt: async () => 'prod' },
      { prompt: async () => 'stage' },
    ],
  };
  const files = Object.fromEntries(
    ['prod', 'stage'].flatMap((env) => [
      [`${env}.yaml`, `env: ${env}`],
      [`${env}/hosts`, host('')],
      [`${env}/group_vars/all.yaml`, `env: ${env}`],
      [`${env}-tasks.yaml`, app.replace('{{ env }}', env)],
    ]),
  );
  for (const [way, [playbook, prod, stage]] of Object.entries(ways)) {
    it(`keeps the other environment when it is chosen by ${way}, and still prunes its own`, async () => {
      const s = await scenario({ 'site.yaml': playbook, ...files });
      await s.leaves('prod-a prod-b', prod);
      await s.leaves('prod-a prod-b stage-a stage-b', stage);
      s.edit(playbook.includes('import_tasks') ? 'stage-tasks.yaml' : 'site.yaml', '[a, b]', '[a]');
      await s.leaves('prod-a prod-b stage-a', stage);
    });
  }

  const switches: Record<string, [task: string, on: object, off: object]> = {
    'a token that is now empty': [
      'k8s: {template: token.j2}',
      { extraVars: ['token=abcdef123'] },
      { extraVars: ['token='] },
    ],
    'a switch that is named like a credential': [
      'k8s: {template: token.j2}',
      { extraVars: { token: true } },
      { extraVars: { token: false } },
    ],
    'a secret, which is not compared': [
      'k8s: {template: tier.j2}',
      { extraVars: ['secret_tier=production'] },
      { extraVars: ['secret_tier=testing'] },
    ],
    'a variable in a path': ['k8s: {src: $STAGE.yaml}', { env: { STAGE: 'on' } }, { env: { STAGE: 'off' } }],
    'the names of the variables': [
      `${makes('{{ item[4:] }}')}, loop: "{{ query('varnames', '^app_') }}", vars: {app_a: 1}`,
      { extraVars: ['app_b=1'] },
      {},
    ],
  };
  for (const [what, [task, on, off]] of Object.entries(switches)) {
    it(`keeps what is switched off by ${what}`, async () => {
      const when = (condition: string) => `${documents('a')}{% if ${condition} %}\n${documents('b')}{% endif %}`;
      const manifests = {
        'token.j2': when('token'),
        'tier.j2': when("secret_tier == 'production'"),
        'on.yaml': documents('a', 'b'),
        'off.yaml': documents('a'),
      };
      const s = await scenario({ 'site.yaml': book(`- {${task}}`), ...manifests });
      await s.leaves('a b', on);
      await s.leaves('a b', off);
    });
  }

  it('keeps what an inventory at the same path made with other hosts or variables', async () => {
    const playbook = book(`- {name: App, ${makes('{{ inventory_hostname }}-{{ env }}')}}`).replace('localhost', 'all');
    const s = await scenario({
      'site.yaml': playbook,
      hosts: `${host('env=prod')}\nother ansible_connection=local env=prod`,
    });
    await s.leaves('localhost-prod other-prod', { inventory: ['hosts'], forks: 1 });
    s.write({ hosts: host('env=stage') });
    await s.leaves('localhost-prod localhost-stage other-prod', { inventory: ['hosts'] });
  });

  it('keeps an object that two environments share while one wants it', async () => {
    const tasks = `- {name: Each, ${makes('{{ item }}')}, loop: "{{ names }}"}`;
    const s = await scenario({
      'site.yaml': book(tasks, 'vars_files: ["{{ env }}.yaml"]'),
      'p.yaml': 'names: [p, shared]',
      's.yaml': 'names: [s, shared]',
    });
    await s.leaves('p shared', { extraVars: ['env=p'] });
    await s.leaves('p s shared', { extraVars: ['env=s'] });
    s.write({ 's.yaml': 'names: [s]' });
    await s.leaves('p s shared', { extraVars: ['env=s'] });
    s.write({ 'p.yaml': 'names: [p]' });
    await s.leaves('p s', { extraVars: ['env=p'] });
  });

  it('prunes after an image tag has moved on, and whatever the kubeconfig or a password is', async () => {
    const task = `- {name: App, k8s: {template: app.j2, kubeconfig: "{{ config }}"}}`;
    const s = await scenario({
      'site.yaml': book(task),
      'app.j2': `# {{ tag }} {{ db_password }}\n${documents('a', 'b')}`,
    });
    const options = (tag: number, copy: string) => {
      cpSync(s.cluster.kubeconfig, join(s.cwd, copy));
      return { extraVars: { tag, config: join(s.cwd, copy), db_password: copy } };
    };
    await s.leaves('a b', options(1, 'one'));
    await s.leaves('a b', options(2, 'two'));
    const { inputs } = s.stored();
    await s.leaves('a b', options(2, 'three'));
    expect(s.stored().inputs).to.eql(inputs);
    s.edit('app.j2', documents('b'));
    await s.leaves('a', options(2, 'four'));
  });

  for (const kind of ['folders', 'repositories without a remote', 'repositories in one folder']) {
    it(`does not let two ${kind} that each have a site.yaml prune each other`, async () => {
      const s = await scenario({});
      for (const [team, left] of [
        ['blog', 'blog'],
        ['shop', 'blog shop'],
        ['blog', 'blog shop'],
      ] as const) {
        const cwd = kind.endsWith('one folder') ? 'work' : team;
        const remote = kind.endsWith('one folder')
          ? `[remote "origin"]\n\turl = git@example.com:ops/${team}.git\n`
          : '';
        s.write({
          [`${cwd}/site.yaml`]: book(`- {name: Deploy, ${makes(team)}}`),
          ...(kind !== 'folders' && { [`${cwd}/.git/config`]: remote }),
        });
        await s.leaves(left, { cwd });
      }
    });
  }

  it('knows a project again in another clone, and after it is moved', async () => {
    const clone = (folder: string, url: string, items: string) => ({
      [`${folder}/.git/config`]: `[remote "origin"]\n\turl = ${url}\n`,
      [`${folder}/site.yaml`]: book(`- {name: Each, ${makes('{{ item }}')}, loop: [${items}]}`),
    });
    const s = await scenario({
      ...clone('laptop', 'git@example.com:ops/shop.git', 'a, b, c'),
      ...clone('ci', 'https://ci:planted@example.com/ops/shop', 'a, b'),
    });
    await s.leaves('a b c', { cwd: 'laptop' });
    await s.leaves('a b', { cwd: 'ci' });
    expect(readFileSync(s.state, 'utf8')).to.not.include('planted');
    rmSync(join(s.cwd, 'ci/.git'), { recursive: true });
    renameSync(join(s.cwd, 'ci'), join(s.cwd, 'moved'));
    await s.leaves('a b', { cwd: 'moved' });
    s.edit('moved/site.yaml', 'a, b', 'a');
    await s.leaves('a', { cwd: 'moved' });
  });

  it('refuses a prune by a run that names none of the earlier entries', async () => {
    const s = await scenario({ 'site.yaml': book(`- {name: Once, ${makes('once')}, when: true}`) });
    await s.leaves('once');
    s.edit('site.yaml', '"base"', '"other"');
    s.edit('site.yaml', 'when: true', 'when: false');
    expect(await s.play().catch(String)).to.include('the run named none of them');
    expect(await s.live()).to.include('base');
  });
});
