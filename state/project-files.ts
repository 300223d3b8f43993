/** Which of the files that tasks read are the project's own text, and whether they have been edited. */
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isFile } from '../module_utils/files.ts';
import { withoutCredentials } from '../module_utils/redaction.ts';
import type { RunReads } from '../runner/tracking/inputs.ts';

/** In a longer file, only the lines that name an object count. */
const LONGEST_WHOLE = 64 * 1024;

const isWithin = (folder: string, path: string): boolean => join(path, '/').startsWith(join(folder, '/'));

/** A file that cannot be read tells nothing, as if it were not there. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function remembered<T>(cache: Map<string, T>, key: string, find: () => T): T {
  if (!cache.has(key)) cache.set(key, find());
  return cache.get(key) as T;
}

export class ProjectFiles {
  readonly #root: string;
  readonly #folders: readonly string[];
  readonly #reads: RunReads;
  readonly #started: number;
  readonly #runTime = new Map<string, string | undefined>();
  readonly #texts = new Map<string, string | undefined>();
  readonly #digests = new Map<string, string | undefined>();

  constructor(root: string, cwd: string, reads: RunReads, started: number) {
    this.#root = root;
    // Outside a repository, `playbooks/site.yaml` shows that the project starts in the current folder.
    const isAbove = [root, dirname(root), dirname(dirname(root))].includes(cwd) && cwd !== dirname(cwd);
    this.#folders = isAbove ? [root, cwd] : [root];
    this.#reads = reads;
    this.#started = started;
  }

  /** Why a file or pattern is run-time data, if it is. */
  runTime(path: string): string | undefined {
    return remembered(this.#runTime, path, () => {
      const folders = [...this.#folders, ...this.#reads.folders];
      if (!folders.some((folder) => isWithin(folder, path))) return `${basename(path)} from outside the project`;
      const listed = /[*?[]/.test(basename(path)) && !folders.includes(dirname(path)) ? dirname(path) : path;
      const changed = attempt(() => statSync(listed).ctimeMs > this.#started && !folders.includes(listed));
      const holdsWritten =
        !folders.includes(listed) && [...this.#reads.written.keys()].some((each) => isWithin(listed, each));
      return changed || holdsWritten || this.#writerOf(path) ? `${basename(path)}, which the run writes` : undefined;
    });
  }

  /** The project's own files among these, with those that any others were made from. Each is relative to the root. */
  sources(paths: Iterable<string>): string[] {
    const all = new Set(paths);
    for (const path of all) for (const source of this.#writerOf(path) ?? []) all.add(source);
    return [...all].filter((path) => isFile(path) && !this.runTime(path)).map((path) => relative(this.#root, path));
  }

  /** `undefined` for a file that is gone, or that is the project's own no longer. */
  digest(source: string): string | undefined {
    return remembered(this.#digests, source, () => {
      const text = this.text(source);
      if (text === undefined) return undefined;
      const lines = text.length > LONGEST_WHOLE ? (text.match(/\b(?:kind|name)"?:[^\n,]*/g) ?? []).join('\n') : text;
      return createHash('sha256').update(withoutCredentials(lines)).digest('hex').slice(0, 12);
    });
  }

  text(source: string): string | undefined {
    const path = resolve(this.#root, source);
    return remembered(this.#texts, path, () =>
      this.runTime(path) ? undefined : attempt(() => readFileSync(path, 'utf8')),
    );
  }

  #writerOf(path: string): ReadonlySet<string> | undefined {
    const { written, folders } = this.#reads;
    // A `dest` that is a folder stands for all that is in it, unless that is the project itself.
    for (let place = path; place !== dirname(place) && !folders.has(place); place = dirname(place)) {
      if (written.has(place)) return written.get(place);
      if (this.#folders.includes(place)) break;
    }
    return undefined;
  }
}
