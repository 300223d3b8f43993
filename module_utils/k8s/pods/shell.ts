/** The small shell scripts that a copy runs in a container. Paths reach them as arguments or quoted. */
import { RunbookError } from '../../errors.ts';
import { type Container, execute, type Streams } from './exec.ts';

/** GNU tar exits with 1 for these, though the archive is whole. */
const HARMLESS = /^tar: .*(file changed as we read it|socket ignored)$/;

/** Runs a script with `$1`, `$2`, ... set, and gives what it printed unless `stdout` takes that. */
export async function runScript(
  container: Container,
  script: string,
  args: readonly string[],
  { stdin, stdout }: Partial<Streams> = {},
): Promise<string> {
  const [output, errors]: [Buffer[], Buffer[]] = [[], []];
  const code = await execute(container, ['sh', '-c', script, 'sh', ...args], {
    stdin,
    stdout: stdout ?? ((data) => output.push(data)),
    stderr: (data) => errors.push(data),
  });
  const complaint = Buffer.concat(errors).toString().trim();
  if (code !== 0 && !(code === 1 && complaint.split('\n').every((line) => HARMLESS.test(line)))) {
    throw new RunbookError(complaint || `a command in the container exited with ${code}`);
  }
  return Buffer.concat(output).toString();
}

/** A relative path is given a leading `./`, so that no program takes it for an option. */
export function operand(path: string): string {
  return path.startsWith('/') ? path : `./${path}`;
}

export type RemotePath =
  | { readonly type: 'absent' }
  | { readonly type: 'file' }
  | { readonly type: 'folder'; readonly size: number; readonly hasTar: boolean };

/** What is at a path, following links. A folder's size is the number of names in it. */
export async function inspectRemote(container: Container, path: string): Promise<RemotePath> {
  const script = `if [ -d "$1" ]; then
    n=0; for f in "$1"/* "$1"/.[!.]* "$1"/..?*; do if [ -e "$f" ] || [ -L "$f" ]; then n=$((n + 1)); fi; done
    echo $n; if command -v tar >/dev/null; then echo tar; fi
  elif [ -e "$1" ]; then echo file; else echo absent; fi`;
  const answer = (await runScript(container, script, [operand(path)])).trim();
  if (answer === 'file' || answer === 'absent') return { type: answer };
  return { type: 'folder', size: Number.parseInt(answer, 10), hasTar: answer.endsWith('tar') };
}

/** All that is in a folder, parents first, with the shell alone. The type is `folder`, `file` or `other`. */
export async function listRemote(container: Container, folder: string): Promise<{ type: string; path: string }[]> {
  const script = String.raw`walk() {
    [ -r "$1" ] || { echo "cannot read $1" >&2; exit 2; }
    for f in "$1"/* "$1"/.[!.]* "$1"/..?*; do
      if [ -L "$f" ]; then printf 'other %s\0' "$f"
      elif [ -d "$f" ]; then printf 'folder %s\0' "$f"; walk "$f"
      elif [ -f "$f" ]; then printf 'file %s\0' "$f"
      elif [ -e "$f" ]; then printf 'other %s\0' "$f"; fi
    done
  }; cd "$1" && walk .`;
  const listing = await runScript(container, script, [operand(folder)]);
  return [...listing.matchAll(/(\w+) \.\/([^\0]+)\0/g)].map(([, type = '', path = '']) => ({ type, path }));
}
