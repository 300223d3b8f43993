/** ansible-test's own checker, as the reference for `runbook sanity` on Python modules. */
import { readdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { runProcess } from '../../module_utils/process.ts';
import { tempFolder } from './folders.ts';
import { type ToolName, toolPath } from './tools.ts';

async function packageFolder(tool: ToolName, name: string): Promise<string> {
  const script = `import ${name}; print(${name}.__path__[0])`;
  const { stdout } = await runProcess(await toolPath(tool, 'python'), ['-c', script], { env: { HOME: tempFolder() } });
  return stdout.trim();
}

/** The folder of a collection that comes with the tests' Ansible, such as `community/general`. */
export async function installedCollection(name: string): Promise<string> {
  return join(await packageFolder('ansible', 'ansible_collections'), name);
}

/** The command that checks a collection, which must lie below `ansible_collections`. It exits 3 on a finding. */
export async function validateModules(collection: string) {
  // An empty markup parser switches the markup rules off.
  const imports = tempFolder({
    'antsibull_docs_parser/dom.py': 'PluginIdentifier = dict\n',
    'antsibull_docs_parser/parser.py': 'Context = dict\ndef parse(*args, **options):\n    return []\n',
  });
  symlinkSync(await packageFolder('voluptuous', 'voluptuous'), join(imports, 'voluptuous'));
  const script = join(
    await packageFolder('ansible', 'ansible_test'),
    '_util/controller/sanity/validate-modules/validate.py',
  );
  const root = dirname(dirname(dirname(collection)));
  const files = readdirSync(join(collection, 'plugins/modules'))
    .filter((name) => name.endsWith('.py'))
    .map((name) => `plugins/modules/${name}`);
  const flags = ['--format', 'json', '--arg-spec', '--collection', relative(root, collection)];
  return {
    argv: [await toolPath('ansible', 'python'), script, ...flags, ...files],
    cwd: collection,
    env: {
      HOME: tempFolder(),
      LC_ALL: 'C.UTF-8',
      PYTHONPATH: imports,
      PYTHONDONTWRITEBYTECODE: '1',
      ANSIBLE_COLLECTIONS_PATH: root,
    },
  };
}
