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
  'templates/note.j2': '{{ 1 | shout }}',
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

  const mayPass: Record<string, [string, object?]> = {
    'a result': [`{debug: {}, register: r}, {${PIP}, when: r.rc | default(0) != 0}`],
    'a failure': [`{block: [debug: {}], rescue: [{${PIP}}]}`],
    'a file of variables': [`include_vars: on.yml, {${PIP}, when: not wanted}`],
    'an empty loop': [`{${PIP}, loop: "{{ [] }}"}`],
    'an earlier end': [`{debug: {}, register: r}, {meta: end_play, when: r is success}, {${PIP}}`],
    'a branch of its template': ['{debug: {msg: "{{ 1 if true else 1 | ansible.utils.ipaddr }}"}}'],
    'a variable that it never reads': ['{debug: {}, vars: {unread: "{{ 1 | ansible.utils.ipaddr }}"}}'],
    ignore_errors: [`{${PIP}, ignore_errors: true}`],
    'a rescue': [`{block: [{${PIP}}], rescue: [debug: {}]}`],
    'ignore_errors, for a stray word': ['{debug: msg=two words, ignore_errors: true}'],
  };
  for (const [reason, [tasks, options]] of Object.entries(mayPass)) {
    it(`is a warning, and the run succeeds, when it hangs on ${reason}`, async () => {
      const { code, warnings } = await run(tasks, options);
      expect({ code, warnings: warnings.length }).to.eql({ code: 0, warnings: 1 });
    });
  }

  const reachedLater: Record<string, [string, object?]> = {
    'a fact that a task sets': [`{set_fact: {wanted: true}}, {${PIP}, when: wanted}`],
    'a notification': ['{include_role: {name: setup}}', { extraVars: ['install=yes'] }],
  };
  for (const [reason, [tasks, options]] of Object.entries(reachedLater)) {
    it(`fails its own task when the run gets there by ${reason}`, async () => {
      const { code, errors, tasks: ran } = await run(tasks, options);
      expect({ code, errors, last: ran.at(-1)?.module }).to.eql({ code: 2, errors: [MISSING], last: 'pip' });
    });
  }

  const certain: Record<string, [string, object?]> = {
    'no condition': [`{${PIP}}, {${PIP}}`],
    'a condition that -e makes true': [`{${PIP}, when: wanted | bool}`, { extraVars: ['wanted=yes'] }],
    'a loop with items': [`{${PIP}, loop: [1]}`],
    'a fixed include': ['{include_tasks: pip.yml}'],
    'a task to start at that comes before it': [`{${PIP}}`, { startAtTask: 'first' }],
    'a place in always': [`{block: [debug: {}], rescue: [debug: {}], always: [{${PIP}}]}`],
    'ignore_errors that is off': [`{${PIP}, ignore_errors: "{{ wanted }}"}`],
  };
  for (const [reason, [tasks, options]] of Object.entries(certain)) {
    it(`stops the run before its first task, and is said once, with ${reason}`, async () => {
      const { code, errors, tasks: ran } = await run(tasks, options);
      expect({ code, errors, ran }).to.eql({ code: 4, errors: [MISSING], ran: [] });
    });
  }

  it('stops the run for a filter in a condition, or in a template that a lookup names', async () => {
    for (const task of ['{debug: {}, when: 1 | shout}', `{debug: {msg: "{{ lookup('template', 'note.j2') }}"}}`]) {
      const { code, errors, tasks } = await run(task);
      expect({ code, tasks }).to.eql({ code: 4, tasks: [] });
      expect(errors[0]).to.contain("'shout'");
    }
  });

  it('runs no command to find out', async () => {
    const { cwd } = await run(`{${PIP}, when: "lookup('pipe', 'touch ran', errors='ignore') == 'x'"}, {${PIP}}`);
    expect(existsSync(join(cwd, 'ran'))).to.equal(false);
  });

  it('is passed over in a play with no hosts, and in a file with a templated name', async () => {
    const text = `- {hosts: nodes, tasks: [${PIP}]}\n- {hosts: localhost, tasks: [include_tasks: "{{ 'guarded' }}.yml"]}\n`;
    const { code, stats } = await play(text, { files });
    expect([code, stats.skipped]).to.eql([0, 1]);
  });
});
