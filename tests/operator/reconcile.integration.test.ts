import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { eventually } from '../support/cluster.ts';
import { conditionOf, HOLD, KEEP_PAGE, textOf, useShops } from './support.ts';

describe('a reconcile', () => {
  const shop = useShops();
  const page = async (name: string) => (await shop.cluster.get(shop.core(`configmaps/${name}`)))?.data.text;

  it('gets the variables of ansible-operator, under the rules of ansible-core 2.18', async () => {
    const whole = `_${shop.group.replace(/[.-]/g, '_')}_shop`;
    const tasks = `
- set_fact: {server_url: loses, number: "{{ 1 }}"}
- copy:
    dest: "{{ folder }}/seen.json"
    content: >-
      {{ [server_url, items_list, ansible_operator_meta, ${whole}_spec.serverURL, ${whole}.status.conditions[0].reason,
          keptName, beaten, rendered, number, role_name, groups.all] | to_json }}
  when: server_url`;
    const folder = shop.project(tasks, { vars: { keptName: '{{ 2 + 2 }}!', beaten: 'by the watch' } });
    shop.start(folder);
    await shop.create('a', { serverURL: 'u', itemsList: [{ innerKey: 1 }], beaten: 'spec', rendered: '{{ me }}!' });
    const done = await shop.succeeded('a');
    const meta = { name: 'a', namespace: shop.namespace };
    expect(JSON.parse(textOf(folder, 'seen.json'))).to.eql([
      'u',
      [{ inner_key: 1 }],
      meta,
      'u',
      'Running',
      '4!',
      'by the watch',
      'a!',
      '1',
      'shop',
      ['localhost'],
    ]);
    const { completion, ...counts } = conditionOf(done, 'Running').ansibleResult;
    expect(counts).to.eql({ ok: 2, changed: 1, skipped: 0, failures: 0 });
    expect(completion).to.match(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6}\+00:00$/);
  });

  it('evaluates nothing of the object under markUnsafe, and takes no connection variable from it', async () => {
    const whole = `_${shop.group.replace(/[.-]/g, '_')}_shop`;
    const tasks = `
- set_fact: {text: "{{ given }} {{ ${whole}.spec.given }} {{ ${whole}_spec.given }} {{ ansible_shell_executable }}"}
${KEEP_PAGE}`;
    const operator = shop.start(shop.project(tasks, { markUnsafe: true }));
    await shop.create('unsafe', { given: '{{ 6 * 7 }}', ansibleShellExecutable: '/bin/false' });
    await shop.succeeded('unsafe');
    expect(await page('unsafe')).to.equal('{{ 6 * 7 }} {{ 6 * 7 }} {{ 6 * 7 }} /bin/sh');
    expect((await operator.logged('Under markUnsafe')).withheld).to.eql(['ansible_shell_executable']);
  });

  it('reports the failures that were not rescued or ignored, with no secret, and recovers', async () => {
    const password = 'c0rrect-h0rse-battery';
    await shop.cluster.send('POST', shop.core('secrets'), { metadata: { name: 'login' }, stringData: { password } });
    const tasks = `
- {fail: {msg: ignored}, ignore_errors: true}
- {block: [fail: {msg: rescued}], rescue: [debug: {msg: saved}]}
- {k8s_info: {kind: Secret, name: login, namespace: "{{ here }}"}, register: login, no_log: true}
- block:
    - fail: {msg: "refused {{ login.resources[0].data.password | b64decode }}"}
  always:
    - {fail: {msg: hidden}, no_log: true}
  when: broken`;
    const operator = shop.start(shop.project(tasks));
    await shop.create('b', { broken: true });
    expect(await shop.failure('b')).to.include({
      reason: 'Failed',
      message: 'refused ********\nunknown playbook failure',
    });
    await eventually(() => operator.runs('b') >= 3);
    await shop.patch('b', { spec: { broken: false } });
    expect(conditionOf(await shop.succeeded('b'), 'Failure')).to.include({ status: 'False', message: '' });
    expect(operator.output.stdout).not.to.include(password);
    expect(operator.lines().find(({ level }) => level === 'error').at).to.match(/tasks\/main\.yaml:6:/);
  });

  it('shows a bad period annotation, and a file that loads only for some objects, as failures', async () => {
    shop.start(shop.project('- import_tasks: "{{ flavour }}.yaml"', {}, { 'roles/shop/tasks/plain.yaml': KEEP_PAGE }));
    await shop.create('period', {}, { annotations: { 'ansible.sdk.operatorframework.io/reconcile-period': 'soon' } });
    await shop.create('missing', { flavour: 'odd' });
    await shop.create('plain', { flavour: 'plain' });
    const failure = await shop.failure('period');
    expect(failure.message).to.match(/^Unable to parse reconcile period annotation: /);
    expect(failure).not.to.have.property('ansibleResult');
    expect((await shop.failure('missing')).message).to.include('odd.yaml');
    await shop.succeeded('plain');
  });

  it('comes again after the period or requeue_after, and for no label or status', async () => {
    const tasks = `
- {operator_sdk.util.requeue_after: {time: 1s}, when: me == 'asked'}
- osdk_metric: {name: shop_runs_total, description: Runs, counter: {increment: true}}
  when: me == 'quiet'
- osdk_metric: {name: shop_size, description: Size, gauge: {set: 5, subtract: 1.5}}`;
    const operator = shop.start(shop.project(tasks));
    await shop.create('quiet');
    await shop.succeeded('quiet');
    const { metadata } = await shop.patch('quiet', { metadata: { labels: { a: 'b' }, annotations: { c: 'd' } } });
    await shop.create('asked');
    await shop.create('timed', {}, { annotations: { 'ansible.sdk.operatorframework.io/reconcile-period': '300ms' } });
    await shop.succeeded('asked');
    await eventually(() => operator.runs('asked') >= 2 && operator.runs('timed') >= 3);
    expect((await shop.read('quiet')).metadata.resourceVersion).to.equal(metadata.resourceVersion);
    const metrics = await operator.metrics();
    expect(metrics).to.include('\nshop_runs_total 1\n').and.include('\nshop_size 3.5\n');
    expect(metrics).to.include(
      `ansible_operator_reconcile_result{GVK="${shop.group}/v1, Kind=Shop",result="succeeded"}`,
    );
    expect(metrics).to.include('workqueue_depth{controller="shop-v1-controller",name="shop-v1-controller"}');
  });

  it('keeps to the selector, and follows annotations when asked, without touching the status', async () => {
    const watch = { selector: { matchLabels: { shard: 'a' } }, watchAnnotationsChanges: true, manageStatus: false };
    const operator = shop.start(shop.project(KEEP_PAGE, watch));
    const { metadata } = await shop.create('theirs', {}, { labels: { shard: 'b' } });
    const ownerReferences = [{ apiVersion: `${shop.group}/v1`, kind: 'Shop', name: 'theirs', uid: metadata.uid }];
    await shop.cluster.send('POST', shop.core('configmaps'), { metadata: { name: 'theirs', ownerReferences } });
    await shop.create('ours', {}, { labels: { shard: 'a' } });
    await eventually(() => operator.runs('ours') === 1);
    await shop.cluster.send('DELETE', shop.core('configmaps/theirs'));
    await shop.patch('ours', { metadata: { annotations: { poke: '1' } } });
    await eventually(() => operator.runs('ours') === 2);
    expect(operator.runs('theirs')).to.equal(0);
    expect(await shop.read('ours')).not.to.have.property('status');
  });

  it('keeps the finalizer until its run has succeeded and asks for no other', async () => {
    const leave = `
- hosts: all
  tasks:
    - {fail: {msg: "{{ word }}"}, when: stage == 'failing'}
    - {requeue_after: {time: 1h}, when: stage == 'waiting'}`;
    const finalizer = { name: 'example.test/leave', playbook: 'leave.yaml', vars: { word: 'not yet' } };
    shop.start(shop.project(KEEP_PAGE, { finalizer }, { 'leave.yaml': leave }));
    await shop.create('c', { stage: 'failing' });
    expect((await shop.succeeded('c')).metadata.finalizers).to.eql([finalizer.name]);
    await shop.cluster.send('DELETE', `${shop.shops}/c`);
    expect((await shop.failure('c')).message).to.equal('not yet');
    await shop.patch('c', { spec: { stage: 'waiting' } });
    await shop.succeeded('c');
    await shop.patch('c', { spec: { stage: 'done' } });
    await eventually(async () => !(await shop.read('c')));
  });

  it('holds up neither the others nor the probes, and shares no variable with them', async () => {
    const tasks = `
- {set_fact: {text: leaked}, when: hold is defined}
- assert: {that: not seen and not of_watch}
- debug: {msg: "{{ seen.append(me) }}{{ of_watch.append(me) }}"}
${HOLD}
- debug: {msg: "{% for a in range(2000) %}{% for b in range(2000) %}{% endfor %}{% endfor %}"}
  loop: "{{ range(1000) }}"
  when: me == 'busy'
${KEEP_PAGE}`;
    const folder = shop.project(tasks, { vars: { of_watch: [] } }, { 'roles/shop/defaults/main.yaml': 'seen: []' });
    const operator = shop.start(folder, ['--graceful-shutdown-timeout=0s']);
    await shop.create('slow', { hold: true });
    await eventually(() => existsSync(join(folder, 'slow.began')));
    await shop.patch('slow', { spec: { text: 'second' } });
    await shop.create('busy');
    await shop.create('quick');
    await shop.succeeded('quick');
    expect(await page('quick')).to.equal('none');
    expect(await (await fetch(`http://${await operator.address('health')}/healthz`)).text()).to.equal('ok');
    expect(
      new Set(
        operator
          .lines()
          .filter(({ name }) => name === 'slow')
          .map(({ job }) => job),
      ).size,
    ).to.equal(1);
    writeFileSync(join(folder, 'slow.go'), '');
    await eventually(async () => (await page('slow')) === 'second');
    expect((await operator.stop()).code).to.equal(0);
  });

  it('does not start with a role that does not load, or a flag that is wrong', async () => {
    const lastWords = async (tasks: string, ...flags: string[]) => {
      const operator = shop.start(shop.project(tasks), flags);
      expect((await operator.done).code).to.equal(1);
      return operator.lines().at(-1);
    };
    const [module, args] = await Promise.all([
      lastWords('- debug:\n- k8ss: {}'),
      lastWords('[]', '--ansible-args=--tag x'),
    ]);
    expect(module.msg).to.match(/roles\/shop does not load: .*k8ss/);
    expect(module.at).to.match(/tasks\/main\.yaml:2:/);
    const misspelt = shop.start(shop.project('[]', { kind: 'shop' }));
    expect((await misspelt.done).code).to.equal(1);
    expect(misspelt.lines().at(-1).hint).to.equal(`Did you mean Shop in ${shop.group}/v1?`);
    expect(args.msg).to.match(/^--ansible-args: unknown option '--tag'/);
  });
});
