/** Copying out of a container. Everything arrives in a private folder first, so a failed copy changes nothing. */
import { closeSync, mkdirSync, openSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { checksumAt } from '../../builtin/content.ts';
import { followLink, isInside, listTree, statsOf, temporaryRoot, withTemporaryFolder } from '../../builtin/paths.ts';
import { writeFile } from '../../builtin/write.ts';
import { ModuleError, RunbookError } from '../../errors.ts';
import { createFolder, isFolder } from '../../files.ts';
import type { RunContext } from '../../module.ts';
import type { Container } from './exec.ts';
import { inspectRemote, listRemote, operand, runScript } from './shell.ts';
import { leavesFolder, unpack } from './unpack.ts';

interface Copy {
  readonly from: string;
  readonly to: string;
}

async function receive(container: Container, script: string, remotePath: string, file: string): Promise<void> {
  const descriptor = openSync(file, 'w', 0o600);
  try {
    await runScript(container, script, [operand(remotePath)], { stdout: (data) => writeFileSync(descriptor, data) });
  } finally {
    closeSync(descriptor);
  }
}

/** Minimal images have no tar. Gives the names of what it leaves out, as `unpack` does. */
async function receiveEach(container: Container, remotePath: string, staged: string): Promise<string[]> {
  const omitted: string[] = [];
  for (const { type, path } of await listRemote(container, remotePath)) {
    if (leavesFolder(path)) throw new RunbookError(`the container sent '${path}', which is outside the folder`);
    if (type === 'folder') mkdirSync(join(staged, path));
    else if (type === 'file') await receive(container, 'cat "$1"', `${remotePath}/${path}`, join(staged, path));
    else omitted.push(path);
  }
  return omitted;
}

function isDone({ from, to }: Copy): boolean {
  return isFolder(from) ? isFolder(to) : checksumAt(from) === checksumAt(to);
}

function copiesOf(staged: string, target: string): Copy[] {
  return [staged, ...listTree(staged)].map((from) => ({ from, to: join(target, relative(staged, from)) }));
}

/** The container chooses the names, so it could aim one at a link that is already in the target. */
function refuseEscapes(copies: readonly Copy[], target: string): void {
  for (const { from, to } of copies) {
    if (isFolder(from) && isFolder(to) && !isInside(realpathSync(target), realpathSync(to))) {
      throw new RunbookError(`${to} is a link that leads outside ${target}`);
    }
  }
}

async function install(copies: readonly Copy[], context: RunContext): Promise<boolean> {
  const needed = copies.filter((copy) => !isDone(copy));
  const clash = needed.find(({ from, to }) => statsOf(to) && isFolder(from) !== isFolder(to));
  if (clash) throw new RunbookError(`cannot replace ${clash.to} with a ${isFolder(clash.from) ? 'folder' : 'file'}`);
  for (const { from, to } of context.checkMode ? [] : needed) {
    createFolder(isFolder(from) ? to : dirname(to));
    if (!isFolder(from)) await writeFile(to, { file: from }, {}, context);
  }
  return needed.length > 0;
}

function folderCopies(staged: string, remotePath: string, localPath: string): Copy[] {
  const direct = copiesOf(staged, localPath);
  // The local folder may be there because this very task made it last time, and must not get a second copy inside.
  const isRerun = (): boolean =>
    direct.length > 1 && readdirSync(localPath).length === readdirSync(staged).length && direct.every(isDone);
  const nests = isFolder(localPath) && !/(^|\/)\.{0,2}$/.test(remotePath) && !isRerun();
  const target = nests ? join(localPath, posix.basename(remotePath)) : localPath;
  const copies = copiesOf(staged, target);
  refuseEscapes(copies, target);
  return copies;
}

/** As `cp -r`, from the container. Tells whether anything local was changed, or in check mode would be. */
export async function download(container: Container, remotePath: string, localPath: string): Promise<boolean> {
  const { context } = container.client;
  const remote = await inspectRemote(container, remotePath);
  if (remote.type === 'absent') throw new ModuleError(`${remotePath} does not exist in remote pod filesystem`);
  return withTemporaryFolder(temporaryRoot(context), async (folder) => {
    const received = join(folder, 'received');
    if (remote.type === 'file') {
      await receive(container, 'cat "$1"', remotePath, received);
      const intoFolder = isFolder(localPath) || localPath.endsWith('/');
      const to = followLink(intoFolder ? join(localPath, posix.basename(remotePath)) : localPath);
      return install([{ from: received, to }], context);
    }
    const staged = join(folder, 'unpacked');
    mkdirSync(staged);
    if (remote.hasTar) await receive(container, 'cd "$1" && tar -c -f - .', remotePath, received);
    const omitted = await (remote.hasTar ? unpack(received, staged) : receiveEach(container, remotePath, staged));
    if (omitted.length > 0) context.warn(`Links and special files were not copied: ${omitted.join(', ')}`);
    return install(folderCopies(staged, remotePath, localPath), context);
  });
}
