import { randomBytes } from 'node:crypto';
import {
  linkSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  applyAttributes,
  type Changes,
  describePath,
  filesSpec,
  fileTask,
  hasChanges,
  makeFolders,
  noChanges,
  withResult,
} from '../../module_utils/builtin/attributes.ts';
import { followLink, listTree, type PathState, stateOf, statsOf } from '../../module_utils/builtin/paths.ts';
import { parseLocalTime } from '../../module_utils/builtin/times.ts';
import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { isFolder } from '../../module_utils/files.ts';
import { defineModule, type ModuleContext, type ModuleResult } from '../../module_utils/module.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';
import type { Value } from '../../module_utils/values.ts';

const spec = joinSpecs(filesSpec, {
  path: { type: 'path', required: true, aliases: ['dest', 'name'] },
  state: { type: 'str', choices: ['absent', 'directory', 'file', 'hard', 'link', 'touch'] },
  src: { type: 'path' },
  recurse: { type: 'bool', default: false },
  force: { type: 'bool', default: false },
  follow: { type: 'bool', default: true },
  modification_time: { type: 'str' },
  modification_time_format: { type: 'str', default: '%Y%m%d%H%M.%S' },
  access_time: { type: 'str' },
  access_time_format: { type: 'str', default: '%Y%m%d%H%M.%S' },
});

type FileParams = Params<typeof spec>;

/** One run of the module. Each step notes in `changes` what it altered. */
interface Job {
  readonly params: FileParams;
  readonly context: ModuleContext;
  readonly path: string;
  readonly changes: Changes;
}

function note({ changes }: Job, key: string, before: Value, after: Value): void {
  [changes.before[key], changes.after[key]] = [before, after];
}

function merge(job: Job, { before, after }: Changes): void {
  Object.assign(job.changes.before, before);
  Object.assign(job.changes.after, after);
}

function applyTimes(job: Job, path: string): void {
  const { params, context } = job;
  const stats = statSync(path);
  const wanted = (key: 'atime' | 'mtime', option: 'access_time' | 'modification_time'): number => {
    const current = stats[`${key}Ms`] / 1000;
    const text = params[option] ?? (params.state === 'touch' ? 'now' : 'preserve');
    if (text === 'preserve') return current;
    const time = text === 'now' ? context.clock.now() / 1000 : parseLocalTime(text, params[`${option}_format`]);
    if (time !== current || text === 'now') note(job, key, current, time);
    return time;
  };
  const [atime, mtime] = [wanted('atime', 'access_time'), wanted('mtime', 'modification_time')];
  const differs = atime !== stats.atimeMs / 1000 || mtime !== stats.mtimeMs / 1000;
  if (differs && !context.checkMode) utimesSync(path, atime, mtime);
}

function target({ params, path }: Job): string {
  return params.follow ? followLink(path) : path;
}

function adjust(job: Job, path: string): void {
  const stats = statsOf(path);
  if (!stats) return;
  merge(job, applyAttributes(path, job.params, job.context.checkMode));
  if (!stats.isSymbolicLink()) applyTimes(job, path);
}

function ensureAbsent(job: Job): void {
  const state = stateOf(statsOf(job.path));
  if (state === 'absent') return;
  if (job.path === '/') throw new ModuleError('refusing to remove /');
  note(job, 'state', state, 'absent');
  if (state === 'directory' && job.context.diffMode) {
    const tree = listTree(job.path);
    job.changes.before.path_content = {
      directories: tree.filter(isFolder),
      files: tree.filter((path) => !isFolder(path)),
    };
  }
  if (!job.context.checkMode) rmSync(job.path, { recursive: true });
}

function ensureFile(job: Job): void {
  const state = stateOf(statsOf(target(job)));
  if (state !== 'file' && state !== 'hard') {
    throw new ModuleError(`file (${job.params.path}) is ${state}, cannot continue`, { result: { state } });
  }
  adjust(job, target(job));
}

function ensureDirectory(job: Job): void {
  const path = target(job);
  const state = stateOf(statsOf(path));
  if (state === 'absent') {
    note(job, 'state', state, 'directory');
    if (!job.context.checkMode) merge(job, makeFolders(path, job.params));
  } else if (state !== 'directory') {
    throw new ModuleError(`${job.params.path} already exists as a ${state}`);
  }
  adjust(job, path);
  if (!job.params.recurse || state === 'absent') return;
  const inner = { ...job, changes: noChanges() };
  for (const child of listTree(path)) {
    adjust(inner, child);
    if (job.params.follow && followLink(child) !== child) adjust(inner, followLink(child));
  }
  if (hasChanges(inner.changes) && !hasChanges(job.changes)) note(job, 'contents', 'differ', 'as asked');
}

