import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../../module_utils/package-root.ts';
import { tempFolder } from '../../support/folders.ts';
import { describeOnBothHelms, edit, type HelmBench, helmBench, noteChart, script } from '../../support/helm.ts';
import { play, succeeded } from '../../support/play.ts';

describeOnBothHelms('helm deploys exactly when something changed', (version, { before, it }) => {
  const chart_ref = noteChart();
  let bench: HelmBench;
  before(async () => {
    bench = await helmBench(version);
  });
  const data = async (name: string) => (await bench.get('configmaps', name)).data;
  const changes = async (args: object) => expect((await bench.helm(args)).status).to.equal('changed');
  const staysQuiet = async (args: object) => {
    const { status, calls, run } = await bench.helm(args);
    expect({ status, calls, warnings: run.warnings }).to.deep.equal({ status: 'ok', calls: [], warnings: [] });
  };

  for (const name of ['helm-failed-release', 'helm-local-chart-edit', 'helm-values-change-missed']) {
    it(`passes the reported case ${name}`, async () => {
      succeeded(await play(join(packageRoot, 'tests/cases', name, 'play.yaml'), { env: bench.env }));
    });
  }

  it('ignores the order of values, and 2 against 2.0', async () => {
    const files = tempFolder({ 'a.yaml': 'a: 2\nb: {c: 1, d: 2}\n', 'b.yaml': 'b: {d: 2, c: 1}\na: 2.0\n' });
    await changes({ name: 'order', chart_ref, values_files: [join(files, 'a.yaml')] });
    await staysQuiet({ name: 'order', chart_ref, values_files: [join(files, 'b.yaml')] });
    await staysQuiet({ name: 'order', chart_ref, values: { b: { d: 2, c: 1 }, a: 2 } });
  });

  it('applies each source of values once, and notices one that is dropped', async () => {
    const files = tempFolder({ 'a.yaml': 'note: {a: file, b: file, c: file}', 'b.yaml': 'note: {d: second}' });
    const steps = [
      { values_files: [join(files, 'a.yaml'), join(files, 'b.yaml')] },
      { values: { note: { b: 'inline', c: 'inline', size: null } } },
      { set_values: [{ value: 'note.c=12345678' }] },
    ];
    let args = { name: 'layers', chart_ref };
    for (const step of steps) {
      args = { ...args, ...step };
      await changes(args);
      await staysQuiet(args);
    }
    expect(await data('layers')).to.deep.equal({
      a: 'file',
      b: 'inline',
      c: '12345678',
      d: 'second',
      colour: 'grey',
    });
    await changes({ name: 'layers', chart_ref });
    expect(await data('layers')).to.deep.equal({ colour: 'grey', size: 'small' });
  });

  it('reuses values when asked, and then stays quiet', async () => {
    await changes({ name: 'reuse', chart_ref, values: { note: { a: '1' } } });
    for (const [key, option] of [
      ['b', 'reuse_values'],
      ['c', 'reset_then_reuse_values'],
    ] as const) {
      const args = {
        name: 'reuse',
        chart_ref,
        values: { note: { [key]: '1' } },
        reset_values: false,
        [option]: true,
      };
      await changes(args);
      await staysQuiet(args);
    }
    await staysQuiet({ name: 'reuse', chart_ref, reset_values: false });
    expect(await data('reuse')).to.include({ a: '1', b: '1', c: '1' });
  });

  it('installs over kept history, purges it, and takes replace on a live release as an upgrade', async () => {
    const name = 'history';
    const uninstall = { name, state: 'absent', purge: false };
    await changes({ name, chart_ref });
    expect((await bench.helm(uninstall)).result.status.status).to.equal('uninstalled');
    await staysQuiet(uninstall);
    expect((await bench.helm({ name, chart_ref })).result.status).to.include({ revision: '2', status: 'deployed' });
    await changes({ name, chart_ref, replace: true, values: { note: { colour: 'red' } } });
    expect(await data(name)).to.include({ colour: 'red' });
    await changes(uninstall);
    expect((await bench.helm({ name, chart_ref, replace: true })).result.command).to.match(/helm install .*--replace/);
    await changes(uninstall);
    await changes({ name, state: 'absent' });
    expect(await bench.get('secrets', `sh.helm.release.v1.${name}.v1`)).to.equal(undefined);
    await staysQuiet({ name, state: 'absent' });
  });

  it('upgrades on force, and over a hand edit, whoever installed the release', async () => {
    await bench.cli('install', 'forced', chart_ref);
    await bench.cluster.send('PATCH', bench.path('configmaps', 'forced'), { data: { colour: 'edited' } });
    await changes({ name: 'forced', chart_ref, values: { note: { colour: 'blue' } } });
    const { result } = await bench.helm({
      name: 'forced',
      chart_ref,
      values: { note: { colour: 'blue' } },
      force: true,
    });
    expect(result.status.revision).to.equal('3');
    expect(await data('forced')).to.include({ colour: 'blue' });
  });

  it('takes over a release that helm installed, and still sees an edit', async () => {
    const chart = noteChart({
      // Helm stores these as 1 and 2.1.
      'Chart.yaml': 'apiVersion: v2\nname: note\nversion: 1.0\nappVersion: 2.10\n',
      'files/a.txt': 'a',
      'values.schema.json': '{}',
      'values.yaml': 'note: {size: small, unset: null}\nglobal: {}\nnone:\n',
    });
    await bench.cli('install', 'found', chart, '--set', 'note.count=3,note.colour=red');
    const args = {
      name: 'found',
      chart_ref: chart,
      values: { note: { colour: 'red' } },
      set_values: [{ value: 'note.count=3' }],
    };
    await staysQuiet(args);
    edit(join(chart, 'values.yaml'), 'small', 'large');
    await changes(args);
    expect(await data('found')).to.include({ size: 'large' });
    await staysQuiet(args);
  });

  it('tells the revision number from an edit that looks like it, in a release that helm installed', async () => {
    const chart = noteChart({
      'charts/part/Chart.yaml': 'apiVersion: v2\nname: part\nversion: 1.0.0\n',
      'charts/part/templates/part.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-step-{{ .Release.Revision }}
data: {at: "r{{ .Release.Revision }}", fixed: "2", count: "1"}
`,
    });
    for (const name of ['same', 'edited']) await bench.cli('install', name, chart);
    expect((await bench.helm({ name: 'same', chart_ref: chart })).status).to.equal('ok');
    edit(join(chart, 'charts/part/templates/part.yaml'), 'count: "1"', 'count: "2"');
    await changes({ name: 'edited', chart_ref: chart });
  });

  it('settles when reused values hold nulls', async () => {
    await changes({ name: 'nulls', chart_ref, values: { note: { size: null } } });
    const values = { note: { size: null, colour: null, a: 'b' } };
    const args = { name: 'nulls', chart_ref, values, reset_values: false, reuse_values: true };
    await changes(args);
    await staysQuiet(args);
  });

  it('follows a rollback and an upgrade made by hand', async () => {
    const sub = (text: string) => ({
      'charts/sub/Chart.yaml': 'name: sub\nversion: 1.0.0',
      'charts/sub/values.yaml': text,
    });
    const [first, second] = [noteChart(sub('a: 1')), noteChart(sub('a: 2'))];
    await changes({ name: 'rolled', chart_ref: first });
    await changes({ name: 'rolled', chart_ref: second });
    await bench.cli('rollback', 'rolled', '1');
    await staysQuiet({ name: 'rolled', chart_ref: first });
    await bench.cli('upgrade', 'rolled', noteChart({ 'templates/NOTES.txt': 'by hand' }));
    await changes({ name: 'rolled', chart_ref: first });
  });

  it('runs a post-renderer, and notices a change in what it reads', async () => {
    const colour = join(tempFolder({ colour: 'pink' }), 'colour');
    const args = {
      name: 'posted',
      chart_ref,
      post_renderer: script(`sed "s/grey/$(cat '${colour}')/"`, 'post $renderer'),
    };
    await changes(args);
    expect((await bench.helm(args)).status).to.equal('ok');
    writeFileSync(colour, 'teal');
    await changes(args);
    expect(await data('posted')).to.include({ colour: 'teal' });
    await changes({ name: 'posted', chart_ref });
  });

  it('reads releases that are stored in ConfigMaps', async () => {
    const options = { env: { HELM_DRIVER: 'configmap' } };
    expect((await bench.helm({ name: 'mapped', chart_ref }, options)).status).to.equal('changed');
    expect(await bench.helm({ name: 'mapped', chart_ref }, options)).to.deep.include({ status: 'ok', calls: [] });
  });

  it('gives the status that helm lists, and the manifest, hooks and notes', async () => {
    const hook = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: test}}';
    const chart = noteChart({ 'templates/NOTES.txt': 'Hello\n', 'templates/hook.yaml': hook });
    const { result } = await bench.helm({ name: 'info', chart_ref: chart, values: { a: 1 } }, { env: { TZ: 'UTC' } });
    const [listed] = JSON.parse(await bench.cli('list', '--filter', '^info$', '--output', 'json'));
    expect(result.status).to.deep.equal({ ...listed, values: { a: 1 }, release_values: { a: 1 } });
    const info = async (args: object) =>
      (await bench.task('helm_info', { name: 'info', namespace: bench.namespace, ...args })).result;
    const { status } = await info({ get_all_values: true });
    expect(status.release_values).to.deep.equal({ a: 1, note: { colour: 'grey', size: 'small' } });
    expect([status.manifest[0].metadata.name, status.hooks[0].metadata.name]).to.deep.equal(['info', 'hook']);
    expect(status.notes).to.equal('NOTES:\nHello\n\n');
    expect(await info({ release_state: ['pending'] })).not.to.have.property('status');
  });
});
