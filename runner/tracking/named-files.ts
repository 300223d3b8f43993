/** The files that a task's text names, and those that they name in turn. A manifest may have moved into any of them. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { asWritten } from '../../loader/data.ts';
import { type Task, traitsOf } from '../../loader/playbook.ts';
import { errorCode } from '../../module_utils/errors.ts';
import { isFile, isFolder } from '../../module_utils/files.ts';
import { type Dict, isDict, type Value } from '../../module_utils/values.ts';

const SUBFOLDERS = ['', 'files', 'templates', 'tasks'];
const MANIFEST_OR_SCRIPT = /\.(?:ya?ml|json|j2|jinja2?|tpl|sh|py)$/;
/** A manifest names no other file, but a template, a script, a file of tasks or a kustomization may. */
const NAMES_OTHERS = /\{%|lookup\(|^#!|^\s*(?:- )?(?:src|template|file|cmd|resources|[\w.]*(?:_tasks|command|shell)):/m;
/** The word after one of these is a folder of manifests, as in `kubectl apply -k overlays/prod`. */
const FOLDER_FLAGS = ['-f', '-k', '--filename', '--kustomize', 'kustomize', 'build', 'dir'];
const LONGEST_SEARCHED = 256 * 1024;
const MOST_FILES = 2000;

function textsIn(value: Value | undefined): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isDict(value) ? Object.values(value).flatMap(textsIn) : [];
}

function filesUnder(folder: string, found: string[] = []): string[] {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.') || found.length >= MOST_FILES) continue;
    if (entry.isDirectory()) filesUnder(join(folder, entry.name), found);
    else if (MANIFEST_OR_SCRIPT.test(entry.name)) found.push(join(folder, entry.name));
  }
  return found;
}

function findAll(word: string, mayBeFolder: boolean, searchPath: readonly string[]): string[] {
  for (const path of searchPath.flatMap((folder) => SUBFOLDERS.map((inner) => resolve(folder, inner, word)))) {
    if (isFile(path)) return [path];
    const folder = basename(path).includes('*') ? dirname(path) : mayBeFolder && path;
    // With the whole project as its input, any edit at all would count as an edit of this task.
    const holdsPlaybook = `${searchPath.at(-1)}/`.startsWith(join(folder || '', '/'));
    if (folder && isFolder(folder) && !holdsPlaybook) return filesUnder(folder);
  }
  return [];
}

/** A word of a command need not be a path that this account may read. */
function unlessUnreadable<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return fallback;
  }
}

export class NamedFiles {
  readonly #rolesPath: readonly string[];
  /** By search path and word. */
  readonly #found = new Map<string, readonly string[]>();
  readonly #texts = new Map<string, string>();
  readonly #seen = new WeakSet<Task>();

  constructor(rolesPath: readonly string[]) {
    this.#rolesPath = rolesPath;
  }

  /** `args` are rendered, as far as they could be. */
  addFor(task: Task, args: Dict, searchPath: readonly string[], files: Set<string>): void {
    const { creates, opaque, reads, finds } = traitsOf(task);
    if (creates === 'release' || !('args' in task.action)) return;
    const { type } = task.action;
    // An inline definition may be long, and names a file only in a lookup.
    const options = opaque || type !== 'module' ? Object.keys(args) : [...reads, finds?.option ?? ''];
    const texts = options.flatMap((option) => textsIn(args[option]));
    if (!this.#seen.has(task)) {
      this.#seen.add(task);
      const written = textsIn(asWritten([task.action.args.values, task.loop?.source.value ?? null]));
      texts.push(...written.filter((text) => !/\s/.test(text) || opaque || text.includes('{{')));
    }
    const folders =
      typeof args.chdir === 'string' ? [resolve(searchPath.at(-1) ?? '', args.chdir), ...searchPath] : searchPath;
    for (const text of texts) this.#addNamedIn(text, folders, files);
    if (type === 'include_role' && typeof args.name === 'string')
      this.#addRole(args.name, args.tasks_from, searchPath, files);
  }

  #addRole(name: string, tasksFrom: Value | undefined, searchPath: readonly string[], files: Set<string>): void {
    const homes = [
      ...searchPath.flatMap((folder) => [join(folder, 'roles'), dirname(folder), folder]),
      ...this.#rolesPath,
    ];
    const role = homes.map((home) => resolve(home, name)).find((folder) => isFolder(join(folder, 'tasks')));
    if (role === undefined) return;
    const entry = typeof tasksFrom === 'string' ? tasksFrom : 'main';
    this.#addNamedIn(`${entry} ${entry}.yml ${entry}.yaml`, [join(role, 'tasks'), role], files);
    // Its tasks may work out the names of these.
    for (const folder of ['files', 'templates']) {
      for (const file of this.#matches(join(role, folder), true, searchPath)) files.add(file);
    }
  }

  #addNamedIn(text: string, searchPath: readonly string[], files: Set<string>): void {
    const words = text.replace(/\{\{[^{}'"]*\}\}\//g, '').split(/[^\w./*@+-]+/);
    for (const [index, word] of words.entries()) {
      const mayBeFolder = FOLDER_FLAGS.includes(words[index - 1] ?? '');
      if (!mayBeFolder && !MANIFEST_OR_SCRIPT.test(word)) continue;
      for (const file of this.#matches(word, mayBeFolder, searchPath)) {
        if (files.has(file)) continue;
        files.add(file);
        this.#addNamedIn(this.#textOf(file), [...new Set([dirname(file), ...searchPath])], files);
      }
    }
  }

  #matches(word: string, mayBeFolder: boolean, searchPath: readonly string[]): readonly string[] {
    const key = [word, mayBeFolder, ...searchPath].join('\n');
    const found = this.#found.get(key) ?? unlessUnreadable(() => findAll(word, mayBeFolder, searchPath), []);
    this.#found.set(key, found);
    return found;
  }

  /** Empty for a file that names no other. */
  #textOf(file: string): string {
    const read = (): string => {
      const text = statSync(file).size > LONGEST_SEARCHED ? '' : readFileSync(file, 'utf8');
      return NAMES_OTHERS.test(text) ? text : '';
    };
    const text = this.#texts.get(file) ?? unlessUnreadable(read, '');
    this.#texts.set(file, text);
    return text;
  }
}
