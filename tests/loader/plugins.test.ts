import { join } from 'node:path';
import { expect } from 'chai';
import { loadPlugins } from '../../loader/plugins/index.ts';
import { ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { tempFolder } from '../support/folders.ts';
import { playTasks } from '../support/play.ts';

const moduleWith = (run: string, head = '') => `import { defineModule, ModuleError } from 'runbook';
${head}
export default defineModule({
  name: 'mine', spec: {}, checkMode: 'full',
  async run() { ${run} },
});`;

async function load(files: Record<string, string>) {
  const { modules } = await loadPlugins([tempFolder(files)]);
  return modules[0]!.load();
}

const run = async (files: Record<string, string>) => (await load(files)).run({}, {} as any);
const failure = (promise: Promise<unknown>) =>
  promise.then(
    () => expect.fail('it passed'),
    (error: RunbookError) => error,
  );

describe("a user's own code", () => {
  it('imports helpers, JSON, packages and Node built-ins, with no build step', async () => {
    const head = `import { twice } from './_maths.js'; import { name } from '../lib'; import data from './data.json';
      import { sep } from 'node:path'; import dependency from 'dependency';`;
    const result = await run({
      'modules/mine.ts': moduleWith(
        'return { all: [twice(2), name, data.a, sep, dependency, (await import("./_maths")).twice(1)] };',
        head,
      ),
      'modules/_maths.ts': 'export const twice = (n: number): number => n * 2; // not a defineModule',
      'modules/data.json': '{"a": 1}',
      'lib/index.mjs': "export const name = import.meta.url.split('/').at(-1);",
      'node_modules/dependency/index.js': 'module.exports = 7;',
    });
    expect(result).to.deep.equal({ all: [4, 'index.mjs', 1, '/', 7, 2] });
  });

  it('may be CommonJS, and is skipped in check mode unless it says otherwise', async () => {
    const source = "module.exports = require('runbook').defineModule({ name: 'mine', spec: {}, run() {} });";
    expect(await run({ 'modules/mine.js': source })).to.deep.equal({});
    expect((await load({ 'modules/mine.js': source })).checkMode).to.equal('none');
  });

  it("gets the running runbook's classes, whatever is in node_modules", async () => {
    const error = await failure(
      run({
        'modules/mine.ts': moduleWith("throw new ModuleError('no', { result: { rc: 3 } });"),
        'node_modules/runbook/index.js': "throw new Error('another copy');",
      }),
    );
    expect(error)
      .to.be.instanceOf(ModuleError)
      .and.deep.include({ message: 'no', result: { rc: 3 } });
  });

  it('is given plain numbers, and may return dates but no other class', async () => {
    const files = {
      'modules/mine.js': `module.exports = require('runbook').defineModule({ spec: { data: { type: 'dict' } },
        run: ({ data }) => ({ type: typeof data.ratio, at: new Date(0), map: data.map ? new Map() : undefined }) });`,
      'filters/kind.js': "module.exports = require('runbook').defineFilter((value) => typeof value);",
    };
    const tasks = `- {name: plain, mine: {data: {ratio: 1.0}}}
- {name: filter, debug: {msg: "{{ 2.0 | kind }}"}}
- {name: class, mine: {data: {map: true}}}`;
    const played = await playTasks(tasks, { files });
    expect(played.task('plain').result).to.include({ type: 'number', at: '1970-01-01T00:00:00.000Z' });
    expect(played.task('filter').result.msg).to.equal('number');
    expect(played.task('class').result.msg).to.contain('plain objects can be returned');
  });

  it("takes the defaults of the k8s group if it has that group's connection options", async () => {
    const source = (spec: string) => `import { authSpec, defineModule } from 'runbook';
      export default defineModule({ spec: ${spec}, run: ({ context }) => ({ context }) });`;
    const { tasks } = await playTasks(
      '- {block: [kube: , other: ], module_defaults: {group/kubernetes.core.k8s: {context: staging}}}',
      { files: { 'modules/kube.ts': source('authSpec'), 'modules/other.ts': source('{ context: {} }') } },
    );
    expect(tasks.map(({ result }) => result.context)).to.eql(['staging', undefined]);
  });

  it('fails its task with the line of a bug', async () => {
    const head = 'interface Gone {\n  a: 1;\n}';
    const error = await failure(run({ 'modules/mine.ts': moduleWith('return (undefined as any).size;', head) }));
    expect(error).to.be.instanceOf(ModuleError);
    expect(error.message).to.match(/reading 'size'.*modules\/mine\.ts:7:/);
  });

  it('names the line of a syntax error, in a helper too', async () => {
    const files = { 'modules/mine.ts': moduleWith('', "import './_bad.ts';"), 'modules/_bad.ts': '\nconst = 1;' };
    const { position } = await failure(load(files));
    expect(`${position?.file}:${position?.line}`).to.match(/_bad\.ts:2$/);
  });

  it('is told apart from other files in folders of the same names, which are never run', async () => {
    const trap = "throw new Error('ran');";
    const folder = tempFolder({
      'modules/vpc/main.tf': 'resource "x" "y" {}',
      'modules/lambda/index.js': trap,
      'modules/mine.test.ts': `// defineModule\n${trap}`,
      'modules/team/mine.ts': moduleWith(''),
      'filters/other.js': trap,
      lookups: 'a file',
    });
    const { modules, filters } = await loadPlugins([folder]);
    expect(modules.map(({ docFile }) => docFile)).to.deep.equal([join(folder, 'modules/team/mine.yml')]);
    expect(filters).to.equal(undefined);
  });

  it('refuses two files with one name', async () => {
    const error = await failure(load({ 'modules/mine.ts': moduleWith(''), 'modules/mine.js': moduleWith('') }));
    expect(error).to.be.instanceOf(RunbookError);
    expect(error.message).to.contain("both define 'mine'");
  });
});
