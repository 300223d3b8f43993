import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { crdFiles, readChart } from '../../../module_utils/helm/chart.ts';
import { digestChart, digestOf, formatFingerprint, parseFingerprint } from '../../../module_utils/helm/fingerprint.ts';
import { tempFolder } from '../../support/folders.ts';
import { depotChart, edit, helmTools, noteChart } from '../../support/helm.ts';

const digestAt = async (path: string) => digestChart(await readChart(path));

describe('the Helm fingerprint', () => {
  // Releases in users' clusters carry these digests. If this fails, add a version 2; do not edit the expectation.
  it('keeps version 1 as it was released', async () => {
    const chart = tempFolder({
      'Chart.yaml': '# A comment\napiVersion: v2\nname: pinned\nversion: 1.10.0\nappVersion: 1.10\nkeywords: []\n',
      'Chart.lock': 'generated: now\n',
      'values.yaml': '\ufeffsize: 1\n',
      'templates/a.yaml': 'kind: A\n',
      'charts/inner/Chart.yaml': 'name: inner\nversion: 0.1.0\n',
    });
    const fingerprint = {
      chart: await digestAt(chart),
      source: digestOf({ address: 'https://charts.example.com/pinned', upgrade_crds: false }),
      flags: digestOf({ integers: ['a.b'], post_renderer: false, reuse: false }),
    };
    const stored =
      'runbook:v1 chart=37fb4c81327dcfdaf21b1e03a61e8797 source=c615089d4bcc97629e0d7a07c383209c flags=879b02f306a9b28e186c3afecdb81de5';
    expect(formatFingerprint(fingerprint)).to.equal(stored);
    expect(parseFingerprint(stored)).to.deep.equal(fingerprint);
    expect(parseFingerprint(stored.replace('v1', 'v2'))).to.equal(undefined);
  });

  it('is the same for a folder, its archive, and a copy whose subchart is packed', async () => {
    const { cli } = await helmTools('helm3');
    const [chart, packedInside, out] = [depotChart(), depotChart(), tempFolder()];
    await cli('package', chart, '--destination', out);
    await cli('package', join(packedInside, 'charts/cache'), '--destination', join(packedInside, 'charts'));
    rmSync(join(packedInside, 'charts/cache'), { recursive: true });
    const digest = await digestAt(chart);
    expect(await digestAt(join(out, 'depot-1.0.0.tgz'))).to.equal(digest);
    expect(await digestAt(packedInside)).to.equal(digest);
    edit(join(chart, 'charts/cache/values.yaml'), '1.36', '1.37');
    expect(await digestAt(chart)).not.to.equal(digest);
  });

  it('covers the files that helm packs, and no others', async () => {
    const names = [
      'a.bak',
      'docs/x.md',
      'files/docs',
      'files/b.bak',
      'top',
      'files/top',
      'f1.txt',
      'fx.txt',
      'files/f2.txt',
    ];
    const chart = noteChart({
      '.helmignore': '# Not these\r\n*.bak\r\ndocs/\r\n/top\r\nf[0-9].t?t\r\n',
      'templates/.note.yaml.swp': '',
      ...Object.fromEntries(names.map((name) => [name, name])),
    });
    symlinkSync(tempFolder({ 'linked.txt': 'x' }), join(chart, 'elsewhere'));
    const out = tempFolder();
    await (await helmTools('helm4')).cli('package', chart, '--destination', out);
    const [ours, helms] = await Promise.all([chart, join(out, 'note-0.1.0.tgz')].map(readChart));
    expect([...ours.keys()]).to.deep.equal([...helms.keys()]);
    expect([...ours.keys()]).to.include.members(['files/docs', 'files/top', 'fx.txt', 'elsewhere/linked.txt']);
  });
});

describe("a chart's CRDs", () => {
  it('are those of the subcharts that conditions and tags enable', async () => {
    const sub = (name: string) => ({
      [`charts/${name}/Chart.yaml`]: `name: ${name}\nversion: 1.0.0\n`,
      [`charts/${name}/crds/x.yaml`]: name,
    });
    const dependencies = [
      { name: 'a', alias: 'first', condition: 'first.enabled' },
      { name: 'b', tags: ['extras'] },
    ];
    const files = await readChart(
      tempFolder({
        'Chart.yaml': JSON.stringify({ name: 'top', dependencies }),
        'crds/own.yaml': 'own',
        'crds/README.md': 'not a CRD',
        'charts/a/values.yaml': 'enabled: false',
        ...sub('a'),
        ...sub('b'),
        ...sub('unlisted'),
      }),
    );
    expect(crdFiles(files, {})).to.deep.equal(['own', 'b', 'unlisted']);
    expect(crdFiles(files, { first: { enabled: true }, tags: { extras: false } })).to.deep.equal([
      'own',
      'a',
      'unlisted',
    ]);
  });
});
