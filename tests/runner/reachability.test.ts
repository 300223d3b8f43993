import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { play } from '../support/play.ts';

const PIP = 'pip: {name: kubernetes}';
const MISSING = "The module 'pip' needs Ansible, which is not installed";
const files = {
  'pip.yml': `- {${PIP}}\n`,
  'guarded.yml': `- {${PIP}, when: false}\n`,
  'roles/setup/defaults/main.yml': 'install: "no"\n',
  'roles/setup/tasks/main.yml': '- {debug: {}, changed_when: true, notify: again, when: install | bool}\n',
  'roles/setup/handlers/main.yml': `- {name: again, ${PIP}}\n`,
  'old.yml': '- include: pip.yml\n',
  'on.yml': 'wanted: true\n',
};

const run = (tasks: string, options = {}) =>
  play(`- hosts: localhost\n  vars: {wanted: false}\n  tasks: [{name: first, debug: {}}, ${tasks}]\n`, {
    files,
    ...options,
  });

describe('what runbook cannot run', () => {
  const passedOver: Record<string, [string, object?]> = {
    'a false condition': [`{${PIP}, when: false}`],
    'a variable of the play': [`{block: [{${PIP}}], when: wanted}`],
    'another system': [`{include_tasks: pip.yml, when: "ansible_facts.system == 'Plan9'"}`],
    'the environment': [`{${PIP}, when: "lookup('env', 'CI_SETUP') != ''"}`],
    'a false condition after an unknown one': [`{debug: {}, register: r}, {${PIP}, when: [r is failed, wanted]}`],
    '--skip-tags': [`{import_tasks: pip.yml, tags: setup}`, { skipTags: ['setup'] }],
    '--start-at-task': [`{${PIP}}, {name: later, debug: {}}`, { startAtTask: 'later' }],
    'a condition on a module named like ours': ['{win_service: {name: a}, when: wanted}'],
    'the tag never': [`{include_tasks: pip.yml, tags: never}`],
    "a role's default that keeps a handler quiet": ['{include_role: {name: setup}}'],
    'a condition on a filter': ['{debug: {msg: "{{ 1 | ansible.utils.ipaddr }}"}, when: wanted}'],
    'a condition on a file that Ansible could not load either': ['{include_tasks: old.yml, when: wanted}'],
  };
  for (const [reason, [tasks, options]] of Object.entries(passedOver)) {
    it(`is only a warning when ruled out by ${reason}`, async () => {
      const { code, warnings, errors } = await run(tasks, options);
      expect({ code, errors, warnings: warnings.length }).to.eql({ code: 0, errors: [], warnings: 1 });
    });
  }

  const mayRun: Record<string, [string, object?]> = {
    'a result': [`{debug: {}, register: r}, {${PIP}, when: r.rc | default(0) != 0}`],
    'a fact that a task sets': [`{set_fact: {wanted: true}}, {${PIP}, when: wanted}`],
    'an item': [`{${PIP}, when: item is defined, loop: [1]}`],
    '-e': ['{include_role: {name: setup}}', { extraVars: ['install=yes'] }],
    "an include's variables": ['{include_role: {name: setup}}, {include_role: {name: setup}, vars: {install: true}}'],
    'a task to start at that comes before it': [`{${PIP}}`, { startAtTask: 'first' }],
    'a failure': [`{block: [debug: {}], rescue: [{${PIP}}]}`],
  };
  for (const [reason, [tasks, options]] of Object.entries(mayRun)) {
    it(`stops the run before its first task when it hangs on ${reason}`, async () => {
      const { code, errors, tasks: ran } = await run(tasks, options);
      expect({ code, errors, ran }).to.eql({ code: 4, errors: [MISSING], ran: [] });
    });
  }

  it('runs no command to find out', async () => {
    const { code, cwd } = await run(`{${PIP}, when: "lookup('pipe', 'touch ran', errors='ignore') == 'x'"}`);
    expect([code, existsSync(join(cwd, 'ran'))]).to.eql([4, false]);
  });

  it('is passed over in a play with no hosts, and in a file with a templated name', async () => {
    const text = `- {hosts: nodes, tasks: [${PIP}]}\n- {hosts: localhost, tasks: [include_tasks: "{{ 'guarded' }}.yml"]}\n`;
    const { code, stats } = await play(text, { files });
    expect([code, stats.skipped]).to.eql([0, 1]);
  });

  it('is refused where it stands if the run gets there after all', async () => {
    const { code, errors, tasks } = await run(
      `include_vars: on.yml, {${PIP}, when: wanted, ignore_errors: true}, debug: {}`,
    );
    expect([code, errors, tasks.at(-1)?.module]).to.eql([4, [MISSING], 'pip']);
  });
});
