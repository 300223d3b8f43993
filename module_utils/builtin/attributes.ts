import { chmodSync, lchownSync, lstatSync } from 'node:fs';
import { errorMessage, ModuleError } from '../errors.ts';
import { createFolder } from '../files.ts';
import type { ModuleResult } from '../module.ts';
import type { Params } from '../spec/types.ts';
import type { Dict } from '../values.ts';
import { type AccountKind, accountId, accountName } from './accounts.ts';
import { formatMode, PERMISSION_BITS, resolveMode } from './modes.ts';
import { missingFolders, stateOf, statsOf } from './paths.ts';

/** Documented in docs_fragments/files.yml. */
export const filesSpec = {
  mode: { type: 'raw' },
  owner: { type: 'str' },
  group: { type: 'str' },
  unsafe_writes: { type: 'bool', default: false, env: ['ANSIBLE_UNSAFE_WRITES'] },
  attributes: { type: 'str', aliases: ['attr'] },
  selevel: { type: 'str' },
  serole: { type: 'str' },
  setype: { type: 'str' },
  seuser: { type: 'str' },
} as const;

export type FileParams = Params<typeof filesSpec>;
export type Attributes = Pick<FileParams, 'mode' | 'owner' | 'group'>;

/** What differs about a path, in the shape of a diff. */
export interface Changes {
  readonly before: Dict;
  readonly after: Dict;
}

export function noChanges(): Changes {
  return { before: {}, after: {} };
}

export function hasChanges(changes: Changes): boolean {
  return Object.keys(changes.after).length > 0;
}

export function refuseOptions(params: Readonly<Record<string, unknown>>, names: readonly string[], hint: string): void {
  const given = names.filter((name) => params[name]);
  if (given.length > 0) throw new ModuleError(`runbook does not support the option ${given.join(', ')}`, { hint });
}

/** Wraps a module that touches files: refuses the file options that we lack, and fails the task on a system error. */
export function fileTask<P extends Readonly<Record<string, unknown>>, C>(
  run: (params: P, context: C) => Promise<ModuleResult> | ModuleResult,
): (params: P, context: C) => Promise<ModuleResult> {
  return async (params, context) => {
    const unsupported = ['attributes', 'selevel', 'serole', 'setype', 'seuser'];
    refuseOptions(params, unsupported, 'Run chattr or chcon with the command module.');
    try {
      return await run(params, context);
    } catch (error) {
      throw error instanceof Error && 'syscall' in error
        ? new ModuleError(errorMessage(error), { cause: error })
        : error;
    }
  };
}

function wantedId(kind: AccountKind, name: string | undefined): number | undefined {
  const id = name ? accountId(kind, name) : undefined;
  if (name && id === undefined) {
    throw new ModuleError(`${kind === 'user' ? 'chown' : 'chgrp'} failed: failed to look up ${kind} ${name}`);
  }
  return id;
}

/** Sets the owner, group and mode of the path itself. A link has no mode of its own. */
export function applyAttributes(path: string, wanted: Attributes, checkMode: boolean): Changes {
  const stats = lstatSync(path);
  const current = stats.mode & PERMISSION_BITS;
  const uid = wantedId('user', wanted.owner) ?? stats.uid;
  const gid = wantedId('group', wanted.group) ?? stats.gid;
  const keepsMode = wanted.mode === undefined || stats.isSymbolicLink();
  const mode = keepsMode ? current : resolveMode(wanted.mode, current, stats.isDirectory());
  const changes = noChanges();
  const sides = {
    owner: [stats.uid, uid],
    group: [stats.gid, gid],
    mode: [formatMode(current), formatMode(mode)],
  } as const;
  for (const [name, [before, after]] of Object.entries(sides)) {
    if (before !== after) [changes.before[name], changes.after[name]] = [before, after];
  }
  if (checkMode || !hasChanges(changes)) return changes;
  if (uid !== stats.uid || gid !== stats.gid) lchownSync(path, uid, gid);
  // After the change of owner, which clears the set-id bits.
  if (!keepsMode) chmodSync(path, mode);
  return changes;
}

/** Creates a folder and its missing parents, giving each new one these attributes. */
export function makeFolders(folder: string, attributes: Attributes = {}): Changes {
  const created = missingFolders(folder);
  createFolder(folder);
  // Innermost first, since a mode may shut us out of the parent.
  return created.reverse().map((path) => applyAttributes(path, attributes, false))[0] ?? noChanges();
}

/** The keys that Ansible adds to every result that names an existing path. */
export function describePath(path: string): Dict {
  const stats = statsOf(path, true) && statsOf(path);
  if (!stats) return {};
  const { uid, gid, size } = stats;
  const [owner, group] = [accountName('user', uid) ?? String(uid), accountName('group', gid) ?? String(gid)];
  return { uid, gid, owner, group, mode: formatMode(stats.mode), state: stateOf(stats), size };
}

/** Adds keys to the result of a failure. Any other error comes back as it is. */
export function withResult(error: unknown, result: Readonly<Record<string, unknown>>): unknown {
  if (!(error instanceof ModuleError)) return error;
  return new ModuleError(error.message, {
    cause: error.cause,
    hint: error.hint,
    result: { ...result, ...error.result },
  });
}
