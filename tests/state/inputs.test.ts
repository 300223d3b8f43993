import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { tempFolder } from '../support/folders.ts';
import { book, documents, makes, map, scenario } from './scenario.ts';

const FIND = '- {name: Find, k8s_info: {kind: ConfigMap}, register: found}';
const EXISTING = "found.resources | map(attribute='metadata.name')";
const lineOf = (name: string) => new RegExp(`.*name: ${name},.*\\n`);
const unlessThere = (name: string) =>
  `{% if not query('k8s', kind='ConfigMap', namespace=lookup('env', 'NS'), resource_name=${name}) %}`;

describe('prune, with what a task works out at run time', () => {
  it('keeps what a loop over the missing objects made, also after the task is renamed and edited', async () => {
    const s = await scenario({
      'site.yaml': book(
        `${FIND}\n- {name: Missing, ${makes('{{ item }}')}, loop: "{{ ['ann', 'bob'] | difference(${EXISTING}) }}"}`,
      ),
    });
    await s.leaves('ann bob');
    s.edit('site.yaml', "'bob'", "'bob', 'cat'");
    await s.leaves('ann bob cat');
    expect(s.output())
      .to.include("depends on the register 'found'")
      .and.include(`runbook delete ConfigMap/${s.namespace}/ann --state`);
    s.edit('site.yaml', 'name: Missing,', 'name: Passwords, vars: {edited: true},');
    await s.leaves('ann bob cat');
    await s.leaves('ann bob cat');
    s.edit('site.yaml', lineOf('Passwords'));
    await s.leaves('');
  });

  it('keeps what a template gives only while it is missing, and prunes the item that is removed', async () => {
    const s = await scenario({
      'site.yaml': book('- {name: Apps, k8s: {template: app.j2}, loop: "{{ apps }}"}', 'vars_files: [apps.yaml]'),
      'apps.yaml': 'apps: [{name: a, size: 1}, {name: b, size: 1}]',
      'app.j2': `${documents('{{ item.name | lower }}')}${unlessThere("item.name | lower ~ '-key'")}\n${documents('{{ item.name | lower }}-key')}{% endif %}`,
    });
    await s.leaves('a a-key b b-key');
    await s.leaves('a a-key b b-key');
    s.edit('apps.yaml', 'a, size: 1', 'A, size: 2');
    await s.leaves('a a-key b b-key');
    await s.leaves('a a-key b b-key');
    s.edit('apps.yaml', 'name: b', 'name: c');
    await s.leaves('a a-key c c-key');
  });

  it('keeps a shared object that only the first item had to create, when that item is removed', async () => {
    const s = await scenario({
      'site.yaml': book('- {k8s: {template: app.j2}, loop: [ann, bob]}'),
      'app.j2': `${documents('{{ item }}')}${unlessThere("'shared'")}\n${documents('shared')}{% endif %}`,
    });
    await s.leaves('ann bob shared');
    s.edit('site.yaml', 'ann, ');
    await s.leaves('bob shared');
  });

  it('keeps what a folder held before a command emptied it, but prunes for a file removed from the project', async () => {
    const apply = (folder: string) =>
      `- {name: ${folder}, k8s: {src: "{{ item }}"}, with_fileglob: ["${folder}/*.yaml"]}`;
    const sync = '- shell: "diff -r upstream copy || { rm -rf copy; cp -r upstream copy; }"';
    const paths = { a: 'upstream', b: 'upstream', c: 'own', d: 'own' };
    const files = Object.entries(paths).map(([name, folder]) => [`${folder}/${name}.yaml`, documents(name)]);
    const s = await scenario({
      'site.yaml': book([sync, apply('copy'), apply('own')].join('\n')),
      ...Object.fromEntries(files),
    });
    await s.leaves('a b c d');
    await s.leaves('a b c d');
    for (const file of ['upstream/b.yaml', 'own/d.yaml']) rmSync(join(s.cwd, file));
    await s.leaves('a b c');
    await s.leaves('a b c');
  });

  it('prunes for a task that has runbook_prune', async () => {
    const tasks = `- {command: cat names, register: names}\n- {name: Each, ${makes('{{ item }}')}, loop: "{{ names.stdout.split() }}"}`;
    const s = await scenario({ 'site.yaml': book(tasks), names: 'a b' });
    await s.leaves('a b');
    s.write({ names: 'a' });
    await s.leaves('a b');
    s.edit('site.yaml', 'name: Each,', 'name: Each, vars: {runbook_prune: true},');
    await s.leaves('a');
  });

  const unstable = {
    'the time': "{{ now().strftime('%H%M%S%f') }}",
    'a random value': '{{ 999999999 | random }}',
    'a fact': '{{ ansible_env.STAMP }}',
    'a command': "{{ lookup('pipe', 'echo $STAMP') }}",
  };
  for (const [what, name] of Object.entries(unstable)) {
    it(`keeps an object that is named after ${what}`, async () => {
      const s = await scenario({ 'site.yaml': book(`- {name: Backup, ${makes(`x${name}`)}}`) });
      for (const STAMP of ['1', '2']) await s.play({ env: { STAMP } });
      expect(await s.live(), s.output()).to.have.length(3);
    });
  }

  it('keeps what came from a file that the run writes, though it is unchanged this time', async () => {
    const tasks = `- {name: Fetch, shell: "cmp -s upstream out.yaml || cp upstream out.yaml"}\n- {name: Apply, k8s: {src: out.yaml}}`;
    const s = await scenario({ 'site.yaml': book(tasks), upstream: documents('a', 'b') });
    await s.leaves('a b');
    await s.leaves('a b');
    s.write({ upstream: documents('a') });
    await s.leaves('a b');
    await s.leaves('a b');
  });

  it('keeps what came from a file outside the project, or from a lookup that now fails', async () => {
    const outside = join(tempFolder({ 'all.yaml': documents('a', 'b') }), 'all.yaml');
    const loop = `"{{ ['c'] + query('file', 'more', errors='ignore') }}"`;
    const s = await scenario({
      'site.yaml': book(`- k8s: {src: ${outside}}\n- {${makes('{{ item }}')}, loop: ${loop}}`),
      more: 'd',
    });
    await s.leaves('a b c d');
    cpSync(join(tempFolder({ a: documents('a') }), 'a'), outside);
    rmSync(join(s.cwd, 'more'));
    await s.leaves('a b c d');
  });

  it('keeps what a marker file, written later in the run, switched off', async () => {
    const s = await scenario({
      'site.yaml': book(
        '- {name: Apply, k8s: {template: app.j2}}\n- {name: Mark, shell: "test -e done || touch done"}',
      ),
      'app.j2': `${documents('a')}{% if (playbook_dir ~ '/done') is not exists %}\n${documents('once')}{% endif %}`,
    });
    await s.leaves('a once');
    await s.leaves('a once');
  });

  it('keeps what a looped include made for an item that a register no longer gives', async () => {
    const s = await scenario({
      'site.yaml': book(
        `${FIND}\n- {include_tasks: "{{ item }}.yaml", loop: "{{ ['a', 'b'] | difference(${EXISTING}) }}"}`,
      ),
      ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.yaml`, `- ${makes(name)}`])),
    });
    await s.leaves('a b');
    s.edit('site.yaml', "'b'", "'b', 'c'");
    await s.leaves('a b c');
  });
});

describe('prune, with skipped tasks', () => {
  const FIRST = `when: "lookup('file', 'phase') == '1'"`;

  it("keeps a manifest that moved into a skipped task's file, and what a skipped task gave a loop or a group", async () => {
    const tasks = `
- {name: Always, k8s: {src: always.yaml}}
- {name: Once, k8s: {src: once.yaml}, ${FIRST}}
- {name: Fill, set_fact: {more: [extra]}, ${FIRST}}
- {name: Loop, ${makes('{{ item }}')}, loop: "{{ ['fixed'] + more | default([]) }}"}
- add_host: {name: one, groups: g, ansible_connection: local}
- {add_host: {name: two, groups: g, ansible_connection: local}, ${FIRST}}`;
    const each = book(`- {name: Each, ${makes('{{ inventory_hostname }}')}}`)
      .replace('localhost', 'g')
      .replace(lineOf('Base'), '');
    const files = { 'always.yaml': documents('stays', 'moved'), 'once.yaml': documents('first'), phase: '1' };
    const s = await scenario({ 'site.yaml': book(tasks) + each, ...files });
    await s.leaves('extra first fixed moved one stays two');
    s.write({ phase: '2' });
    await s.leaves('extra first fixed moved one stays two');
    s.write({ 'always.yaml': documents('stays'), 'once.yaml': documents('first', 'moved') });
    await s.leaves('extra first fixed moved one stays two');
    await s.leaves('extra first fixed moved one stays two');
  });

  const hiding: Record<string, [task: string, file: string, files?: Record<string, string>]> = {
    'a file that a task has never read': ['{k8s: {src: "{{ item }}.yaml"}, loop: [later], when: false}', 'later.yaml'],
    'a file of a task tagged never': ['{k8s: {src: later.yaml}, tags: never}', 'later.yaml'],
    'a file of a skipped include': [
      '{include_tasks: more.yaml, when: false}',
      'later.yaml',
      { 'more.yaml': '- k8s:\n    src: later.yaml' },
    ],
    'a template of a skipped role': [
      '{include_role: {name: r}, when: false}',
      'roles/r/templates/a.j2',
      { 'roles/r/tasks/main.yml': '- k8s: {template: a.j2}' },
    ],
    'a folder that a command applies': [
      '{command: "true apply -f manifests/"}',
      'manifests/new.yaml',
      { 'manifests/old.yaml': '' },
    ],
  };
  for (const [where, [task, file, more]] of Object.entries(hiding)) {
    it(`keeps a manifest that moved into ${where}, and prunes one that moved nowhere`, async () => {
      const files = {
        'always.yaml': documents('a', 'gone', 'moved'),
        'later.yaml': documents('x'),
        'roles/r/templates/a.j2': '',
        ...more,
      };
      const s = await scenario({ 'site.yaml': book(`- {name: Always, k8s: {src: always.yaml}}\n- ${task}`), ...files });
      await s.leaves('a gone moved');
      s.write({ 'always.yaml': documents('a', 'moved') });
      await s.leaves('a moved');
      s.write({ 'always.yaml': documents('a'), [file]: documents('x', 'moved') });
      await s.leaves('a moved');
    });
  }

  it("keeps an item or a definition that moved into a skipped task's variable", async () => {
    const tasks = `
- {name: Now, ${makes('{{ item }}')}, loop: "{{ now_ }}"}
- {name: Later, ${makes('{{ item }}')}, loop: "{{ later }}", when: false}
- {name: Objects, k8s: {definition: "{{ objects }}"}, when: false}`;
    const vars = (now: string, later: string, objects: string) => ({
      'vars.yaml': `now_: [${now}]\nlater: [${later}]\nobjects: [${map(objects)}]`,
    });
    const s = await scenario({ 'site.yaml': book(tasks, 'vars_files: [vars.yaml]'), ...vars('a, b, c', 'x', 'y') });
    await s.leaves('a b c');
    s.write(vars('a, b', 'x', 'c'));
    await s.leaves('a b c');
    s.write(vars('a', 'x, b', 'c'));
    await s.leaves('a b c');
  });

  it('keeps an item that moved into a skipped set_fact, in later runs too', async () => {
    const tasks = `
- {name: Add, set_fact: {more: [x]}, when: false}
- {name: Loop, ${makes('{{ item }}')}, loop: "{{ names + more | default([]) }}"}`;
    const s = await scenario({ 'site.yaml': book(tasks, 'vars: {names: [a, b, c]}') });
    await s.leaves('a b c');
    s.edit('site.yaml', 'a, b, c', 'a, b');
    await s.leaves('a b');
    s.edit('site.yaml', 'a, b', 'a');
    s.edit('site.yaml', '[x]', '[x, b]');
    await s.leaves('a b');
    await s.leaves('a b');
  });

  it('keeps an object that moved to kubectl, until that task goes', async () => {
    const s = await scenario({
      'site.yaml': book('- {name: App, k8s: {src: app.yaml}}'),
      'app.yaml': documents('app'),
    });
    await s.leaves('app');
    s.edit('site.yaml', 'k8s: {src: app.yaml}', 'command: "true apply -f app.yaml"');
    await s.leaves('app');
    await s.leaves('app');
    s.edit('site.yaml', lineOf('App'));
    await s.leaves('');
  });

  it('keeps what a skipped include_vars had added, or what one that now runs takes away', async () => {
    const tasks = `
- {include_vars: more.yaml, ${FIRST}}
- {include_vars: fewer.yaml, when: "lookup('file', 'phase') == '2'"}
- {name: One, ${makes('{{ item }}')}, loop: "{{ one }}"}
- {name: Two, ${makes('{{ item }}')}, loop: "{{ two }}"}`;
    const files = { 'more.yaml': 'one: [a, b]', 'fewer.yaml': 'two: [c]', phase: '1' };
    const s = await scenario({ 'site.yaml': book(tasks, 'vars: {one: [a], two: [c, d]}'), ...files });
    await s.leaves('a b c d');
    s.write({ phase: '2' });
    await s.leaves('a b c d');
  });
});

describe('prune, in a role as people write them', () => {
  const role = `
- {name: Ask, command: sh -c "exit 1", register: probe, changed_when: false, failed_when: false}
- {name: Default, set_fact: {prefix: other}, when: prefix is not defined}
- {name: Label, set_fact: {label: "{{ prefix }}"}}
${FIND}
- {name: First install, include_tasks: install.yml, when: "'installed' not in ${EXISTING}"}
- {name: Manifests, k8s: {template: app.yaml.j2}, when: probe.rc == 1 and ansible_system is defined}
- {name: Old, ${makes('{{ label }}-old')}}
- name: Users
  k8s: {definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ item.name }}"}, data: {on: "{{ ansible_system }}"}}}
  loop: "{{ users }}"
  when: item.name not in ${EXISTING}
- {name: Teams, include_tasks: team.yml, loop: [red, blue]}
- {name: Optional, k8s: {template: optional.yaml.j2}, when: optional | default(false)}
`;
  for (const together of [false, true]) {
    it(`prunes a deleted task, a removed document and removed items, ${together ? 'all at once' : 'one by one'}`, async () => {
      const environment = 'environment: {PATH: "{{ ansible_env.PATH }}"}';
      const s = await scenario({
        'site.yaml': book('', `roles: [app]\n${environment}`),
        'group_vars/all.yml': 'users: [{name: ann, password: one}, {name: bob, password: two}]',
        'roles/app/defaults/main.yml': 'prefix: app',
        'roles/app/tasks/main.yml': role,
        'roles/app/tasks/install.yml': `- {name: Install, ${makes('installed')}}`,
        'roles/app/tasks/team.yml': `- {name: Team, ${makes('{{ item }}')}, when: "item not in ${EXISTING}"}`,
        'roles/app/templates/app.yaml.j2': documents('{{ label }}-a', '{{ label }}-b'),
        'roles/app/templates/optional.yaml.j2': documents('optional'),
      });
      let left = 'ann app-a app-b app-old blue bob installed red';
      await s.leaves(left);
      for (const [name, file, from] of [
        ['app-old', 'roles/app/tasks/main.yml', lineOf('Old')],
        ['app-b', 'roles/app/templates/app.yaml.j2', documents('{{ label }}-b')],
        ['bob', 'group_vars/all.yml', ', {name: bob, password: two}'],
        ['blue', 'roles/app/tasks/main.yml', ', blue'],
      ] as const) {
        s.edit(file, from);
        left = left.replace(` ${name}`, '');
        if (!together) await s.leaves(left);
      }
      await s.leaves('ann app-a installed red');
    });
  }

  it('prunes beside unnamed tasks that shift, and after the play is renamed', async () => {
    const tasks = `- command: "true one"\n- ${makes('gone')}\n- command: "true two"\n- {${makes('once')}, when: "lookup('file', 'phase') == '1'"}`;
    const s = await scenario({ 'site.yaml': book(tasks, 'name: Old'), phase: '1' });
    await s.leaves('gone once');
    s.write({ 'site.yaml': book(tasks.split('\n').slice(2).join('\n'), 'name: New'), phase: '2' });
    await s.leaves('once');
  });
});
