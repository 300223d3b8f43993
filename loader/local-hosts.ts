import { LOCAL_NAMES } from './inventory/patterns.ts';

/** With one of these, even `localhost` may be a forwarded port to another machine. */
const SSH_VARIABLES = ['ansible_port', 'ansible_ssh_port', 'ansible_user', 'ansible_ssh_user', 'ansible_ssh_host'];

export interface HostAddress {
  readonly name: string;
  /** `ansible_connection`, else the `connection` keyword, else `-c`. */
  readonly connection?: string | undefined;
  /** `ansible_host`. */
  readonly address?: string | undefined;
  hasVariable?(name: string): boolean;
}

/** The connection that a host needs, or `undefined` if it is this machine. */
export function remoteConnection(host: HostAddress): string | undefined {
  const connection = host.connection?.replace(/^ansible\.(?:builtin|legacy)\./, '');
  if (connection !== undefined) return connection === 'local' ? undefined : connection.replace(/^smart$/, 'ssh');
  const isLocalhost = [host.name, host.address ?? host.name].every((name) => LOCAL_NAMES.includes(name));
  return isLocalhost && !SSH_VARIABLES.some((name) => host.hasVariable?.(name)) ? undefined : 'ssh';
}
