import { type Dirent, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { isFile } from '../../module_utils/files.ts';

/** A file of the user's code. What it defines takes the file's name. */
export interface PluginFile {
  readonly name: string;
  readonly file: string;
}

export interface ModuleFile extends PluginFile {
  /** Where its docs belong, whether or not they exist. */
  readonly docFile: string;
}

/** One word before the extension, which leaves out `x.test.ts`, `x.d.ts` and `_helpers.ts`. */
const CODE_FILE = /^[a-z][\w-]*\.[cm]?[jt]s$/i;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !/^[._]|^node_modules$/.test(name));
  } catch {
    // The folder is optional, and one that cannot be listed may have nothing to do with runbook.
    return [];
  }
}

function codeFiles(folder: string, depth: number): PluginFile[] {
  return entriesOf(folder).flatMap((entry) => {
    const file = join(folder, entry.name);
    if (!CODE_FILE.test(entry.name)) return depth > 0 && !entry.isFile() ? codeFiles(file, depth - 1) : [];
    return isFile(file) ? [{ name: parse(file).name, file }] : [];
  });
}

/** Folders with these names also hold code that is not for us, and such code must never be run. */
function mentions(file: string, word: string): boolean {
  return readFileSync(file).includes(word);
}

/** The modules in `modules/` and its direct subfolders. */
export function findModules(project: string): ModuleFile[] {
  return codeFiles(join(project, 'modules'), 1)
    .filter(({ file }) => mentions(file, 'defineModule'))
    .map(({ name, file }) => ({ name, file, docFile: yamlFile(join(parse(file).dir, name)) }));
}

export function findFilters(project: string): PluginFile[] {
  return codeFiles(join(project, 'filters'), 0).filter(({ file }) => mentions(file, 'defineFilter'));
}

export function findLookups(project: string): PluginFile[] {
  return codeFiles(join(project, 'lookups'), 0).filter(({ file }) => mentions(file, 'defineLookup'));
}

/** `STEM.yml`, unless only `STEM.yaml` exists. */
export function yamlFile(stem: string): string {
  return !existsSync(`${stem}.yml`) && existsSync(`${stem}.yaml`) ? `${stem}.yaml` : `${stem}.yml`;
}
