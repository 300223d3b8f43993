import { readdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import { isFile, isFolder } from '../../module_utils/files.ts';

export const YAML_EXTENSIONS: readonly string[] = ['', '.yml', '.yaml', '.json'];

function filesBelow(folder: string): string[] {
  return readdirSync(folder)
    .sort()
    .filter((name) => !name.startsWith('.') && !name.endsWith('~'))
    .flatMap((name) => {
      const path = join(folder, name);
      if (isFolder(path)) return extname(name) === '' ? filesBelow(path) : [];
      return YAML_EXTENSIONS.includes(extname(name)) ? [path] : [];
    });
}

/** The files for one group or host in a group_vars or host_vars folder: `NAME`, `NAME.yml` or all of `NAME/`. */
export function findVarsFiles(folder: string, name: string): string[] {
  if (!isFolder(folder)) return [];
  for (const extension of YAML_EXTENSIONS) {
    const path = join(folder, name + extension);
    if (isFolder(path)) return filesBelow(path);
    if (isFile(path)) return [path];
  }
  return [];
}
