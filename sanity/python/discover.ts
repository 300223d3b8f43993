/** Finds the Python modules of a collection, or of a `library` folder. */
import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { RunbookError } from '../../module_utils/errors.ts';
import { isFile, isFolder, readText } from '../../module_utils/files.ts';
import { isDict } from '../../module_utils/values.ts';
import { parseYaml } from '../../module_utils/yaml/parse.ts';

export interface PythonFile {
  readonly file: string;
  /** A link is another name for the module that it leads to, and has that one's name. */
  readonly name: string;
  /** The name under which a collection's module is imported. */
  readonly importName: string | undefined;
  /** A YAML file that holds its docs. */
  readonly sidecar: string | undefined;
}

export interface PythonProject {
  /** The folder that holds `plugins` or `library`. */
  readonly root: string;
  readonly collection: string | undefined;
  readonly modules: readonly PythonFile[];
}

function collectionName(root: string): string {
  const file = ['galaxy.yml', 'MANIFEST.json'].map((name) => join(root, name)).find(isFile);
  if (file === undefined) {
    if (basename(dirname(dirname(root))) === 'ansible_collections')
      return `${basename(dirname(root))}.${basename(root)}`;
    throw new RunbookError(`${root} has plugins/modules, but no galaxy.yml that names the collection`, {
      hint: "Add a galaxy.yml with 'namespace' and 'name'.",
    });
  }
  const written = parseYaml(readText(file), { file });
  const info = isDict(written) ? (written.collection_info ?? written) : undefined;
  const parts: unknown[] = isDict(info) ? [info.namespace, info.name] : [undefined];
  if (parts.every((part) => typeof part === 'string' && /^\w+$/.test(part))) return parts.join('.');
  throw new RunbookError("The collection needs a 'namespace' and a 'name' of letters, digits and underscores", {
    position: { file, line: 1, column: 1 },
  });
}

function modulesIn(folder: string): string[] {
  const isModule = (path: string): boolean => {
    const isOldName = basename(path).startsWith('_') && lstatSync(join(folder, path)).isSymbolicLink();
    return !isOldName && !/(?:^|\/)(?:\.|__init__\.py$)/.test(path) && isFile(join(folder, path));
  };
  const paths = isFolder(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return paths.filter((path) => path.endsWith('.py') && isModule(path)).sort();
}

export function findPythonProject(folder: string): PythonProject | undefined {
  const isCollection = isFolder(join(folder, 'plugins', 'modules'));
  const root = !isCollection && basename(folder) === 'library' ? dirname(folder) : folder;
  const home = join(root, isCollection ? 'plugins/modules' : 'library');
  const paths = modulesIn(home);
  if (paths.length === 0) return undefined;
  const collection = isCollection ? collectionName(root) : undefined;
  const modules = paths.map((path): PythonFile => {
    const stem = path.replace(/\.py$/, '');
    return {
      file: join(home, path),
      name: basename(realpathSync(join(home, path)), '.py'),
      importName: collection && `ansible_collections.${collection}.plugins.modules.${stem.replaceAll('/', '.')}`,
      sidecar: ['yml', 'yaml'].map((ending) => join(home, `${stem}.${ending}`)).find(isFile),
    };
  });
  return { root, collection, modules };
}
