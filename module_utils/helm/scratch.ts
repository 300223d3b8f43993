import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createTemporaryFolder, removeTemporaryFolder } from '../temporary-folders.ts';

/** A private folder, made on first use, for downloads and for credentials that helm takes only from a file. */
export class Scratch {
  #root: string | undefined;

  /** A new empty folder. */
  folder(): string {
    this.#root ??= createTemporaryFolder(join(tmpdir(), 'runbook-helm-'));
    return mkdtempSync(join(this.#root, 'f'));
  }

  /** Writes a file that only its owner can read, and gives its path. */
  file(name: string, content: string, folder: string = this.folder()): string {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  remove(): void {
    if (this.#root !== undefined) removeTemporaryFolder(this.#root);
    this.#root = undefined;
  }
}
