/** Reads a role that no playbook names, as a play that uses each of its entry points. */
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isFolder } from '../module_utils/files.ts';
import { startOf } from './data.ts';
import { PlaybookEntry } from './entry.ts';
import type { Play } from './playbook.ts';
import { readPlay } from './plays.ts';
import type { Site } from './site.ts';

/** Where the playbooks that use the role would be. */
export function projectOfRole(path: string): string {
  return basename(dirname(path)) === 'roles' ? dirname(dirname(path)) : path;
}

export async function readLoneRole(path: string, outside: Site): Promise<Play[]> {
  const playFolder = projectOfRole(path);
  const [, namespace, collection] = /\/ansible_collections\/(\w+)\/(\w+)\//.exec(path) ?? [];
  const collections = collection === undefined ? [] : [`${namespace}.${collection}`];
  const site = { ...outside, collections, playFolder, folders: [playFolder] };
  await site.loading.resolver.addFolder(playFolder);
  const name = collection === undefined || playFolder === path ? path : `${namespace}.${collection}.${basename(path)}`;
  const files = isFolder(join(path, 'tasks')) ? readdirSync(join(path, 'tasks')) : [];
  const tasks = files
    .filter((file) => /^(?!main\.|\.).*\.ya?ml$/.test(file))
    .map((file) => ({ import_role: { name, tasks_from: file } }));
  const play = await readPlay(new PlaybookEntry({ hosts: 'localhost', roles: [name], tasks }, site, startOf(path)));
  return play ? [play] : [];
}
