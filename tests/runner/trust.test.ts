import { expect } from 'chai';
import { play, playTasks, succeeded } from '../support/play.ts';

const CONDITION = '6 * 7 == 42';
const guarded = { debug: { msg: 'ran' }, when: '{{ given }}' };

describe('text that serves as a condition', () => {
  it('is not trusted because another project, or the -e of another run, had it', async () => {
    succeeded(await playTasks([{ debug: { msg: CONDITION } }]));
    succeeded(await playTasks([guarded], { extraVars: [`given="${CONDITION}"`] }));
    const run = await playTasks([guarded], { extraVars: { given: CONDITION } });
    expect(run.errors.join()).to.include('untrusted');
  });

  it('is trusted from each kind of file that the run loads', async () => {
    const files = {
      hosts: 'localhost ansible_connection=local a="1 == 1"\n',
      'group_vars/all.yml': 'b: 2 == 2\n',
      'vars.yml': 'c: 3 == 3\n',
      'later.yml': 'd: 4 == 4\n',
      'fixed.yml': '- set_fact: e="5 == 5"\n',
      'chosen.yml': '- set_fact: {f: 6 == 6}\n',
      'roles/r/defaults/main.yml': 'g: 7 == 7\n',
    };
    const playbook = `
- hosts: localhost
  gather_facts: false
  vars_files: ["{{ 'vars' if inventory_hostname else 0 }}.yml"]
  roles: [r]
  tasks:
    - include_vars: later.yml
    - include_tasks: fixed.yml
    - include_tasks: "{{ 'chosen' }}.yml"
    - { name: each, debug: { var: "{{ item }}" }, when: "{{ item }}", loop: "{{ [a, b, c, d, e, f, g] }}" }
`;
    const run = succeeded(await play(playbook, { files, inventory: ['hosts'] }));
    expect(run.task('each').items.map(({ status }) => status)).to.deep.equal(Array(7).fill('ok'));
  });
});

describe("a user's lookup that reads a variable", () => {
  it('gives its own answer, whatever lookup the variable holds', async () => {
    const files = {
      'lookups/read_var.js': `import { defineLookup } from 'runbook';
        export default defineLookup((terms, _, context) => terms.map((name) => context.variable(name)));`,
    };
    const vars = { a: "{{ lookup('items', ['first']) }}", b: "{{ lookup('pipe', 'echo x >> log; cat log') }}" };
    const msg = "{{ [lookup('read_var', 'a'), lookup('items', ['second']), lookup('read_var', 'b')] }}";
    const run = succeeded(await playTasks([{ debug: { msg }, vars }], { files }));
    expect(run.tasks[0].result.msg).to.deep.equal(['first', 'second', 'x']);
  });
});
