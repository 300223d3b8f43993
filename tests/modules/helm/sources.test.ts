import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { login, startRegistry, startRepository } from '../../support/chart-servers.ts';
import { tempFolder } from '../../support/folders.ts';
import { describeOnBothHelms, edit, type HelmBench, helmBench, noteChart } from '../../support/helm.ts';
import { playTasks, succeeded } from '../../support/play.ts';

type Repository = Awaited<ReturnType<typeof startRepository>>;

describeOnBothHelms('charts from elsewhere', (version, { before, after, it }) => {
  let bench: HelmBench;
  let open: Repository;
  let locked: Repository;
  before(async () => {
    bench = await helmBench(version);
    [open, locked] = await Promise.all([startRepository(bench), startRepository(bench, { withPassword: true })]);
    await Promise.all([open.publish(noteChart()), locked.publish(noteChart())]);
  });
  after(() => {
    open.close();
    locked.close();
  });
  const statusOf = async (module: string, args: object, options?: object) =>
    (await bench.task(module, args, options)).status;
  const isFree = async (args: object) => expect(await bench.helm(args)).to.deep.include({ status: 'ok', calls: [] });

  it('previews a chart from a repository that check mode did not add', async () => {
    const tasks = [
      { helm_repository: { name: 'soon', url: locked.url, ...login } },
      { helm: { name: 'soon', namespace: bench.namespace, chart_ref: 'soon/note' } },
    ];
    const run = await playTasks(tasks, { env: bench.env, check: true });
    succeeded(run);
    expect(run.stats.changed).to.equal(2);
    expect(existsSync(join(bench.env.HELM_CONFIG_HOME!, 'repositories.yaml'))).to.equal(false);
  });

  it('adds, updates and removes a repository, with its password on stdin', async () => {
    const args = { name: 'locked', url: locked.url, ...login };
    const added = await bench.task('helm_repository', args);
    expect([added.status, added.calls.join().includes('sesame')]).to.deep.equal(['changed', false]);
    expect(await bench.task('helm_repository', { ...args, url: `${locked.url}/` })).to.deep.include({
      status: 'ok',
      calls: [],
    });
    expect((await bench.attempt('helm_repository', { ...args, password: 'revoked-1' })).result.stderr).to.include(
      '401',
    );
    expect((await bench.attempt('helm_repository', { ...args, url: open.url })).result.msg).to.include(
      'already have a repository',
    );
    expect((await bench.helm({ name: 'locked', chart_ref: 'locked/note' })).status).to.equal('changed');
    for (const status of ['changed', 'ok'])
      expect(await statusOf('helm_repository', { name: 'locked', state: 'absent' })).to.equal(status);
  });

  it('costs nothing for a pinned chart, and follows the newest otherwise', async () => {
    const name = 'remote';
    await bench.task('helm_repository', { name: 'open', url: open.url });
    const byUrl = { name, chart_ref: 'note', chart_repo_url: open.url, chart_version: '0.1.0' };
    // Helm 3 itself would prefer the folder.
    const { result } = await bench.helm(byUrl, { files: { 'note/Chart.yaml': 'not a chart' } });
    expect(result.command).to.include(`upgrade -i remote note`).and.include(`--repo=${open.url}`);
    await open.publish(noteChart({}, '0.2.0'));
    await isFree(byUrl);
    await isFree({ name, chart_ref: 'open/note', chart_version: '0.1.0', update_repo_cache: true });
    const archive = { name, chart_ref: `${open.url}/note-0.1.0.tgz` };
    expect((await bench.helm(archive)).status).to.equal('ok');
    await isFree(archive);
    await isFree({ name, chart_ref: join(open.folder, 'note-0.1.0.tgz') });
    const newest = { name, chart_ref: 'open/note', update_repo_cache: true };
    expect((await bench.helm(newest)).result.status.chart).to.equal('note-0.2.0');
    expect((await bench.helm(newest)).status).to.equal('ok');
  });

  it('refreshes the indexes for a later task, when an unchanged one asked for that', async () => {
    await open.publish(noteChart({}, '0.3.0'));
    const release = { namespace: bench.namespace, chart_ref: 'open/note' };
    const tasks = [
      { helm: { ...release, name: 'remote', chart_version: '0.2.0', update_repo_cache: true } },
      { helm_template: { chart_ref: 'open/note', chart_version: '0.3.0' }, changed_when: false },
    ];
    const run = await playTasks(tasks, { env: bench.env });
    succeeded(run);
    expect(run.stats.changed).to.equal(0);
  });

  it('takes over a pinned chart that helm installed', async () => {
    await bench.cli('install', 'theirs', 'note', '--repo', open.url, '--version', '0.1.0');
    await isFree({ name: 'theirs', chart_ref: 'note', chart_repo_url: open.url, chart_version: '0.1.0' });
  });

  it('keeps the password of a URL out of arguments and output', async () => {
    const chart_repo_url = locked.url.replace('//', `//${login.username}:${encodeURIComponent(login.password)}@`);
    const { status, calls, run } = await bench.helm(
      { name: 'inurl', chart_ref: 'note', chart_repo_url },
      { verbosity: 3 },
    );
    expect(status).to.equal('changed');
    expect(calls.join() + run.text).not.to.include('sesame');
  });

  it('fetches dependencies, and sees an edit to one', async () => {
    const inner = noteChart();
    const dependencies = [{ name: 'note', version: '0.1.0', repository: `file://${inner}` }];
    const chart = tempFolder({
      'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'outer', version: '1.0.0', dependencies }),
    });
    const args = { name: 'outer', chart_ref: chart, dependency_update: true };
    expect((await bench.helm(args, { check: true })).status).to.equal('changed');
    expect(readdirSync(chart)).to.deep.equal(['Chart.yaml']);
    for (const status of ['changed', 'ok']) expect((await bench.helm(args)).status).to.equal(status);
    edit(join(inner, 'values.yaml'), 'grey', 'gold');
    await bench.helm(args);
    expect((await bench.get('configmaps', 'outer')).data.colour).to.equal('gold');
  });

  it('pulls a chart once, packed or unpacked, with a password that is in no argument', async () => {
    const destination = join(tempFolder(), 'new folder');
    const args = { chart_ref: 'note', chart_version: '0.1.0', repo_url: locked.url, destination, ...login };
    const first = await bench.task('helm_pull', args);
    expect([first.status, first.calls.join().includes('sesame')]).to.deep.equal(['changed', false]);
    expect(first.result.command).to.include('--version 0.1.0').and.include('--password ********');
    expect(await bench.task('helm_pull', args)).to.deep.include({ status: 'ok', calls: [] });
    const unpack = { chart_ref: `${locked.url}/note-0.1.0.tgz`, destination, untar_chart: true, ...login };
    for (const status of ['changed', 'ok']) expect(await statusOf('helm_pull', unpack)).to.equal(status);
    expect(readdirSync(destination)).to.deep.equal(['note', 'note-0.1.0.tgz']);
    writeFileSync(join(destination, 'note/values.yaml'), 'mine: true');
    expect((await bench.attempt('helm_pull', unpack)).result.msg).to.include('already exists');
    expect(await statusOf('helm_pull', { ...unpack, force: true })).to.equal('changed');
    expect(readFileSync(join(destination, 'note/values.yaml'), 'utf8')).to.include('grey');
  });

  it('logs in to a registry, installs from it, and logs out', async () => {
    const registry = await startRegistry();
    try {
      const { host } = registry;
      const auth = { host: `oci://${host}/charts`, insecure: true, ...login };
      expect((await bench.attempt('helm_registry_auth', { ...auth, password: 'wrong-one' })).result.stderr).to.include(
        '401',
      );
      for (const status of ['changed', 'ok']) expect(await statusOf('helm_registry_auth', auth)).to.equal(status);
      await bench.cli('push', join(open.folder, 'note-0.1.0.tgz'), `oci://${host}/charts`, '--plain-http');
      const chart_ref = `oci://${host}/charts/note`;
      const args = { name: 'oci', chart_ref, chart_version: '0.1.0', plain_http: true };
      const { status, calls } = await bench.helm(args);
      expect(status).to.equal('changed');
      expect(calls.find((call) => call.startsWith('pull'))).to.include('--plain-http');
      await isFree(args);
      for (const status of ['changed', 'ok'])
        expect(await statusOf('helm_registry_auth', { host, state: 'absent' })).to.equal(status);
      const pull = { chart_ref, destination: tempFolder() };
      expect((await bench.attempt('helm_pull', pull)).status).to.equal('failed');
      expect(await statusOf('helm_pull', { ...pull, ...login })).to.equal('changed');
    } finally {
      registry.close();
    }
  });

  it('installs, lists and removes a plugin', async () => {
    const plugin_path = tempFolder({
      'plugin.yaml': 'name: hello\nversion: 0.1.0\ndescription: Says hello\ncommand: echo hi\n',
    });
    const list = async () => (await bench.task('helm_plugin_info', {})).result.plugin_list;
    for (const status of ['changed', 'ok']) {
      expect(await statusOf('helm_plugin', { plugin_path }, { check: true })).to.equal(status);
      expect(await statusOf('helm_plugin', { plugin_path })).to.equal(status);
    }
    expect(await list()).to.deep.equal([{ name: 'hello', version: '0.1.0', description: 'Says hello' }]);
    for (const status of ['changed', 'ok'])
      expect(await statusOf('helm_plugin', { plugin_name: 'hello', state: 'absent' })).to.equal(status);
    expect(await list()).to.deep.equal([]);
  });
});
