import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { keepTail } from '../../executors/lines.ts';
import { eventually } from './cluster.ts';
import { unpackedPackages } from './debian.ts';
import { tempFolder } from './folders.ts';
import { needProgram, needRoot } from './skips.ts';

export const PASSWORD = "throw'away pa$$word";

/** A port of loopback on which nothing listens. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export type SshHosts = Awaited<ReturnType<typeof startSshHosts>>;

/**
 * A real sshd, sudo and su, whose accounts exist only in a private mount namespace. It needs root. Each account is a
 * host: `node1` and so on; `trusted` may sudo freely, `asked` with its password, `picky` only on a terminal.
 */
export async function startSshHosts(count: number) {
  needRoot();
  for (const program of ['ssh', 'ssh-keygen', 'unshare', 'python3']) needProgram(program);
  const packages = await unpackedPackages('sshd', ['openssh-server', 'libwrap0', 'sudo']);
  const [folder, port] = [tempFolder(), await freePort()];
  // The accounts must reach their homes.
  for (const path of [folder, join(folder, '..')]) chmodSync(path, 0o711);
  for (const key of ['host_key', 'key'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(folder, key)]);
  const script = join(import.meta.dirname, 'ssh-hosts.sh');
  const sshd = spawn('unshare', ['--mount', 'sh', script, folder, packages, String(port), PASSWORD, String(count)], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const log = keepTail(sshd.stderr);
  await eventually(() => log().includes('Server listening') || sshd.exitCode !== null);
  if (sshd.exitCode !== null) throw new Error(`sshd did not start: ${log()}`);

  writeFileSync(
    join(folder, 'known_hosts'),
    `[127.0.0.1]:${port} ${readFileSync(join(folder, 'host_key.pub'), 'utf8')}`,
  );
  const sshArgs = `-F /dev/null -o IdentitiesOnly=yes -o IdentityAgent=none -o UserKnownHostsFile=${folder}/known_hosts`;
  const nodes = Array.from({ length: count }, (_, index) => `node${index + 1}`);
  const group = (names: string[]) => ({
    hosts: Object.fromEntries(names.map((name) => [name, { ansible_user: name }])),
    vars: {
      ansible_host: '127.0.0.1',
      ansible_port: port,
      ansible_ssh_private_key_file: join(folder, 'key'),
      ansible_ssh_common_args: sshArgs,
    },
  });
  const inventory = join(folder, 'inventory.json');
  writeFileSync(
    inventory,
    JSON.stringify({ nodes: group(nodes), sudoers: group(['trusted', 'asked', 'picky', 'other']) }),
  );
  return {
    folder,
    port,
    inventory,
    nodes,
    sshArgs,
    /** Starts a command line that runs among these accounts. */
    inside: ['nsenter', '--mount', '--target', String(sshd.pid)],
    async stop() {
      sshd.kill();
      await once(sshd, 'exit');
      sshd.stderr.destroy();
    },
  };
}
