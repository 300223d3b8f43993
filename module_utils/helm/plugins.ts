import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Environment, isFile, isFolder, readText } from '../files.ts';
import type { Dict } from '../values.ts';
import type { Helm, HelmOutput } from './binary.ts';
import { parseAsText } from './go-yaml.ts';
import { asDict, asText } from './tree.ts';

export interface Plugin {
  readonly name: string;
  readonly version: string;
  readonly description: string;
}

export function pluginManifest(folder: string): Dict {
  const path = join(folder, 'plugin.yaml');
  return isFile(path) ? asDict(parseAsText(readText(path), path)) : {};
}

/** The folder of each installed plugin. */
export async function pluginFolders(helm: Helm): Promise<string[]> {
  const { stdout } = await helm.run({ verb: 'env HELM_PLUGINS' });
  const roots = stdout.trim().split(delimiter).filter(isFolder);
  return roots.flatMap((root) => readdirSync(root).map((name) => join(root, name)));
}

export async function listPlugins(helm: Helm, env: Environment): Promise<{ outcome: HelmOutput; plugins: Plugin[] }> {
  const outcome = await helm.run({ verb: 'plugin list', env });
  const [header = [], ...rows] = outcome.stdout
    .split('\n')
    .filter((line) => line.includes('\t'))
    .map((line) => line.split('\t').map((cell) => cell.trim()));
  const column = header.indexOf('DESCRIPTION');
  // Helm 4 does not list descriptions.
  const manifests = column < 0 && rows.length > 0 ? (await pluginFolders(helm)).map(pluginManifest) : [];
  const plugins = rows.flatMap((row) => {
    const [name, version = ''] = row;
    const description = row[column] ?? asText(manifests.find((manifest) => manifest.name === name)?.description);
    return name ? [{ name, version, description }] : [];
  });
  return { outcome, plugins };
}
