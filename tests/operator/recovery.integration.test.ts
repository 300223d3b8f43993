import { execFileSync } from 'node:child_process';
import { existsSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { startSandbox } from '../../sandbox/index.ts';
import { RUNNING_LINK } from '../../sandbox/protocol.ts';
import { connect, eventually, sandboxEnv } from '../support/cluster.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { tempFolder } from '../support/folders.ts';
import { conditionOf, HOLD, KEEP_PAGE, type ShopFixture, shopFixture, useShops } from './support.ts';

const pageBecomes = (shop: ShopFixture, name: string, text: string) =>
  eventually(async () => (await shop.cluster.get(shop.core(`configmaps/${name}`)).catch(() => {}))?.data.text === text);

describe("the operator's recovery", () => {
  const shop = useShops();
  const leasePath = (id: string) => `/apis/coordination.k8s.io/v1/namespaces/${shop.namespace}/leases/${id}`;
  const electing = (id: string, duration = 60) => [
    '--leader-elect',
    `--leader-election-id=${id}`,
    `--leader-election-namespace=${shop.namespace}`,
    `--leader-elect-lease-duration=${duration}s`,
    `--leader-elect-renew-deadline=${duration - 1}s`,
  ];

  it('lets one of two replicas act, and the other once the first has finished its work and left', async () => {
    const folder = shop.project(HOLD + KEEP_PAGE);
    const leader = shop.start(folder, electing('pair'));
    await leader.logged('Became the leader');
    const standby = shop.start(folder, electing('pair'));
    await standby.logged('Waiting for the lease');
    await shop.create('a', { hold: true });
    await eventually(() => existsSync(join(folder, 'a.began')));
    const stopped = leader.stop();
    await leader.logged('Stopping');
    expect(await (await fetch(`http://${await standby.address('health')}/readyz`)).text()).to.equal('ok');
    expect(standby.lines().filter(({ kind }) => kind)).to.eql([]);
    writeFileSync(join(folder, 'a.go'), '');
    expect((await stopped).code).to.equal(0);
    expect(leader.runs('a')).to.equal(1);
    await shop.patch('a', { spec: { text: 'later' } });
    await pageBecomes(shop, 'a', 'later');
    expect((await shop.cluster.get(leasePath('pair'))).spec.leaseTransitions).to.equal(1);
  });

  it('exits 1 when another takes its lease, and goes on after a restart', async () => {
    const folder = shop.project(KEEP_PAGE);
    const first = shop.start(folder, electing('lost'));
    await first.logged('Became the leader');
    await shop.cluster.send('PATCH', leasePath('lost'), {
      spec: { holderIdentity: 'another', leaseDurationSeconds: 1 },
    });
    expect((await first.done).code).to.equal(1);
    expect(first.lines().at(-1).msg).to.equal('Leader election lost: another process holds the lease');
    await shop.create('b');
    shop.start(folder, electing('lost', 5));
    await shop.succeeded('b');
  });

  it('exits 1 when it cannot renew its lease in time', async () => {
    const proxy = await startFaultProxy(shop.cluster);
    try {
      const operator = shop.start(shop.project(KEEP_PAGE), electing('silent', 2), { KUBECONFIG: proxy.kubeconfig });
      await operator.logged('Became the leader');
      proxy.options.fault = () => 'stall';
      expect((await operator.done).code).to.equal(1);
      expect(operator.lines().at(-1).msg).to.include('could not be renewed for 1 s');
    } finally {
      await proxy.close();
    }
  });

  it('finishes a reconcile, and a finalizer, that a kill -9 cut short', async () => {
    const folder = shop.project(HOLD + KEEP_PAGE, { finalizer: { name: 'example.test/leave', vars: { hold: true } } });
    const env = { TMPDIR: tempFolder() };
    const killed = shop.start(folder, [], env);
    await shop.create('leaving');
    await shop.succeeded('leaving');
    await shop.cluster.send('DELETE', `${shop.shops}/leaving`);
    await shop.create('coming', { hold: true, text: 'made' });
    await eventually(() => ['coming', 'leaving'].every((name) => existsSync(join(folder, `${name}.began`))));
    await killed.stop('SIGKILL');
    expect(conditionOf(await shop.read('coming'), 'Running').reason).to.equal('Running');
    for (const name of ['coming', 'leaving']) writeFileSync(join(folder, `${name}.go`), '');
    shop.start(folder, [], env);
    await shop.succeeded('coming');
    await pageBecomes(shop, 'coming', 'made');
    await eventually(async () => !(await shop.read('leaving')));
  });

  it('finds what changed while its watches had expired, and runs nothing else', async () => {
    const proxy = await startFaultProxy(shop.cluster);
    try {
      const operator = shop.start(shop.project(KEEP_PAGE), [], { KUBECONFIG: proxy.kubeconfig });
      for (const name of ['edited', 'robbed', 'untouched']) await shop.create(name);
      for (const name of ['edited', 'robbed', 'untouched']) await shop.succeeded(name);
      let expire!: () => void;
      const expired = new Promise<void>((resolve) => (expire = resolve));
      const gone = { type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } };
      // No watch works from here on, so only a new list can show the changes.
      proxy.options.fault = async ({ query }) =>
        query.has('watch') ? expired.then(() => ({ status: 200, body: `${JSON.stringify(gone)}\n` })) : undefined;
      await proxy.restart(0);
      await shop.patch('edited', { spec: { text: 'new' } });
      await shop.cluster.send('DELETE', shop.core('configmaps/robbed'));
      await shop.create('added');
      expire();
      await Promise.all([
        pageBecomes(shop, 'edited', 'new'),
        pageBecomes(shop, 'robbed', 'none'),
        shop.succeeded('added'),
      ]);
      expect(operator.runs('untouched')).to.equal(1);
      await operator.stop();
    } finally {
      await proxy.close();
    }
  });

  it('goes on after the API server has restarted', async () => {
    const sandbox = await startSandbox({ env: await sandboxEnv() }, undefined, true);
    let own: ShopFixture | undefined;
    try {
      own = await shopFixture(await connect(sandbox.kubeconfig));
      const { cluster, shops } = own;
      own.start(own.project(KEEP_PAGE));
      for (const name of ['edited', 'robbed']) await own.create(name).then(() => own!.succeeded(name));
      // The sandbox starts a program again when it ends.
      const daemon = readlinkSync(join(dirname(sandbox.kubeconfig), RUNNING_LINK));
      const pattern = new RegExp(`^ *(\\d+) +${daemon} .*kube-apiserver`, 'm');
      const serverId = () => pattern.exec(execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args=']).toString())?.[1];
      const first = await eventually(serverId);
      process.kill(Number(first), 'SIGKILL');
      await eventually(() => ![first, undefined].includes(serverId()));
      await eventually(() => cluster.get(shops).catch(() => {}), 120);
      await own.patch('edited', { spec: { text: 'new' } });
      await cluster.send('DELETE', own.core('configmaps/robbed'));
      await Promise.all([pageBecomes(own, 'edited', 'new'), pageBecomes(own, 'robbed', 'none')]);
    } finally {
      await own?.reset().catch(() => {});
      await sandbox.stop();
    }
  });
});
