/** Works out from variables, keywords and settings where a task must run, and as whom. */
import { userInfo } from 'node:os';
import type { Access, Become, SshSettings, Target } from '../../executors/executor.ts';
import type { ConnectionSettings } from '../../loader/connection-settings.ts';
import type { InheritedKeyword } from '../../loader/keywords.ts';
import { remoteConnection } from '../../loader/local-hosts.ts';
import type { Field, Task } from '../../loader/playbook.ts';
import { expandPath } from '../../module_utils/files.ts';
import type { OptionTypes, TypeName } from '../../module_utils/spec/types.ts';
import { type Batch, type Host, hostNamed } from '../model.ts';
import type { Frame } from '../play/frame.ts';
import type { Scope } from '../vars/scope.ts';
import { keywordValue } from './keyword-values.ts';
import { definedKeys } from './outcome.ts';

const DEFAULT_TIMEOUT_SECONDS = 10;
const AGENT_BECOME_METHODS = ['sudo', 'su'];

/** The settings of one target. A variable of its host outranks a keyword, which is rendered for the task's own host. */
class Choices {
  readonly settings: ConnectionSettings;
  readonly scope: Scope;
  readonly #own: Scope;
  readonly #task: Task;

  constructor(scope: Scope, own: Scope, task: Task) {
    this.settings = scope.batch.run.options.connections ?? {};
    this.scope = scope;
    this.#own = own;
    this.#task = task;
  }

