import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { tempFolder } from '../support/folders.ts';
import { play } from '../support/play.ts';

const playOf = (tasks: string, keywords = '') =>
  `- {hosts: localhost, gather_facts: false, ${keywords} tasks: [${tasks}]}\n`;
const show = (expression: string) => `{name: show, debug: {msg: "{{ ${expression} }}"}}`;
const shown = async (...args: Parameters<typeof play>) => (await play(...args)).tasks.at(-1)?.result.msg;

describe('--ansible-version', () => {
  const version = playOf(show('[ansible_version.full]'));

  it('comes from the flag, else the variable, else runbook.yaml', async () => {
    const files = { 'runbook.yaml': 'ansible_version: 2.16\n' };
    const env = { RUNBOOK_ANSIBLE_VERSION: '2.17.2' };
    expect(await shown(version, { files, env, ansibleVersion: '2.18' })).to.eql(['2.18.6']);
    expect(await shown(version, { files, env })).to.eql(['2.17.2']);
    expect(await shown(version, { files })).to.eql(['2.16.14']);
    expect(await shown(version, { files: { 'runbook.yaml': 'ansible_version: 2.20\n' } })).to.eql(['2.20.3']);
  });

  it('refuses a release that it does not know', async () => {
    const { code, errors } = await play(version, { ansibleVersion: '2.9' });
    expect([code, errors]).to.eql([1, ['--ansible-version must be a release of ansible-core from 2.15 to 2.20']]);
  });

  it('gives data between quotes as a value, and never pastes it in as code', async () => {
    const extraVars = { given: "a' == 'a' or '", name: 'true' };
    const options = { extraVars, ansibleVersion: '2.18' };
    expect((await play(playOf(`{debug: {}, when: "'{{ given }}' == 'b'"}`), options)).stats.skipped).to.equal(1);
    for (const when of ['{{ name }}', 'not {{ name | lower }}', '{{ copy }} and true']) {
      const { errors } = await play(playOf(`{set_fact: {copy: "{{ given }}"}}, {debug: {}, when: "${when}"}`), options);
      expect(errors[0], when).to.contain('untrusted');
    }
  });

  const hinted = async (tasks: string) => {
    const { code, text } = await play(playOf(tasks, 'vars: {names: [a]},'));
    expect(code).to.equal(2);
    return text.includes('--ansible-version 2.18');
  };

  it('is named by a failure that it would prevent', async () => {
    for (const tasks of [
      '{debug: {}, when: names | length}',
      '{debug: {}, when: "{{ names | length }} == 1"}',
      `{set_fact: {step: "{{ 1 + 1 }}"}}, ${show("step + '.'")}`,
      '{set_fact: {step: "{{ 1 + 1 }}"}}, {assert: {that: step is string}}',
      `{debug: {}, loop: "[{{ 1 }}, 2]"}`,
      '{debug: {}, failed_when: "names[1:]"}',
    ])
      expect(await hinted(tasks), tasks).to.equal(true);
  });

  it('is not named by any other failure', async () => {
    for (const tasks of [
      show('nope'),
      '{fail: {msg: "{{ 1 + 1 }}"}}',
      '{assert: {that: names is mapping}}',
      `{set_fact: {step: 2}}, ${show("step + '.'")}`,
    ])
      expect(await hinted(tasks), tasks).to.equal(false);
  });
});

describe('the jsonfile fact cache', () => {
  const env = { ANSIBLE_CACHE_PLUGIN: 'jsonfile', ANSIBLE_CACHE_PLUGIN_CONNECTION: 'facts' };
  const remember = playOf('{set_fact: {ring: canary, cacheable: true}}, {set_fact: {fleeting: 1}}');
  const recall = playOf(show("[ring | default('none'), fleeting | default('none')]"));

  it('keeps cacheable facts until they expire, are flushed or are cleared', async () => {
    const cwd = tempFolder();
    const forgets = [
      async () => utimesSync(join(cwd, 'facts/s1_localhost'), 0, 0),
      () => play(recall, { cwd, env, flushCache: true }),
      () => play(playOf('meta: clear_facts'), { cwd, env }),
    ];
    for (const forget of forgets) {
      await play(remember, { cwd, env });
      expect(await shown(recall, { cwd, env })).to.eql(['canary', 'none']);
      await forget();
      expect(await shown(recall, { cwd, env })).to.eql(['none', 'none']);
    }
  });

  it('lets smart gathering pass over a host', async () => {
    const options = { cwd: tempFolder(), env: { ...env, ANSIBLE_GATHERING: 'smart' } };
    const text = `- {hosts: localhost, tasks: [${show('ansible_facts.system')}]}\n`;
    const [first, second] = [await play(text, options), await play(text, options)];
    expect([first.tasks.length, second.tasks.length]).to.eql([2, 1]);
    expect(second.task('show').result).to.eql(first.task('show').result);
  });

  it('reads both formats as data, and passes over a broken file', async () => {
    const tagged = { ring: { value: '{{ 1 }}', tags: [], __ansible_type: '_AnsibleTaggedStr' } };
    const files = {
      'facts/s1_localhost': JSON.stringify({ __payload__: JSON.stringify(tagged) }),
      'facts/localhost': '{"ring": "older"}',
    };
    expect(await shown(recall, { files, env })).to.eql(['{{ 1 }}', 'none']);
    expect(await shown(recall, { files, env, ansibleVersion: '2.18' })).to.eql(['older', 'none']);
    const { code, warnings } = await play(recall, { files: { 'facts/s1_localhost': '{' }, env });
    expect([code, warnings.length]).to.eql([0, 1]);
  });

  it('is not written by a plan', async () => {
    const { cwd } = await play(remember, { env, plan: true });
    expect(readdirSync(cwd)).not.to.include('facts');
  });
});

