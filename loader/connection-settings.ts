/** How to reach hosts and change user, where neither a variable nor a keyword says. */
import { convert } from '../module_utils/spec/convert.ts';

/** Each has a flag of `ansible-playbook`, which outranks ansible.cfg. */
export interface ConnectionFlags {
  readonly user?: string | undefined;
  readonly privateKey?: string | undefined;
  readonly timeout?: number | undefined;
  readonly sshCommonArgs?: string | undefined;
  readonly sshExtraArgs?: string | undefined;
  readonly scpExtraArgs?: string | undefined;
  readonly sftpExtraArgs?: string | undefined;
  readonly askPass?: boolean | undefined;
  readonly connectionPasswordFile?: string | undefined;
  readonly become?: boolean | undefined;
  readonly becomeUser?: string | undefined;
  readonly becomeMethod?: string | undefined;
  readonly askBecomePass?: boolean | undefined;
  readonly becomePasswordFile?: string | undefined;
}

export interface ConnectionSettings extends ConnectionFlags {
  readonly port?: number | undefined;
  readonly hostKeyChecking?: boolean | undefined;
  readonly sshArgs?: string | undefined;
  readonly sshExecutable?: string | undefined;
  readonly retries?: number | undefined;
  readonly useTty?: boolean | undefined;
  readonly interpreter?: string | undefined;
  readonly remoteTmp?: string | undefined;
  readonly becomeExe?: string | undefined;
  readonly becomeFlags?: string | undefined;
  /** What was typed, or read from the password files. */
  readonly password?: string | undefined;
  readonly becomePassword?: string | undefined;
}

/** Reads `section.key` from ansible.cfg, unless the environment variable is set. */
type Read = <T>(
  name: string,
  variable: string,
  parse: (text: string, toPath: (path: string) => string) => T,
) => T | undefined;

export function readConnectionSettings(read: Read): ConnectionSettings {
  const text = (name: string, variable: string): string | undefined => read(name, variable, (value) => value);
  const flag = (name: string, variable: string): boolean | undefined =>
    read(name, variable, (value) => convert('bool', value));
  const count = (name: string, variable: string): number | undefined =>
    read(name, variable, (value) => convert('int', value));
  const path = (name: string, variable: string): string | undefined =>
    read(name, variable, (value, toPath) => toPath(value));
  return {
    user: text('defaults.remote_user', 'ANSIBLE_REMOTE_USER'),
    port: count('defaults.remote_port', 'ANSIBLE_REMOTE_PORT'),
    privateKey: path('defaults.private_key_file', 'ANSIBLE_PRIVATE_KEY_FILE'),
    timeout: count('ssh_connection.timeout', 'ANSIBLE_SSH_TIMEOUT') ?? count('defaults.timeout', 'ANSIBLE_TIMEOUT'),
    hostKeyChecking:
      flag('', 'ANSIBLE_HOST_KEY_CHECKING') ??
      flag('ssh_connection.host_key_checking', 'ANSIBLE_SSH_HOST_KEY_CHECKING') ??
      flag('defaults.host_key_checking', ''),
    sshArgs: text('ssh_connection.ssh_args', 'ANSIBLE_SSH_ARGS'),
    sshCommonArgs: text('ssh_connection.ssh_common_args', 'ANSIBLE_SSH_COMMON_ARGS'),
    sshExtraArgs: text('ssh_connection.ssh_extra_args', 'ANSIBLE_SSH_EXTRA_ARGS'),
    sshExecutable: text('ssh_connection.ssh_executable', 'ANSIBLE_SSH_EXECUTABLE'),
    retries: count('ssh_connection.retries', 'ANSIBLE_SSH_RETRIES') ?? count('connection.retries', ''),
    useTty: flag('ssh_connection.usetty', 'ANSIBLE_SSH_USETTY'),
    askPass: flag('defaults.ask_pass', 'ANSIBLE_ASK_PASS'),
    connectionPasswordFile: path('defaults.connection_password_file', 'ANSIBLE_CONNECTION_PASSWORD_FILE'),
    interpreter: text('defaults.interpreter_python', 'ANSIBLE_PYTHON_INTERPRETER'),
    remoteTmp: text('', 'ANSIBLE_REMOTE_TMP') ?? text('defaults.remote_tmp', 'ANSIBLE_REMOTE_TEMP'),
    become: flag('privilege_escalation.become', 'ANSIBLE_BECOME'),
    becomeUser: text('privilege_escalation.become_user', 'ANSIBLE_BECOME_USER'),
    becomeMethod: text('privilege_escalation.become_method', 'ANSIBLE_BECOME_METHOD'),
    becomeExe: text('privilege_escalation.become_exe', 'ANSIBLE_BECOME_EXE'),
    becomeFlags: text('privilege_escalation.become_flags', 'ANSIBLE_BECOME_FLAGS'),
    becomePassword: text('', 'ANSIBLE_BECOME_PASS'),
    askBecomePass: flag('privilege_escalation.become_ask_pass', 'ANSIBLE_BECOME_ASK_PASS'),
    becomePasswordFile: path('defaults.become_password_file', 'ANSIBLE_BECOME_PASSWORD_FILE'),
  };
}