  /** The first that is set of `ansible_NAME`. */
  variable(names: readonly string[]): Field | undefined {
    for (const name of names) {
      const value = this.scope.declared(`ansible_${name}`);
      if (value !== undefined) return { value, position: this.#task.position };
    }
    return undefined;
  }

  async value<T extends TypeName>(
    type: T,
    names: readonly string[],
    keyword?: InheritedKeyword,
  ): Promise<OptionTypes[T] | undefined> {
    const variable = this.variable(names);
    const chosen = variable && (await keywordValue(type, variable, this.scope));
    const written = keyword && this.#own.frame?.keywords[keyword];
    return chosen ?? (written && (await keywordValue(type, written, this.#own)));
  }

  async secret(names: readonly string[], fallback: string | undefined): Promise<string | undefined> {
    const text = (await this.value('str', names)) || fallback;
    if (text) this.scope.batch.context.secret(text);
    return text;
  }
}

function isCurrentUser(name: string): boolean {
  if (name === 'root' || name === '0') return process.getuid?.() === 0;
  return name === String(process.getuid?.()) || name === userInfo().username;
}

async function sshOf(choices: Choices, name: string): Promise<SshSettings> {
  const { settings } = choices;
  const key = (await choices.value('str', ['ssh_private_key_file', 'private_key_file'])) || settings.privateKey;
  const options = [
    // Ansible's default also keeps a master connection, which the agent makes needless.
    (await choices.value('str', ['ssh_args'])) ?? settings.sshArgs,
    (await choices.value('str', ['ssh_common_args'])) ?? settings.sshCommonArgs,
    (await choices.value('str', ['ssh_extra_args'])) ?? settings.sshExtraArgs,
  ];
  return {
    address: (await choices.value('str', ['ssh_host', 'host'])) || name,
    user: (await choices.value('str', ['ssh_user', 'user'], 'remote_user')) || settings.user,
    port: (await choices.value('int', ['ssh_port', 'port'], 'port')) ?? settings.port,
    privateKey: key && expandPath(key, choices.scope.batch.context.env),
    hostKeyChecking:
      (await choices.value('bool', ['ssh_host_key_checking', 'host_key_checking'])) ?? settings.hostKeyChecking ?? true,
    executable: (await choices.value('str', ['ssh_executable'])) ?? settings.sshExecutable ?? 'ssh',
    options: options.filter((line) => line !== undefined),
    retries: (await choices.value('int', ['ssh_retries'])) ?? settings.retries ?? 0,
    useTty: (await choices.value('bool', ['ssh_use_tty'])) ?? settings.useTty ?? true,
  };
}

async function becomeOf(choices: Choices, frame: Frame): Promise<Become | undefined> {
  const { settings } = choices;
  if (!((await choices.value('bool', ['become'], 'become')) ?? settings.become)) return undefined;
  const written = (await choices.value('str', ['become_method'], 'become_method')) ?? settings.becomeMethod ?? 'sudo';
  const method = written.replace(/^ansible\.(?:builtin|legacy)\./, '');
  const named = (option: string): string[] => [`${method}_${option}`, `become_${option}`];
  return {
    method,
    user: (await choices.value('str', named('user'), 'become_user')) || settings.becomeUser || 'root',
    executable: (await choices.value('str', named('exe'), 'become_exe')) || settings.becomeExe,
    flags: (await choices.value('str', named('flags'), 'become_flags')) || settings.becomeFlags,
    password: await choices.secret([...named('pass'), 'become_password'], settings.becomePassword),
    position: frame.keywords.become?.position,
  };
}

async function interpreterOf(choices: Choices, name: string): Promise<string | undefined> {
  const { inventory, worker } = choices.scope.batch.run.options;
  const named = await choices.value('str', ['python_interpreter']);
  const implicit = named === undefined && inventory.isImplicit(name) && worker?.isInstalled;
  const interpreter = implicit
    ? (worker.python ?? (await worker.server()).python)
    : (named ?? choices.settings.interpreter);
  return interpreter && !/^auto(?:_legacy)?(?:_silent)?$/.test(interpreter) ? interpreter : undefined;
}

async function accessOf(
  choices: Choices,
  name: string,
  connection: string,
  wanted: Become | undefined,
): Promise<Omit<Access, 'delegateVariables'>> {
  const { settings, scope } = choices;
  const ssh = connection === 'ssh' ? await sshOf(choices, name) : undefined;
  const become = wanted && wanted.user === ssh?.user ? undefined : wanted;
  const password = await choices.secret(['ssh_password', 'ssh_pass', 'password'], settings.password);
  const shell = (await choices.value('str', ['shell_type'])) ?? 'sh';
  const timeoutSeconds =
    (await choices.value('int', ['ssh_timeout', 'timeout'])) ?? settings.timeout ?? DEFAULT_TIMEOUT_SECONDS;
  // A key that is held in a variable reaches ssh only through Ansible's own agent.
  const needsSshPlugin =
    password !== undefined || choices.variable(['ssh_private_key', 'private_key', 'ssh_pkcs11_provider']) !== undefined;
  const hasAgent = ssh ? !needsSshPlugin && /(?:^|\.)(?:sh|csh|fish)$/.test(shell) : connection === 'local';
  return {
    ssh,
    become,
    interpreter: await interpreterOf(choices, name),
    remoteTmp: (await choices.value('str', ['remote_tmp'])) || settings.remoteTmp || '~/.ansible/tmp',
    folder: scope.batch.run.context.cwd,
    timeoutSeconds,
    onlyThroughAnsible:
      !hasAgent ||
      Boolean(scope.batch.context.env.RUNBOOK_NO_AGENT) ||
      (become !== undefined && !AGENT_BECOME_METHODS.includes(become.method)),
    keywords: definedKeys({
      connection,
      remote_user: (await choices.value('str', [], 'remote_user')) ?? settings.user,
      port: await choices.value('int', [], 'port'),
      become: become !== undefined,
      become_user: become?.user,
      become_method: become?.method,
      become_exe: become?.executable,
      become_flags: become?.flags,
    }),
    flags: definedKeys({
      timeout: timeoutSeconds,
      private_key_file: settings.privateKey,
      ssh_common_args: settings.sshCommonArgs,
      ssh_extra_args: settings.sshExtraArgs,
      scp_extra_args: settings.scpExtraArgs,
      sftp_extra_args: settings.sftpExtraArgs,
    }),
    passwords: { conn_pass: password, become_pass: become?.password },
  };
}

export async function targetOf(batch: Batch, host: Host, task: Task, frame: Frame, own: Scope): Promise<Target> {
  const { position, action } = task;
  const { language, connection: flag } = batch.run.options;
  const delegate = await keywordValue('str', frame.keywords.delegate_to, own);
  const target = delegate ? hostNamed(batch.run, delegate) : host;
  const scope = target === host ? own : own.ofDelegate(target);
  const choices = new Choices(scope, own, task);
  const { name } = target;

  const named = await choices.value('str', ['connection'], 'connection');
  const configured = language?.DEFAULT_TRANSPORT === 'ssh' ? undefined : language?.DEFAULT_TRANSPORT;
  const connection =
    remoteConnection({
      name,
      connection: named ?? flag ?? configured,
      address: named === undefined ? await choices.value('str', ['host']) : undefined,
      hasVariable: (variable) => scope.declared(variable) !== undefined,
    }) ?? 'local';
  const wanted = await becomeOf(choices, frame);
  const become = wanted && connection === 'local' && isCurrentUser(wanted.user) ? undefined : wanted;
  const isNative = action.type === 'module' && !action.module.python;
  if (connection === 'local' && !become && isNative) return { name, connection, position };
  const access = await accessOf(choices, name, connection, become);
  return { name, connection, position, access: { ...access, delegateVariables: target === host ? undefined : scope } };
}
