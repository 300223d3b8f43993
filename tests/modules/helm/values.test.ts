import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { tempFolder } from '../../support/folders.ts';
import { describeOnBothHelms, type HelmTools, helmTools, noteChart } from '../../support/helm.ts';

// Prints the values with the Go type of two of them, which decides how a large number is rendered.
const dump = `kind: Values
json: {{ toJson .Values | b64enc }}
types: {{ kindOf .Values.n }} {{ kindOf .Values.big }} {{ .Values.big }}
`;

const scalars =
  `y n Y yes No on OFF True tRue ~ null NULL 0 -0 +1 0755 0o755 089 0x1F -0x1f 0b101 1_000 1.0 .5 1. 1e3 1E-2
  12e4567 1.2.3 22:22 2001-12-14 = 9007199254740993 12345678 0.1e+2 _1 1__0 +.5 --1 0x 0xZ 00 08.5`.split(/\s+/);

describeOnBothHelms('Helm values', (version, { before, it }) => {
  const chart = noteChart({ 'templates/note.yaml': dump });
  let tools: HelmTools;
  before(async () => {
    tools = await helmTools(version);
  });
  const render = async (args: object) =>
    (await tools.task('helm_template', { chart_ref: chart, ...args })).result.stdout;
  const valuesIn = (stdout: string) => JSON.parse(Buffer.from(/json: (.*)/.exec(stdout)![1]!, 'base64').toString());

  it('reads values files as helm does', async () => {
    const files = tempFolder({
      'a b é.yaml': `\ufefflist:\r\n${scalars.map((text) => `  - ${text}\r\n`).join('')}big: 12345678\r\nyes: 1\r\n7: x`,
      'b.yaml': 'base: &base {a: 1, b: [1, 2]}\nmerged: {<<: *base, a: 2}\nnote: {size: null}\ntext: |\n  ---\n  x\n',
      'c.yaml': '# Nothing\n',
      'd.json': '{"base": {"b": [3]}, "__proto__": {"x": 1}}',
    });
    const paths = ['a b é.yaml', 'b.yaml', 'c.yaml', 'd.json'].map((name) => join(files, name));
    expect(await render({ values_files: paths })).to.equal(
      await tools.cli('template', chart, ...paths.flatMap((path) => ['-f', path])),
    );
  });

  it('reads set_values as helm does, in its order of precedence', async () => {
    const files = tempFolder({ 'base.yaml': 'list: [{a: 1}, {a: 2}]\n', text: 'two\nlines\n' });
    const entries = [
      ['string', 'order=string,s=007,t=true,sl={1,b}'],
      ['raw', 'order=raw,big=12345678,n=-4,z=007,f=1.5,t2=TRUE,gone=null,empty=,note.size=null'],
      ['raw', 'list[1].b=x,grid[1][2]=5,l={a,2,false},dotted\\.key.x=a\\,b,url=a=b,lead=-x,huge=99999999999999999999'],
      ['json', 'order="json",j={"a":[1,{"b":"x,y"}]},k[1]=null'],
      ['file', `content=${join(files, 'text')}`],
    ];
    const flags = entries.flatMap(([type, value]) => [type === 'raw' ? '--set' : `--set-${type}`, value!]);
    const base = join(files, 'base.yaml');
    const set_values = entries.map(([value_type, value]) => ({ value_type, value }));
    expect(await render({ values_files: [base], set_values })).to.equal(
      await tools.cli('template', chart, '-f', base, ...flags),
    );
  });

  it('keeps text as text, and out of the arguments', async () => {
    const values = { word: 'y', odd: '-x "a" \'b\' $HOME `id` \u0085\u007f 😀', exp: '1e3' };
    const set_values = [
      { value: 'msg=it\'s a "test" --debug' },
      { value: 'wrapped="a b"' },
      { value: 'sel."k8s\\.io/os"=linux' },
    ];
    const { result, calls } = await tools.task('helm_template', { chart_ref: chart, values, set_values });
    expect(valuesIn(result.stdout)).to.deep.include({
      ...values,
      msg: 'it\'s a "test" --debug',
      wrapped: 'a b',
      sel: { 'k8s.io/os': 'linux' },
    });
    expect(calls).to.deep.equal([`template ${chart} --values=-`]);
  });

  it("reads a plugin's scheme through helm, and masks what it gives", async () => {
    const plugin = tempFolder({
      'plugin.yaml': 'name: safe\nversion: 1.0.0\ndownloaders: [{command: get, protocols: [safe]}]\n',
      get: '#!/bin/sh\necho "note: {colour: decrypted-1, size: null}"\n',
    });
    chmodSync(join(plugin, 'get'), 0o755);
    await tools.task('helm_plugin', { plugin_path: plugin });
    const args = { chart_ref: noteChart(), values_files: ['safe://values.yaml'] };
    const { result, run } = await tools.task('helm_template', args, { verbosity: 3 });
    expect(result.stdout).to.include('decrypted-1').and.not.include('size');
    expect(run.text).not.to.include('decrypted-1');
  });

  it('never takes a name for a flag', async () => {
    const { result } = await tools.attempt('helm_template', { chart_ref: chart, name: '--help' });
    expect(result.stderr).to.include('release name "--help"');
  });
});

describe('bad Helm values', () => {
  const failure = async (args: object, files = {}) => {
    const { run, status } = await (await helmTools('helm4')).attempt(
      'helm_template',
      { chart_ref: noteChart(), ...args },
      { files },
    );
    expect(status).to.equal('failed');
    return run;
  };

  it('name the file and line', async () => {
    expect((await failure({ values_files: ['v.yaml'] }, { 'v.yaml': 'a:\n\tb: 1\n' })).text)
      .to.match(/v\.yaml:2/)
      .and.match(/tab/i);
    expect((await failure({ values_files: ['v.yaml'] }, { 'v.yaml': '- a\n' })).text).to.include(
      'v.yaml must hold a map',
    );
    expect((await failure({ values_files: ['none.yaml'] })).text).to.include('none.yaml: no such file');
  });

  it('name the entry of set_values without quoting it', async () => {
    const { errors } = await failure({ set_values: [{ value: 'a=1' }, { value: 'password=first,second-half' }] });
    expect(errors[0]).to.include('entry 2 of set_values: a key has no value').and.not.include('second-half');
  });

  it('include a path in no_log_values that matches nothing', async () => {
    expect((await failure({ values: { db: { dsn: 'x' } }, no_log_values: ['db.dns'] })).text).to.include(
      'names db.dns',
    );
  });
});