function ensureTouched(job: Job): void {
  if (!statsOf(target(job))) {
    note(job, 'state', 'absent', 'touch');
    try {
      if (!job.context.checkMode) writeFileSync(job.path, '', { flag: 'a' });
    } catch (cause) {
      throw new ModuleError('Error, could not touch target.', { cause, hint: errorMessage(cause) });
    }
  }
  adjust(job, target(job));
}

/** Puts a link in place of whatever is there, in one step. */
function replaceWithLink({ path, context }: Job, state: PathState, link: (at: string) => void): void {
  if (context.checkMode) return;
  if (state === 'absent') return link(path);
  const staged = join(dirname(path), `.runbook-${randomBytes(6).toString('hex')}`);
  link(staged);
  try {
    if (state === 'directory') rmdirSync(path);
    renameSync(staged, path);
  } finally {
    rmSync(staged, { force: true });
  }
}

function ensureSymlink(job: Job, src: string): void {
  const { params, path, context } = job;
  const state = stateOf(statsOf(path));
  const pointee = resolve(dirname(path), src);
  if (params.src && !params.force && !context.checkMode && !statsOf(pointee, true)) {
    const msg = `src file does not exist, use 'force=yes' if you really want to create the link: ${pointee}`;
    throw new ModuleError(msg, { result: { src } });
  }
  if (state !== 'absent' && state !== 'link' && !params.force) {
    throw new ModuleError(`refusing to convert from ${state} to symlink for ${params.path}`);
  }
  if (state === 'directory' && readdirSync(path).length > 0) {
    throw new ModuleError(`the directory ${params.path} is not empty, refusing to convert it`);
  }
  if (state !== 'link') note(job, 'state', state, 'link');
  else if (readlinkSync(path) !== src) note(job, 'src', readlinkSync(path), src);
  if (hasChanges(job.changes)) replaceWithLink(job, state, (at) => symlinkSync(src, at));
  adjust(job, target(job));
}

function ensureHardLink(job: Job, src: string): void {
  const { params, path, context } = job;
  const source = resolve(context.cwd, src);
  const [original, current] = [statsOf(source, true), statsOf(path)];
  if (!original && !context.checkMode) throw new ModuleError('src does not exist', { result: { src } });
  if (!current || current.ino !== original?.ino || current.dev !== original.dev) {
    const state = stateOf(current);
    if (current && !params.force)
      throw new ModuleError(`Cannot link, ${state} exists at destination`, { result: { src } });
    note(job, 'state', state, 'hard');
    replaceWithLink(job, state, (at) => linkSync(followLink(source), at));
  }
  adjust(job, path);
}

function ensureLink(job: Job, kind: 'link' | 'hard'): string {
  const current = stateOf(statsOf(job.path));
  const kept = current !== kind ? undefined : kind === 'link' ? readlinkSync(job.path) : job.path;
  const src = job.params.src ?? kept;
  if (src === undefined)
    throw new ModuleError(`src is required for creating new ${kind === 'link' ? 'symlinks' : 'hardlinks'}`);
  (kind === 'link' ? ensureSymlink : ensureHardLink)(job, src);
  return src;
}

const steps = { absent: ensureAbsent, file: ensureFile, directory: ensureDirectory, touch: ensureTouched };

function converge(job: Job): ModuleResult {
  const { params, path, changes, context } = job;
  const current = stateOf(statsOf(path));
  const state = params.state ?? (current !== 'absent' ? current : params.recurse ? 'directory' : 'file');
  const isLink = state === 'link' || state === 'hard';
  if (params.recurse && state !== 'directory') throw new ModuleError("recurse option requires state to be 'directory'");
  if (params.src && !isLink) throw new ModuleError("src option requires state to be 'link' or 'hard'");
  const src = isLink ? ensureLink(job, state) : undefined;
  if (!isLink) steps[state](job);
  const followed = (state === 'file' || state === 'directory') && target(job) !== path;
  const shown = followed ? target(job) : params.path;
  const diff = { before: { path: shown, ...changes.before }, after: { path: shown, ...changes.after } };
  return {
    changed: hasChanges(changes),
    [isLink || state === 'touch' ? 'dest' : 'path']: shown,
    src,
    ...describePath(followed ? shown : path),
    ...(state === 'absent' && { state }),
    diff: context.diffMode && hasChanges(changes) ? diff : undefined,
  };
}

export default defineModule({
  name: 'file',
  spec,
  checkMode: 'full',
  run: fileTask((params, context) => {
    // An empty path would resolve to the playbook's own folder.
    if (params.path === '') {
      if (params.state === 'absent') return { changed: false, path: '', state: 'absent' };
      throw new ModuleError('path is empty');
    }
    const path = resolve(context.cwd, params.path);
    try {
      return converge({ params, context, path, changes: noChanges() });
    } catch (error) {
      throw withResult(error, { path: params.path, ...describePath(path) });
    }
  }),
});
