/** Private folders. They may hold secrets, so they are removed even when a second interrupt ends the process. */
import { mkdtempSync, rmSync } from 'node:fs';

const folders = new Set<string>();

function removeAll(): void {
  for (const folder of folders) removeTemporaryFolder(folder);
}

/** The folder's path is `prefix` and six random characters. */
export function createTemporaryFolder(prefix: string): string {
  const folder = mkdtempSync(prefix);
  if (folders.size === 0) process.once('exit', removeAll);
  folders.add(folder);
  return folder;
}

export function removeTemporaryFolder(folder: string): void {
  folders.delete(folder);
  if (folders.size === 0) process.off('exit', removeAll);
  rmSync(folder, { recursive: true, force: true });
}
