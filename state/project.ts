/** Tells one project from another that has the same playbook name, and knows it again in another clone. */
import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isFile, readText } from '../module_utils/files.ts';
import type { ProjectIdentity, StateRecord, StoredProject } from './record.ts';

export interface ProjectPlace {
  /** Absolute paths. */
  readonly playbooks: readonly string[];
  /** The files, folders and host lists of the inventory. */
  readonly inventory: readonly string[];
  /** Of a state in a file. A project that is moved together with its state stays the same project. */
  readonly stateFolder: string | undefined;
}

function repositoryOf(file: string): string | undefined {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return undefined;
}

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** In a worktree or a submodule, `.git` is a file that points to the folder. */
function gitConfig(repository: string): string {
  const follow = (folder: string, file: string): string =>
    isFile(file) ? resolve(folder, readText(file).replace('gitdir:', '').trim()) : file;
  const own = follow(repository, join(repository, '.git'));
  const common = isFile(join(own, 'commondir')) ? follow(own, join(own, 'commondir')) : own;
  return isFile(join(common, 'config')) ? readText(join(common, 'config')) : '';
}

/** The same over SSH and HTTPS, and without the token that a CI job's URL holds. A local one is an absolute path. */
function remoteOf(repository: string): string | undefined {
  const remotes = gitConfig(repository)
    .split(/^\s*(?=\[)/m)
    .filter((section) => section.startsWith('[remote '));
  const section = remotes.find((each) => each.startsWith('[remote "origin"]')) ?? remotes[0];
  const url = /^\s*url\s*=\s*"?(.*?)"?\s*$/m.exec(section ?? '')?.[1]?.replace(/^file:\/\//, '');
  if (!url) return undefined;
  const [, host, path] = /^(?:\w+:\/\/)?(?:[^/]*@)?([^/:@]+)(?::\d+\/|:|\/)(.*)$/.exec(url) ?? [];
  const place = url.includes(':') && host ? `${host}/${path}`.toLowerCase() : real(resolve(repository, url));
  return place.replace(/\/?(?:\.git)?\/?$/, '');
}

export class Project {
  /** Its key among the record's projects. */
  readonly id: string;
  readonly stored: StoredProject;
  /** The folder of the repository, or else of the playbook. */
  readonly root: string;
  readonly inventory: string | undefined;

  /** Adds the project to the record if it is new there. */
  constructor(record: StateRecord, { playbooks, inventory, stateFolder }: ProjectPlace) {
    const [first = ''] = playbooks;
    const repository = repositoryOf(first);
    this.root = repository ?? dirname(first);
    const root = real(this.root);
    const base = stateFolder && real(stateFolder);
    const nameOf = (file: string): string => relative(repositoryOf(file) ?? dirname(file), file) || basename(file);
    const identity: ProjectIdentity = {
      playbook: playbooks.map(nameOf).join(' '),
      folder: base ? relative(base, root) || '.' : root,
      remote: repository && remoteOf(repository),
    };
    const isSame = ({ playbook, folder, remote }: StoredProject): boolean => {
      const there = resolve(base ?? '/', folder);
      if (playbook !== identity.playbook) return false;
      // A local clone has the folder of its original as its remote.
      if (identity.remote === there || remote === root) return true;
      // A CI machine checks out one repository after another in the same folder.
      return remote && identity.remote ? remote === identity.remote : there === root;
    };
    const [id = randomBytes(4).toString('hex'), known] = [...record.projects].find(([, each]) => isSame(each)) ?? [];
    this.id = id;
    this.stored = known ?? { ...identity, revision: 0, tasks: new Map() };
    if (known?.folder === identity.folder && !known.remote) Object.assign(known, { remote: identity.remote });
    record.projects.set(id, this.stored);
    const sources = inventory.map((source) => (isAbsolute(source) ? relative(root, real(source)) || '.' : source));
    this.inventory = sources.sort().join(' ') || undefined;
  }
}
