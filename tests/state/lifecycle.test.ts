import type { ChildProcess } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { systemClock } from '../../module_utils/clock.ts';
import { SharedResources } from '../../module_utils/shared.ts';
import { openBackend } from '../../state/backends/open.ts';
import { eventually, uniqueName } from '../support/cluster.ts';
import { startRunbook } from '../support/command.ts';
import { depotChart } from '../support/helm.ts';
import { startMinio } from './minio.ts';
import { command, stateBench } from './support.ts';

describe('state', () => {
  let b: Awaited<ReturnType<typeof stateBench>>;
  let minio: { server: ChildProcess; env: Record<string, string> };

  before(async () => {
    minio = await startMinio();
  });
  after(() => minio?.server.kill('SIGKILL'));
  beforeEach(async () => {
    b = await stateBench();
  });

  for (const backend of ['local', 'k8s', 's3'] as const) {
    const open = () => {
      const locations = {
        local: b.state,
        k8s: `k8s://${uniqueName('states')}/site`,
        s3: `s3://states/${b.namespace}/site.json`,
      };
      const options = { cwd: b.cwd, env: { ...b.cluster.env, ...minio.env, RUNBOOK_STATE: locations[backend] } };
      return { options, run: (...args: string[]) => command(args, options) };
    };

    it(`plans, plays, shows and deletes a site with its state in ${backend}`, async () => {
      const { run } = open();
      const { namespace } = b;
      await b.cluster.send('POST', b.maps, b.object('theirs'));
      b.write([
        b.task('ours'),
        { k8s: { state: 'patched', definition: b.object('theirs', { labels: { a: 'b' } }) } },
        { helm: { name: 'depot', namespace, chart_ref: depotChart(), wait: true } },
      ]);
      const plan = () => run('plan', 'play.yaml', '--detailed-exitcode');
      expect(await plan()).to.deep.include({ code: 2, changes: { add: 2, change: 1, remove: 0, operation: 'plan' } });
      expect((await run('status')).text).to.include('There is no state');
      expect(await b.live()).to.eql(['theirs']);

      const first = await run('play', 'play.yaml');
      expect(first.code, first.text).to.equal(0);
      expect((await run('play', 'play.yaml', '--prune', '--yes')).changes).to.include({ add: 0, change: 0, remove: 0 });
      expect((await plan()).code).to.equal(0);

      await b.cluster.send('DELETE', `/apis/apps/v1/namespaces/${namespace}/deployments/depot-core`);
      await b.cluster.send('DELETE', `${b.maps}/ours`);
      const drift = (await plan()).events.filter(({ type }) => type === 'resource_drift');
      expect(JSON.stringify(drift)).to.include('/ours').and.include('depot-core');
      await run('play', 'play.yaml');
      const { events } = await run('status');
      expect(events.filter(({ text }) => text?.startsWith('Using the cluster'))).to.have.length(1);
      const [ours, depot] = events.flatMap(({ status }) => status ?? []);
      expect([ours.state, depot.state]).to.eql(['ready', 'not_ready']);
      expect(depot.workloads.filter(({ ready }: any) => !ready).map(({ name }: any) => name)).to.eql(['depot-core']);

      expect((await run('delete')).text).to.include('must ask');
      const deleted = await run('delete', '--yes');
      const order = deleted.events
        .filter(({ type }) => type === 'apply_complete')
        .map(({ hook }) => hook.resource.resource_name);
      expect([deleted.code, order], deleted.text).to.eql([0, ['depot', 'ours']]);
      expect(deleted.text).to.include(`PersistentVolumeClaim/${namespace}/depot-registry: kept`);
      expect(await b.cluster.get(`/api/v1/namespaces/${namespace}/persistentvolumeclaims/depot-registry`)).to.not.equal(
        undefined,
      );
      // Helm never removes what a hook made.
      expect(await b.live()).to.eql(['depot-last-hook', 'theirs']);
      expect((await run('state', 'list')).text).to.include('records nothing');
      expect(await run('delete', '--yes')).to.deep.include({
        code: 0,
        changes: { add: 0, change: 0, remove: 0, operation: 'destroy' },
      });
    });

    it(`refuses a second run, naming the holder, and unlocks on an interrupt, in ${backend}`, async () => {
      const { run, options } = open();
      b.write([b.task('a'), { name: 'Slow', command: 'sleep 100' }]);
      const holder = startRunbook(['play', 'play.yaml'], options);
      await eventually(() => holder.output.stdout.includes('Slow'));
      const [second, unlock] = await Promise.all([run('play', 'play.yaml'), run('state', 'unlock')]);
      expect([unlock.code, unlock.text.includes('which is still running')]).to.eql([1, true]);
      holder.child.kill('SIGINT');
      expect([second.code, (await holder.done).code]).to.eql([1, 99]);
      expect(holder.output.stderr).to.not.include('AWS SDK');
      expect(second.text).to.include('is locked by').and.include(`pid ${holder.child.pid}`);
      expect((await run('state', 'list')).text)
        .to.include('/a: created')
        .and.not.include('locked');
    });

    it(`takes over from a killed run, and stops a run whose lock was forced, in ${backend}`, async () => {
      const { run, options } = open();
      const gate = { name: 'Slow', wait_for: { path: join(b.cwd, 'go'), sleep: 1 } };
      b.write([b.task('a'), gate, { k8s: { definition: b.object('a', { labels: { late: 'write' } }) } }]);
      const start = async () => {
        const started = startRunbook(['play', 'play.yaml'], options);
        await eventually(() => started.output.stdout.includes('Slow'));
        return started;
      };
      const killed = await start();
      killed.child.kill('SIGKILL');
      await killed.done;
      const next = await start();
      expect(next.output.stdout + next.output.stderr).to.include('Took over the lock of');
      expect((await run('state', 'unlock', '--force')).code).to.equal(0);
      writeFileSync(join(b.cwd, 'go'), '');
      const { code, stdout } = await next.done;
      expect([code, stdout.includes('was removed during this run')]).to.eql([2, true]);
      expect((await b.cluster.get(`${b.maps}/a`)).metadata.labels).to.equal(undefined);
    });

    it(`renews its lease, and waits out that of a dead run on another machine, in ${backend}`, async () => {
      const { options, run } = open();
      const shared = new SharedResources();
      const context: any = { ...options, clock: systemClock, shared: shared.get, secret() {}, warn() {} };
      const slots = await openBackend(options.env.RUNBOOK_STATE, context);
      const lease = { id: 'theirs', holder: 'ci@elsewhere', operation: 'play', pid: 1, since: 'then', seconds: 2 };
      const renew = async () => {
        const text = JSON.stringify({ ...lease, renewed: new Date().toISOString() });
        await slots.write('lock', text, (await slots.read('lock'))?.version);
      };
      b.write([{ name: 'Slow', command: 'sleep 100' }]);
      await renew();
      let refused: Awaited<ReturnType<typeof run>> | undefined;
      void run('play', 'play.yaml').then((ended) => (refused = ended));
      await eventually(async () => (await renew(), refused));
      expect(refused?.text).to.include('is locked by ci@elsewhere');

      const next = startRunbook(['play', 'play.yaml'], options);
      await eventually(() => next.output.stdout.includes('Slow'));
      const first = JSON.parse((await slots.read('lock'))!.text);
      await eventually(async () => JSON.parse((await slots.read('lock'))!.text).renewed > first.renewed);
      next.child.kill('SIGINT');
      await next.done;
      expect([first.pid, await slots.read('lock')]).to.eql([next.child.pid, undefined]);
      await shared.dispose();
    });
  }

  it('forgets no object when runs are killed at any point', async () => {
    const names = (prefix: string) => Array.from({ length: 20 }, (_, index) => `${prefix}${index}`);
    const generated = { k8s: { definition: b.object('', { generateName: 'g-' }) } };
    b.write([
      generated,
      ...names('t').map((name) => b.task(name)),
      { k8s: { definition: names('d').map((name) => b.object(name)) } },
    ]);
    for (const [creates, delay] of [
      [1, 0],
      [1, 3],
      [4, 1],
      [7, 6],
      [6, 2],
      [5, 9],
      [6, 4],
    ] as const) {
      const { child, output, done } = startRunbook(['play', 'play.yaml', '--state', b.state], {
        cwd: b.cwd,
        env: b.cluster.env,
      });
      child.stdout.on('data', () => {
        if (output.stdout.split('Creating...').length > creates) void sleep(delay).then(() => child.kill('SIGKILL'));
      });
      await done;
    }
    expect((await b.run(['play', 'play.yaml'])).code).to.equal(0);
    expect(b.recorded()).to.have.members(await b.live());
    await b.run(['delete', '--yes']);
    expect(await b.live()).to.eql([]);
  });

  it('deletes a namespace along with the APIService of a server that never answered', async () => {
    const name = uniqueName('dead');
    const spec = {
      group: `${name}.test`,
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: { namespace: name, name: 'none' },
    };
    const api = {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `v1.${name}.test` },
      spec,
    };
    await b.play([{ k8s: { definition: [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, api] } }]);
    const { text } = await b.run(['delete', '--yes']);
    expect(b.recorded(), text).to.eql([]);
  });

  it('leaves the lock of an earlier runbook on another machine to `state unlock`', async () => {
    const lock = { id: 'a', operation: 'play', holder: 'ci@elsewhere', pid: 1, since: '2020-01-01T00:00:00.000Z' };
    writeFileSync(`${b.state}.lock`, JSON.stringify(lock));
    expect((await b.play([b.task('a')])).errors.join()).to.include('is locked by ci@elsewhere');
    expect([(await b.run(['state', 'unlock'])).code, existsSync(`${b.state}.lock`)]).to.eql([0, false]);
  });

  it('creates nothing once its lock has been taken away', async () => {
    const run = await b.play([b.task('a'), { file: { path: `${b.state}.lock`, state: 'absent' } }, b.task('b')]);
    // The task says so, and then the last save.
    expect(run.errors.filter((error) => error.includes('was removed during this run'))).to.have.length(2);
    expect([await b.live(), b.recorded()]).to.eql([['a'], ['a']]);
  });

  it('stores no data or credential, in a private file that runbook.yaml can name', async () => {
    const secret = { ...b.object('login'), kind: 'Secret', stringData: { password: 'planted-value' } };
    const auth = { host: b.cluster.server, api_key: b.cluster.token, validate_certs: false };
    const options = { state: undefined, files: { 'runbook.yaml': '\ufeffstate: state.json\r\n' }, env: {} };
    await b.play([{ name: 'a', k8s: { ...auth, definition: [secret, b.object('b')] } }], options);
    expect(b.recorded()).to.eql(['login', 'b']);
    for (const text of ['planted-value', btoa('planted-value'), b.cluster.token!])
      expect(readFileSync(b.state, 'utf8')).to.not.include(text);
    expect(statSync(b.state).mode & 0o777).to.equal(0o600);
    await b.prune([{ name: 'a', k8s: { ...auth, definition: secret } }], options);
    expect(await b.live()).to.eql([]);
  });

  it('takes a corrupt or newer state for an error, and leaves it as it is', async () => {
    await b.play([b.task('a')]);
    const good = b.stored();
    for (const [text, message] of [
      ['', 'it is empty'],
      ['{}', 'no format version'],
      [JSON.stringify(good).slice(0, -9), 'not JSON'],
      [JSON.stringify({ ...good, entries: [{ name: 'a' }] }), 'entry 1'],
      [JSON.stringify({ ...good, format: 3 }), 'newer'],
    ] as const) {
      writeFileSync(b.state, text);
      const run = await b.play([b.task('b')]);
      expect([run.code, run.tasks, readFileSync(b.state, 'utf8'), existsSync(`${b.state}.lock`)]).to.eql([
        1,
        [],
        text,
        false,
      ]);
      expect(run.errors.join()).to.include(message);
    }
  });

  it('opens a state saved in format 1, and keeps all of it through a save', async () => {
    cpSync(new URL('fixtures/format-1.json', import.meta.url), b.state);
    const before = b.stored();
    const listed = (await b.run(['state', 'list'])).events.flatMap(({ status }) =>
      status ? `${status.resource.addr} ${status.state}` : [],
    );
    expect(listed).to.eql([
      'Namespace/shop created',
      'Deployment/shop/web created',
      'Secret/shop/password created',
      'release/shop/depot created',
      'ConfigMap/shop/legacy adopted',
      'Job/shop/migrate- pending',
    ]);
    await b.run(['state', 'forget', 'Namespace/shop']);
    const entries = before.entries
      .slice(1)
      .map(({ claimants, ...entry }: any) => ({ ...entry, wantedBy: claimants.map((task: string) => ({ task })) }));
    const { lineage, serial, clusters } = before;
    expect(b.stored()).to.eql({ format: 2, lineage, serial: serial + 1, clusters, projects: {}, inputs: [], entries });
  });

  it('gives plan the exit code 1 for an error, and never lets it write', async () => {
    const agrees = { assert: { that: "lookup('password', 'saved') == lookup('password', './saved')" } };
    b.write([b.task('a', { check_mode: false }), agrees, { fail: { msg: 'the end' } }]);
    const { code, text } = await b.run(['plan', 'play.yaml', '--detailed-exitcode']);
    expect([code, await b.live(), readdirSync(b.cwd)]).to.eql([1, [], ['play.yaml']]);
    expect(text).to.include('the end');
  });
});
