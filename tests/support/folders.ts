import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

let root: string | undefined;

/** A new folder holding these files, removed when the test process ends. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}): string {
  if (root === undefined) {
    const created = realpathSync(mkdtempSync(join(tmpdir(), 'runbook-test-')));
    process.once('exit', () => rmSync(created, { recursive: true, force: true }));
    root = created;
  }
  const folder = mkdtempSync(join(root, 'f'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
