/** Unpacking an archive that a container sent, and that therefore cannot be trusted. */
import type { ReadEntry } from 'tar';
import { RunbookError } from '../../errors.ts';

export function leavesFolder(path: string): boolean {
  return path.startsWith('/') || path.split('/').includes('..');
}

/** Unpacks files and folders into an empty folder. Gives the names of the rest, such as links, which it leaves out. */
export async function unpack(archive: string, folder: string): Promise<string[]> {
  const { extract } = await import('tar');
  const omitted: string[] = [];
  let escaping: string | undefined;
  const filter = (path: string, details: unknown): boolean => {
    const entry = details as ReadEntry;
    if (leavesFolder(path) || (entry.type === 'Link' && leavesFolder(entry.linkpath ?? ''))) escaping ??= path;
    const wanted = ['File', 'OldFile', 'ContiguousFile', 'Link', 'Directory'].includes(entry.type);
    if (!wanted) omitted.push(path.replace(/^\.\//, ''));
    entry.mode = 0o700;
    return wanted && escaping === undefined;
  };
  await extract({ file: archive, cwd: folder, strict: true, preserveOwner: false, filter });
  if (escaping !== undefined) throw new RunbookError(`the container sent '${escaping}', which is outside the folder`);
  return omitted;
}
