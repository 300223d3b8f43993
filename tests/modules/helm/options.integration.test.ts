import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../../module_utils/package-root.ts';
import { tempFolder } from '../../support/folders.ts';
import { describeOnBothHelms, type HelmBench, helmBench, noteChart, script } from '../../support/helm.ts';
import { job, NOWHERE } from '../../support/manifests.ts';
import { play, succeeded } from '../../support/play.ts';

describeOnBothHelms("helm's options", (version, { before, it }) => {
  const chart_ref = noteChart();
  let bench: HelmBench;
  before(async () => {
    bench = await helmBench(version);
  });
  const playCase = (name) => play(join(packageRoot, 'tests/cases', name, 'play.yaml'), { env: bench.env });

  for (const name of ['helm-drift-repeated-env', 'helm3-values-second-document', 'newer-plugin-verify']) {
    it(`pass the reported case ${name}`, async () => void succeeded(await playCase(name)));
  }

  it('apply on the server with Helm 4, and say so with Helm 3', async () => {
    const run = await playCase('newer-helm-options');
    if (version === 'helm3') return expect(run.text).to.include('server_side requires helm >= 4.0.0');
    succeeded(run);
    const args = { name: 'shared', chart_ref, server_side: true };
    await bench.helm(args);
    await bench.cluster.send('PATCH', bench.path('configmaps', 'shared'), { data: { colour: 'theirs' } });
    const red = { ...args, values: { note: { colour: 'red' } } };
    expect((await bench.tryHelm(red)).result.msg).to.include('conflict');
    expect((await bench.helm({ ...red, force_conflicts: true }, { check: true, diff: true })).status).to.equal(
      'changed',
    );
    await bench.helm({ ...red, force_conflicts: true });
    return expect((await bench.get('configmaps', 'shared')).data.colour).to.equal('red');
  });

  it('wait for Jobs, and clean up after a failed upgrade', async () => {
    await bench.helm({ name: 'jobs', chart_ref });
    const withJob = noteChart({ 'templates/job.yaml': JSON.stringify(job('endless', {}, NOWHERE)) });
    const failed = await bench.tryHelm({
      name: 'jobs',
      chart_ref: withJob,
      wait: true,
      wait_for_jobs: true,
      cleanup_on_fail: true,
      timeout: '1s',
    });
    expect(failed.result.status.status).to.equal('failed');
    expect(await bench.cluster.get(`/apis/batch/v1/namespaces/${bench.namespace}/jobs/endless`)).to.equal(undefined);
  });

  it('are refused when they clash, and warned of when they have no effect', async () => {
    const args = { name: 'idle', chart_ref };
    expect((await bench.tryHelm({ ...args, force: true, server_side: 'auto' })).result.msg).to.include(
      'mutually exclusive',
    );
    expect((await bench.tryHelm({ ...args, force_conflicts: true, server_side: false })).result.msg).to.include(
      'cannot be used',
    );
    const { run } = await bench.helm({ ...args, reuse_values: true, wait_for_jobs: true }, { check: true });
    expect(run.warnings.join()).to.include('reset_values').and.to.include('wait_for_jobs');
  });

  it("check a plugin's signature only when asked", async () => {
    const plugin_path = join(packageRoot, 'tests/cases/newer-plugin-verify/plugin');
    const { result, run } = await bench.attempt('helm_plugin', { plugin_path, keyring: '/keys.gpg' }, { check: true });
    if (version === 'helm4') expect(result.command).to.include('--verify=true --keyring=/keys.gpg');
    else expect(run.warnings.join()).to.include('is not checked');
  });
});

describe('an older Helm 3', () => {
  it('is sent no flag or command that it lacks', async () => {
    const bench = await helmBench('helm3');
    // The real one, which says that it is older, and fails on what that version does not know.
    const binary_path = script(`case "$*" in
  version*) echo 'version.BuildInfo{Version:"v3.12.3"}'; exit ;;
  dependency*--insecure-skip-tls-verify* | *--plain-http* | 'get metadata'*) echo "unknown: $*" >&2; exit 1 ;;
  registry*) exit ;;
esac
exec '${bench.binary}' "$@"`);
    const folder = tempFolder({
      'part/Chart.yaml': 'apiVersion: v2\nname: part\nversion: 1.0.0\n',
      'app/Chart.yaml':
        'apiVersion: v2\nname: my-app\nversion: 1.0.0-rc.1\ndependencies: [{name: part, version: 1.0.0, repository: "file://../part"}]\n',
    });
    await bench.helm({
      binary_path,
      name: 'old',
      chart_ref: join(folder, 'app'),
      dependency_update: true,
      insecure_skip_tls_verify: true,
    });
    const login = await bench.task('helm_registry_auth', {
      binary_path,
      host: 'http://127.0.0.1:1',
      username: 'me',
      password: 'made-up',
    });
    expect(login.result.command).to.include('--insecure');
    // runbook asks helm about a store that is not in the cluster.
    const asking = script(`HELM_DRIVER= exec '${binary_path}' "$@"`);
    const info = await bench.task(
      'helm_info',
      { binary_path: asking, name: 'old', namespace: bench.namespace },
      { env: { HELM_DRIVER: 'sql' } },
    );
    expect(info.result.status.chart).to.equal('my-app-1.0.0-rc.1');
  });
});
