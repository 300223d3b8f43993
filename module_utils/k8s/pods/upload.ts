/** Copying into a container. */
import { posix } from 'node:path';
import { checksumOf } from '../../builtin/content.ts';
import { ModuleError, RunbookError } from '../../errors.ts';
import { type CopiedEntry, packEntries, readEntries } from './archive.ts';
import type { Container } from './exec.ts';
import { inspectRemote, operand, runScript } from './shell.ts';

/** Entries whose paths are relative to a folder in the container. */
interface Placement {
  readonly folder: string;
  readonly entries: readonly CopiedEntry[];
  /** Whether modes and owners are copied too. */
  readonly preserve: boolean;
}

/** Paths for one `stat` or `sha256sum`, well within any limit on arguments. */
const PATHS_PER_COMMAND = 100;

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function placeAs(path: string, entries: readonly CopiedEntry[], preserve: boolean): Placement {
  const renamed = entries.map((entry) => ({ ...entry, path: posix.join(posix.basename(path), entry.path) }));
  return { folder: posix.dirname(path), entries: renamed, preserve };
}

/** Shell tests that all hold only if the container already has these entries. */
function testsFor(entries: readonly CopiedEntry[], preserve: boolean): string[] {
  const at = (entry: CopiedEntry): string => quote(operand(entry.path));
  const tests = entries.map((entry) => {
    if (entry.type === 'Directory') return `[ -d ${at(entry)} ]`;
    if (entry.type === 'File') return `[ -f ${at(entry)} ]`;
    return `[ "$(readlink ${at(entry)})" = ${quote(entry.linkpath)} ]`;
  });
  const prints = <T extends CopiedEntry>(
    command: string,
    subjects: T[],
    filter: string,
    line: (entry: T) => string,
  ): string =>
    subjects.length === 0
      ? 'true'
      : `[ "$(${command} ${subjects.map(at).join(' ')}${filter})" = ${quote(subjects.map(line).join('\n'))} ]`;
  const solid = entries.filter((entry) => entry.type !== 'SymbolicLink');
  if (preserve) {
    tests.push(prints('stat -L -c %a', solid, '', ({ mode }) => mode.toString(8)));
    // Only root can give files away, so for any other user the owner is no difference.
    tests.push(`[ "$(id -u)" != 0 ] || ${prints('stat -L -c %u:%g', solid, '', ({ uid, gid }) => `${uid}:${gid}`)}`);
  }
  const files = entries.filter((entry) => entry.type === 'File');
  // An odd name is printed escaped, with a backslash before its digest, or over several lines.
  const digests = ` | sed -n 's/^\\\\\\{0,1\\}\\([0-9a-f]\\{64\\}\\) .*/\\1/p'`;
  return [...tests, prints('sha256sum', files, digests, ({ content }) => checksumOf(content, 'sha256'))];
}

/** A container that lacks a program needed to tell is taken to differ. */
async function isInPlace(container: Container, { folder, entries, preserve }: Placement): Promise<boolean> {
  const tests = [`cd ${quote(operand(folder))}`];
  for (let start = 0; start < entries.length; start += PATHS_PER_COMMAND) {
    tests.push(...testsFor(entries.slice(start, start + PATHS_PER_COMMAND), preserve));
  }
  const script = Buffer.from(`${tests.map((test) => `${test} || exit 0\n`).join('')}echo same\n`);
  return (await runScript(container, 'head -c "$1" | sh', [String(script.length)], { stdin: [script] })) === 'same\n';
}

/** Tells whether the container was changed, or in check mode would be. */
async function place(container: Container, placement: Placement): Promise<boolean> {
  if (placement.entries.length === 0 || (await isInPlace(container, placement))) return false;
  if (container.client.context.checkMode) return true;
  const { size, bytes } = await packEntries(placement.entries);
  const attributes = placement.preserve ? '-p' : '--no-same-owner --no-same-permissions';
  const script = `mkdir -p "$1" && cd "$1" && head -c "$2" | tar -x -m ${attributes} -f -`;
  await runScript(container, script, [operand(placement.folder), String(size)], { stdin: bytes });
  return true;
}

export async function uploadContent(container: Container, text: string, remotePath: string): Promise<boolean> {
  if (remotePath.endsWith('/') || (await inspectRemote(container, remotePath)).type === 'folder') {
    throw new ModuleError('When content is specified, remote path should not be an existing directory');
  }
  const content = Buffer.from(text);
  const file: CopiedEntry = { type: 'File', path: '', content, size: content.length, mode: 0o600, uid: 0, gid: 0 };
  return place(container, placeAs(remotePath, [file], false));
}

/** As `cp -r`: into the remote path if that is a folder, else under its name. `folder/` means what is in the folder. */
export async function uploadPath(
  container: Container,
  localPath: string,
  remotePath: string,
  preserve: boolean,
): Promise<boolean> {
  const entries = readEntries(localPath, (message) => container.client.context.warn(message));
  const isFolder = entries[0]?.type === 'Directory';
  const remote = await inspectRemote(container, remotePath);
  const inside = placeAs(posix.join(remotePath, posix.basename(localPath)), entries, preserve);
  if (remote.type === 'file' && isFolder) {
    throw new RunbookError(`cannot replace the file ${remotePath} with the folder ${localPath}`);
  }
  if (remote.type !== 'folder') {
    return place(container, remotePath.endsWith('/') && !isFolder ? inside : placeAs(remotePath, entries, preserve));
  }
  if (!isFolder) return place(container, inside);

  const contents = { folder: remotePath, entries: entries.slice(1), preserve };
  if (/(^|\/)\.?$/.test(localPath)) return place(container, contents);
  // The folder may be there because this very task made it last time. It is then done, and must not nest a second copy.
  const names = contents.entries.filter(({ path }) => !path.includes('/')).length;
  if (names > 0 && remote.size === names && (await isInPlace(container, contents))) return false;
  return place(container, inside);
}
