/** What a native module can do on another host, or as another user. */
import type { Content } from './builtin/content.ts';
import type { ProcessResult } from './process.ts';
import type { Dict } from './values.ts';

export interface RemoteFile {
  /** A link to a folder counts as a folder. */
  readonly type: 'file' | 'directory' | 'other';
  /** The SHA-1 of a regular file that can be read. */
  readonly checksum: string | null;
  readonly mode: number;
  readonly size: number;
  readonly uid: number;
  readonly gid: number;
  readonly owner: string;
  readonly group: string;
}

export interface ExecuteOptions {
  readonly cwd: string;
  readonly input: Buffer | undefined;
  readonly onLine: (line: string) => void;
}

export interface RemoteHost {
  /** The environment there, with the task's over it. */
  env(): Promise<Record<string, string>>;
  probe(path: string, follow: boolean): Promise<RemoteFile | null>;
  /** Whether a pattern of file names matches any. */
  matches(pattern: string, cwd: string): Promise<boolean>;
  /** Runs a program with no shell. When it cannot start, this rejects with an error that has an `errno`. */
  execute(argv: readonly string[], options: ExecuteOptions): Promise<ProcessResult>;
  /** Puts the content in a temporary file there, for as long as `use` takes. */
  withUpload<T>(content: Content, use: (path: string) => Promise<T>): Promise<T>;
  download(path: string): AsyncIterable<Buffer>;
  /** Runs one of Ansible's own modules, without its action plugin. */
  runModule(name: string, args: Dict): Promise<Dict>;
  /** Runs a script in a login of its own. Alone among these, it needs no Python. */
  shell(script: string, input?: Buffer): Promise<ProcessResult>;
}