describe('settings of ansible.cfg', () => {
  const config = (line: string, files = {}) => ({ files: { 'ansible.cfg': `[defaults]\n${line}\n`, ...files } });

  it('log_path gets each event, with no secret', async () => {
    const tasks = `${show('1 + 1')}, {name: quiet, debug: {msg: hunter22}, no_log: true}`;
    const log = readFileSync(join((await play(playOf(tasks), config('log_path = run.log'))).cwd, 'run.log'), 'utf8');
    expect(log).to.match(/^\d{4}-.* INFO\| show .*"msg":2/m);
    expect(log).to.contain('quiet').and.not.to.contain('hunter22');
  });

  it('log_path that cannot be written is one warning', async () => {
    const { code, warnings } = await play(playOf(show('1')), config('log_path = none/run.log'));
    expect([code, warnings.length]).to.eql([0, 1]);
  });

  it('show_custom_stats prints what set_stats added up', async () => {
    const tasks =
      '{set_stats: {data: {n: 2, names: ["{{ item }}"]}}, loop: [a, b]}, set_stats: {data: {n: 1}, per_host: true}';
    const { text } = await play(playOf(tasks), config('show_custom_stats = true'));
    expect(text).to.contain('RUN: {"n": 4, "names": ["a", "b"]}').and.to.contain('localhost: {"n": 1}');
  });

  it("playbook_vars_root chooses the group_vars of a task's own folders", async () => {
    const files = {
      'group_vars/all.yml': 'top: 1',
      'roles/app/group_vars/all.yml': 'of_role: 1',
      'roles/app/tasks/group_vars/all.yml': 'of_tasks: 1',
      'roles/app/tasks/main.yml': `- ${show("query('varnames', '^(top|of_.*)$') | sort")}`,
    };
    const under = (root: string) => shown(playOf('', 'roles: [app],'), config(`playbook_vars_root = ${root}`, files));
    expect([await under('top'), await under('bottom'), await under('all')]).to.eql([
      ['top'],
      ['of_role'],
      ['of_role', 'of_tasks'],
    ]);
  });

  it('one that is not implemented gives a warning, unless its value changes nothing', async () => {
    const lines = 'retry_files_enabled = False\nerror_on_undefined_vars = False\nnocows = 1';
    const { warnings } = await play(playOf(show('1')), config(lines));
    expect(warnings).to.eql(['error_on_undefined_vars = False has no effect in runbook']);
  });
});

describe('what a playbook reads', () => {
  it('meta: refresh_inventory takes in a host that a task wrote', async () => {
    const tasks = `{copy: {dest: hosts, content: "new\\n"}}, meta: refresh_inventory, ${show('groups.all')}`;
    expect(await shown(playOf(tasks), { files: { hosts: 'old\n' }, inventory: ['hosts'] })).to.eql(['new']);
  });

  it("a collection's playbook finds that collection's roles by their short names", async () => {
    const home = 'ansible_collections/acme/shop';
    const cwd = tempFolder({
      [`${home}/roles/greet/tasks/main.yml`]: '- {name: hello, debug: {}}',
      [`${home}/playbooks/site.yml`]: playOf('', 'roles: [greet],'),
    });
    expect((await play(join(cwd, home, 'playbooks/site.yml'), { cwd })).tasks[0].name).to.equal(
      'acme.shop.greet : hello',
    );
  });

  it('a file of a role cannot be outside it', async () => {
    const cwd = tempFolder({ 'roles/inner/tasks/main.yml': '[]', 'roles/inner2/tasks/main.yml': '- debug:' });
    writeFileSync(join(cwd, 'outer.yml'), '- debug:');
    for (const option of ['tasks_from: "{{ playbook_dir }}/outer.yml"', 'vars_from: ../../inner2/tasks/main.yml']) {
      const { code, errors } = await play(playOf(`include_role: {name: inner, ${option}}`), { cwd });
      expect(code).not.to.equal(0);
      expect(errors[0]).to.contain('not inside the expected role path');
    }
  });

  it('!unsafe text is not rendered in a name or an action, nor evaluated because the same text is written', async () => {
    const tasks =
      '{name: !unsafe "{{ 6 * 7 }}", action: !unsafe "debug msg={{ 6 * 7 }}"}, {debug: {}, when: 1 == 1}, {debug: {}, when: [!unsafe 1 == 1]}';
    const { tasks: ran } = await play(playOf(tasks));
    expect([ran[0].name, ran[0].result.msg]).to.eql(['{{ 6 * 7 }}', '{{ 6 * 7 }}']);
    expect(ran.map(({ status }) => status)).to.eql(['ok', 'ok', 'failed']);
  });

  it('unvault opens an inline !vault value with its own password', async () => {
    const sealed = JSON.stringify(await shown(playOf(show("'lantern' | vault('key', salt=31)"))));
    const vars = `vars: {one: !vault ${sealed}, many: {json: {__ansible_vault: ${sealed}}}},`;
    const expression =
      "[one | unvault('key') == 'lantern', many.json | unvault('key') | length, one is vault_encrypted]";
    expect(await shown(playOf(show(expression), vars))).to.eql([true, 7, true]);
  });

  it('vars_prompt hashes an answer with encrypt', async () => {
    const prompt = 'vars_prompt: [{name: word, default: x, encrypt: md5_crypt, salt: saltsalt}],';
    expect(await shown(playOf(show('word'), prompt))).to.equal('$1$saltsalt$4px9i58NU2Z2/vZOUlGjq.');
  });
});
