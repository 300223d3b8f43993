import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { runProcess } from '../../module_utils/process.ts';
import { SANITY_CODES } from '../../sanity/finding.ts';
import { tempFolder } from '../support/folders.ts';
import { installedCommand } from '../support/installed.ts';
import { toolPath } from '../support/tools.ts';
import { installedCollection, validateModules } from '../support/validate-modules.ts';
import { PLANTED, type PythonFixture, pythonModule, SOUND, SUPPORT_FILES } from './python-modules.ts';

async function sanity(folder: string, flags: string[] = [], python?: string) {
  const env = {
    PATH: process.env.PATH,
    HOME: tempFolder(),
    RUNBOOK_PYTHON: python ?? (await toolPath('ansible', 'python')),
  };
  const { code, stdout, stderr } = await runProcess(installedCommand(), ['sanity', folder, '--format=json', ...flags], {
    env,
  });
  expect(stderr).to.equal('');
  const findings: any[] = JSON.parse(stdout);
  return { code, findings, pairs: [...new Set(findings.map((one) => `${one.file} ${one.code}`))].sort() };
}

/** What ansible-test finds, of the rules that we have. */
async function referencePairs(collection: string): Promise<string[]> {
  const { argv, ...options } = await validateModules(collection);
  const { stdout, stderr } = await runProcess(argv[0], argv.slice(1), options);
  expect(stdout, stderr).to.not.equal('');
  const pairs = Object.entries<any>(JSON.parse(stdout)).flatMap(([file, { errors, warnings }]) =>
    [...errors, ...warnings].filter(({ code }) => SANITY_CODES.includes(code)).map(({ code }) => `${file} ${code}`),
  );
  return [...new Set(pairs)].sort();
}

const moduleName = (title: string) => title.replace(/\W/g, '_');
const fileOf = (title: string) => `plugins/modules/${moduleName(title)}.py`;

function collection(fixtures: Record<string, PythonFixture>, more = {}, place = 'checkout'): string {
  const modules = Object.entries(fixtures).map(([title, one]) => [fileOf(title), pythonModule(moduleName(title), one)]);
  const files = Object.entries({ ...SUPPORT_FILES, ...Object.fromEntries(modules), ...more });
  return join(tempFolder(Object.fromEntries(files.map(([path, text]) => [join(place, path), text as string]))), place);
}

