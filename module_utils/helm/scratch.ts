import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A private folder, made on first use, for downloads and for credentials that helm takes only from a file. */
export class Scratch {
  #root: string | undefined;

  /** A new empty folder. */
  folder(): string {
    if (this.#root === undefined) {
      this.#root = mkdtempSync(join(tmpdir(), 'runbook-helm-'));
      open.add(this);
      // A second Ctrl-C exits without unwinding.
      if (open.size === 1) process.once('exit', removeAll);
    }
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
    if (this.#root !== undefined) rmSync(this.#root, { recursive: true, force: true });
    this.#root = undefined;
    if (open.delete(this) && open.size === 0) process.off('exit', removeAll);
  }
}

const open = new Set<Scratch>();

function removeAll(): void {
  for (const scratch of open) scratch.remove();
}
