import { lookup } from 'node:dns/promises';
import { existsSync, readFileSync } from 'node:fs';
import { connect, SocketAddress } from 'node:net';
import { ModuleError } from '../errors.ts';

/** Enough for any greeting, and a bound on a server that never stops talking. */
const MAX_GREETING_LENGTH = 1024 * 1024;

/** In the kernel's order, which numbers them from 1. */
export const connectionStates =
  'ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING'.split(' ');

export interface Probe {
  readonly host: string;
  readonly port: number;
  readonly timeoutMilliseconds: number;
  readonly signal: AbortSignal;
  /** Reads what the server sends until this holds. Without it, connecting is enough. */
  readonly until?: ((text: string) => Promise<boolean>) | undefined;
}

/** Gives what the server sent, or `undefined` when the port is closed or never sent what was awaited. */
export function probePort({ host, port, timeoutMilliseconds, signal, until }: Probe): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    let text = '';
    // What has arrived is tested to the end before the probe gives up.
    let testing = Promise.resolve();
    const socket = connect({ host, port });
    const finish = (outcome?: string): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      socket.destroy();
      resolve(outcome);
    };
    const giveUp = (): void => void testing.then(() => finish());
    const timer = setTimeout(giveUp, timeoutMilliseconds);
    signal.addEventListener('abort', giveUp);
    socket.on('error', giveUp).on('close', giveUp);
    socket.on('connect', () => !until && finish(''));
    socket.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (!until) return;
      socket.pause();
      testing = testing
        .then(async () => {
          if (await until(text)) finish(text);
          else if (text.length > MAX_GREETING_LENGTH) finish();
          else socket.resume();
        })
        .catch((error: unknown) => {
          reject(error);
          finish();
        });
    });
  });
}

/** The kernel prints an address as 32-bit words in the machine's own byte order. */
function readEndpoint(field: string): { address: string; port: number } {
  const [hex = '', port = ''] = field.split(':');
  const bytes = Buffer.from(Uint32Array.from(hex.match(/.{8}/g) ?? [], (word) => Number.parseInt(word, 16)).buffer);
  const long = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  const address = bytes.length === 4 ? bytes.join('.') : new SocketAddress({ address: long, family: 'ipv6' }).address;
  return { address: address.replace(/^::ffff:/, ''), port: Number.parseInt(port, 16) };
}

async function addressesOf(hosts: readonly string[]): Promise<string[]> {
  const found = await Promise.all(hosts.map((host) => lookup(host, { all: true })));
  return found.flat().map(({ address }) => address);
}

/** Counts the connections to a local port that are in one of these states. */
export async function countConnections(
  host: string,
  port: number,
  states: readonly string[],
  excludedHosts: readonly string[],
): Promise<number> {
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((path) => existsSync(path));
  if (tables.length === 0) throw new ModuleError('state=drained needs Linux');
  const [own, excluded] = [await addressesOf([host]), await addressesOf(excludedHosts)];
  const anyAddress = own.includes('0.0.0.0') || own.includes('::');
  const rows = tables.flatMap((path) => [...readFileSync(path, 'utf8').matchAll(/^\s*\d+: (\S+) (\S+) (\S+)/gm)]);
  return rows.filter(([, localField = '', remoteField = '', state = '']) => {
    const [local, remote] = [readEndpoint(localField), readEndpoint(remoteField)];
    const isActive = states.includes(connectionStates[Number.parseInt(state, 16) - 1] ?? '');
    return (
      isActive &&
      local.port === port &&
      (anyAddress || own.includes(local.address)) &&
      !excluded.includes(remote.address)
    );
  }).length;
}