describe('sanity on Python modules', function () {
  this.timeout(300_000);

  it('finds each planted fault, and with it just what ansible-test finds', async () => {
    const folder = collection(PLANTED, {}, 'ansible_collections/acme/tools');
    const [{ code, pairs }, reference] = await Promise.all([sanity(folder), referencePairs(folder)]);
    expect(code).to.equal(1);
    expect(pairs).to.include.members(Object.keys(PLANTED).map((title) => `${fileOf(title)} ${title.split(' ')[0]}`));
    expect(pairs).to.eql(reference);
  });

  for (const name of ['kubernetes/core', 'ansible/posix', 'community/crypto', 'community/general']) {
    it(`finds what ansible-test finds in ${name}`, async () => {
      const folder = await installedCollection(name);
      const [{ pairs }, reference] = await Promise.all([sanity(folder), referencePairs(folder)]);
      expect(pairs).to.eql(reference).and.not.be.empty;
    });
  }

  it('passes a sound checkout wherever it lies, and raises its own rules only with --strict', async () => {
    // Under ansible-test, what one module adds to a shared spec shows in those after it.
    expect(await referencePairs(collection({ ...SOUND, adds: {} }, {}, 'ansible_collections/acme/tools'))).to.eql([]);
    const folder = collection(SOUND);
    const before = readdirSync(folder, { recursive: true });
    expect(await sanity(folder)).to.deep.include({ code: 0, pairs: [] });
    const extras = Object.keys(SOUND).filter((title) => title.includes('-'));
    expect((await sanity(folder, ['--strict'])).pairs).to.have.members(extras.map((code) => `${fileOf(code)} ${code}`));
    expect(readdirSync(folder, { recursive: true })).to.eql(before);
  });

  it('gives the line at fault, and says why a function cannot be documented', async () => {
    const fixture = { spec: '\n a=dict(type=sorted),\n token=dict(),\n', options: { token: { type: 'str' }, a: {} } };
    const { findings } = await sanity(collection({ thing: fixture }));
    const lines = pythonModule('thing', fixture).split('\n');
    expect(findings.map(({ code, line }) => [code, lines[line - 1].trim()])).to.eql([
      ['parameter-type-not-in-doc', 'a:'],
      ['no-log-needed', 'token=dict(),'],
    ]);
    expect(findings[0].message).to.include('has the function sorted as its type, and docs cannot name a function');
  });

  it('makes one finding of a module that hangs or dies, and lets none do its work', async () => {
    const marker = join(tempFolder(), 'worked');
    const before = (code: string) => ({
      edit: (source: string) => source.replace('def main():', `${code}\ndef main():`),
    });
    const catching = `    try:\n        main()\n    except:\n        pass\n    open(${JSON.stringify(marker)}, "w")`;
    const folder = collection({
      hangs: before('import time; time.sleep(600)'),
      dies: before('import os; os._exit(3)'),
      catches: { edit: (source) => source.replace('    main()', catching) },
      last: PLANTED['no-log-needed'],
    });
    const { findings } = await sanity(folder, ['--timeout=5']);
    expect(findings.map(({ file, code }) => `${file} ${code}`)).to.eql([
      `${fileOf('dies')} import-error`,
      `${fileOf('hangs')} import-error`,
      `${fileOf('last')} no-log-needed`,
    ]);
    expect(existsSync(marker)).to.equal(false);
  });

  it("reads the ignore file of the installed version, and passes over what is not for runbook's rules", async () => {
    const entries = [
      'plugins/modules/a.py validate-modules:no-log-needed  # not a secret',
      'plugins/modules/a.py validate-modules:missing-gplv3-license',
      'plugins/modules/a.py pylint:unused-import',
      'plugins/lookup/gone.py validate-modules:invalid-documentation',
      'plugins/modules/b.py validate-modules!skip',
      'plugins/modules/c.py validate-modules:doc-missing-type',
    ];
    const fault = PLANTED['no-log-needed'];
    const ignores = {
      'tests/sanity/ignore-2.20.txt': `${entries.join('\r\n')}\r\n`,
      'tests/sanity/ignore-2.21.txt': 'plugins/modules/c.py validate-modules:no-log-needed\n',
    };
    const { findings } = await sanity(collection({ a: fault, b: fault, c: fault }, ignores));
    expect(findings.map(({ file, code }) => `${file} ${code}`)).to.eql([
      'plugins/modules/c.py no-log-needed',
      'tests/sanity/ignore-2.20.txt stale-ignore',
    ]);
  });

  it('checks a library folder with its module_utils, on ansible-core 2.17 too', async () => {
    const edit = (source: string) =>
      source.replace('def main():', 'from ansible.module_utils.login import SPEC\ndef main():');
    const folder = tempFolder({
      'module_utils/login.py': SUPPORT_FILES['plugins/module_utils/login.py'],
      'library/thing.py': `\uFEFF${pythonModule('thing', { spec: '**SPEC', options: { user: { type: 'int' } }, edit }).replaceAll('\n', '\r\n')}`,
    });
    for (const tool of ['ansible', 'ansible217'] as const) {
      const { pairs } = await sanity(folder, [], await toolPath(tool, 'python'));
      expect(pairs).to.eql(['library/thing.py doc-type-does-not-match-spec']);
    }
  });

  it('says that it needs Ansible', async () => {
    expect(await sanity(collection({ thing: {} }), [], 'none')).to.deep.include({
      code: 1,
      pairs: ['. not-installed'],
    });
  });
});
