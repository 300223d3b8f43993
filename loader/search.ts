/** Ansible's orders of search for task files, roles and the files that tasks name. */
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { RunbookError } from '../module_utils/errors.ts';
import { type Environment, expandPath, isFile, isFolder } from '../module_utils/files.ts';
import { candidatesIn } from '../templating/lookups/search.ts';
import type { LoadOptions, Site } from './site.ts';

function notFound(name: string, places: readonly string[]): RunbookError {
  return new RunbookError(`Could not find or access '${name}'`, { hint: `Searched in: ${places.join(', ')}` });
}

/** Looks in `folder` under each entry of the search path, then in the entry itself. A folder is a match too. */
export function findFile(name: string, folder: string, searchPath: readonly string[], env: Environment): string {
  const path = name.startsWith('~') ? expandPath(name, env) : name;
  const places = isAbsolute(path) ? [path] : candidatesIn(searchPath, folder, path);
  const found = places.find((place) => isFile(place) || isFolder(place));
  if (found === undefined) throw notFound(name, [...new Set(places)]);
  return path.endsWith('/') ? join(found, '/') : found;
}

export function findTaskFile(name: string, site: Site): string {
  const { role } = site;
  const roleFolders = role
    ? [site.inHandlers ? 'handlers' : 'tasks', 'tasks', ''].map((part) => join(role.path, part))
    : [];
  const nested = [...site.folders, site.playFolder].map((folder) => join(folder, 'tasks'));
  const folders = [...site.folders, ...roleFolders, site.playFolder, ...nested];
  const path = name.startsWith('~') ? expandPath(name, site.loading.options.env ?? {}) : name;
  const places = [...new Set(folders.map((folder) => resolve(folder, path)))];
  const found = places.find(isFile);
  if (found === undefined) throw notFound(name, places);
  return found;
}

/** The configured folders of collections, and then those that were installed with Ansible. */
export function collectionRoots({ collectionsPath, ansible }: LoadOptions): string[] {
  return [...collectionsPath, ...(ansible?.libraryFolders() ?? [])];
}

export function collectionFolders(collection: string, playFolder: string, roots: readonly string[]): string[] {
  const enclosing = /^(.*)\/ansible_collections\//.exec(playFolder)?.[1];
  return [join(playFolder, 'collections'), ...(enclosing === undefined ? [] : [enclosing]), ...roots].map((root) =>
    join(root.replace(/\/ansible_collections\/?$/, ''), 'ansible_collections', ...collection.split('.')),
  );
}

export function findRole(name: string, site: Site): { path: string; collection?: string | undefined } {
  const { rolesPath, cwd, env = {} } = site.loading.options;
  const [, qualifier, shortName = name] = /^(\w+\.\w+)\.(\w+(?:\.\w+)*)$/.exec(name) ?? [];
  const inCollections = (qualifier === undefined ? site.collections : [qualifier]).flatMap((collection) =>
    collectionFolders(collection, site.playFolder, collectionRoots(site.loading.options)).map((folder) => ({
      path: join(folder, 'roles', ...shortName.split('.')),
      collection,
    })),
  );
  const siblings = site.role ? [dirname(site.role.path)] : [];
  const folders = [join(site.playFolder, 'roles'), ...rolesPath, ...siblings, site.playFolder, cwd];
  const places = [...inCollections, ...folders.map((folder) => ({ path: resolve(folder, expandPath(name, env)) }))];
  const found = places.find(({ path }) => isFolder(path));
  if (found) return found;
  const searched = new Set(places.map(({ path }) => dirname(path)));
  throw new RunbookError(`The role '${name}' was not found`, { hint: `Searched in: ${[...searched].join(', ')}` });
}
