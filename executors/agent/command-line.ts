/** The command that opens a shell on a target: `ssh`, then `sudo` or `su`. Names and values stay single words. */
import { join, quote, split } from 'shlex';
import { errorMessage, RunbookError } from '../../module_utils/errors.ts';
import type { Access, Become, SshSettings } from '../executor.ts';

export const PASSWORD_PROMPT = '[runbook] become password:';

/** `ssh` hands these to a shell in a ProxyCommand, and reads a leading dash as an option. */
function checkName(what: string, value: string | undefined): void {
  if (value === undefined) return;
  if (/^[^-\s'"`$;&|<>(){}][^\s'"`$;&|<>(){}]*\$?$/.test(value) && !/\p{Cc}/u.test(value)) return;
  throw new RunbookError(`${JSON.stringify(value)} cannot be ${what}`, {
    hint: 'It must not start with a dash, or hold spaces, quotes or the punctuation of a shell.',
  });
}

/** Call before any route, since Ansible's own plugins put these names into commands too. */
export function checkNames({ ssh, become }: Access): void {
  checkName('the address of a host', ssh?.address);
  for (const user of [ssh?.user, become?.user]) checkName('the name of a user', user);
}

function words(what: string, line: string): string[] {
  try {
    return split(line);
  } catch (cause) {
    throw new RunbookError(`Could not read ${what}: ${errorMessage(cause)}`, { cause });
  }
}

export function sshCommand(ssh: SshSettings, timeoutSeconds: number, useTty: boolean, script: string): string[] {
  const { address, user, port, privateKey, hostKeyChecking, executable, options } = ssh;
  return [
    executable,
    useTty ? '-tt' : '-T',
    ...(port === undefined ? [] : ['-p', String(port)]),
    ...(user === undefined ? [] : ['-l', user]),
    ...(privateKey === undefined ? [] : ['-i', privateKey]),
    ...(hostKeyChecking ? [] : ['-o', 'StrictHostKeyChecking=no']),
    // A master would outlive the run, and keep a login that `reset_connection` means to end. One that exists is used.
    '-oControlMaster=no',
    ...options.flatMap((line) => words('the options for ssh', line)),
    // For each option the first value counts, so these are only defaults.
    ...[
      'KbdInteractiveAuthentication=no',
      'PasswordAuthentication=no',
      `ConnectTimeout=${timeoutSeconds}`,
      'ServerAliveInterval=30',
    ].flatMap((option) => ['-o', option]),
    '--',
    address,
    // The login shell may be any.
    join(['/bin/sh', '-c', script]),
  ];
}

/** A line of shell that runs `script` as the other user. It never holds the password. */
export function asUser({ method, user, executable, flags, password }: Become, script: string): string {
  const program = words('become_exe', executable ?? method);
  const given = words('become_flags', flags ?? (method === 'sudo' ? '-H -S -n' : ''));
  if (method === 'su') return join([...program, ...given, user, '-c', `/bin/sh -c ${quote(script)}`]);
  const asking = given.filter((flag) => flag !== '-n' && flag !== '--non-interactive');
  const options = password === undefined ? [...asking, '-n'] : [...asking, '-S', '-p', PASSWORD_PROMPT];
  return join([...program, ...options, '-u', user, '/bin/sh', '-c', script]);
}

/** The order in which Ansible discovers an interpreter. */
const PYTHONS =
  'python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 python3.8 python3.7 /usr/bin/python3 python3';

/** A line of shell that starts Python with this program. */
export function pythonCommand(
  interpreter: string | undefined,
  env: Readonly<Record<string, string>>,
  code: string,
): string {
  const start = join(['exec', 'env', ...Object.entries(env).map(([name, value]) => `${name}=${value}`)]);
  if (interpreter !== undefined)
    return `${start} ${join([...words('ansible_python_interpreter', interpreter), '-c', code])}`;
  return `for p in ${PYTHONS}; do command -v $p >/dev/null && ${start} $p -c ${quote(code)}; done; exit 127`;
}
