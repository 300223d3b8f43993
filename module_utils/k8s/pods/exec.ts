/** Running a command in a container. */
import type { WebSocket } from 'ws';
import { RunbookError } from '../../errors.ts';
import { parseJson } from '../../json.ts';
import type { Value } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { MAX_TRIES, pauseBefore } from '../connection/retry.ts';
import { isApiError } from '../errors.ts';
import { dictsAt, textAt } from '../objects.ts';
import { PODS, pathOf } from '../target.ts';

export interface Container {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly pod: string;
  /** The server picks the pod's only container when this is absent. */
  readonly name: string | undefined;
}

export interface Streams {
  /** Older servers cannot be told that input has ended, so the command must know how much to read. */
  readonly stdin?: Iterable<Buffer> | AsyncIterable<Buffer> | undefined;
  /** A throw from either listener ends the connection and the call. */
  readonly stdout: (data: Buffer) => void;
  readonly stderr: (data: Buffer) => void;
}

const [STDIN, STDOUT, STDERR, STATUS] = [0, 1, 2, 3];
/** Load balancers drop a connection that has been quiet for a minute or so. */
const KEEP_ALIVE_MS = 15_000;
const FRAME_BYTES = 256 * 1024;

function exitCodeOf(status: Value): number {
  if (textAt(status, 'status') === 'Success') return 0;
  const exit = dictsAt(status, 'details', 'causes').find((cause) => cause.reason === 'ExitCode');
  if (!exit) throw new RunbookError(textAt(status, 'message') ?? 'the command could not be started');
  return Number(textAt(exit, 'message'));
}

/** Stops early when the command has ended without reading it all; its exit code then tells why. */
async function feed(socket: WebSocket, input: NonNullable<Streams['stdin']>): Promise<void> {
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; start += FRAME_BYTES) {
      const frame = Buffer.concat([Buffer.of(STDIN), chunk.subarray(start, start + FRAME_BYTES)]);
      if (await new Promise((sent) => socket.send(frame, sent))) return;
    }
  }
}

/** A server that says it is busy has not started the command, so only that is worth another try. */
async function whenAdmitted(client: KubeClient, open: () => Promise<WebSocket>): Promise<WebSocket> {
  for (let tries = 1; ; tries++) {
    try {
      return await open();
    } catch (error) {
      if (!isApiError(error, 429, 503) || tries === MAX_TRIES) throw error;
    }
    await client.context.clock.sleep(pauseBefore(tries + 1), client.context.signal);
  }
}

/** Runs the command with no shell, and gives its exit code. */
export async function execute(container: Container, command: readonly string[], streams: Streams): Promise<number> {
  const { client, namespace, pod, name } = container;
  const path = pathOf({ resource: PODS, namespace, name: pod, subresource: 'exec' });
  const query = { container: name, command, stdin: streams.stdin !== undefined, stdout: true, stderr: true };
  const status: Buffer[] = [];
  const broken = new AbortController();
  const listen = (channel: number, data: Buffer): void => {
    if (broken.signal.aborted) return;
    try {
      if (channel === STDOUT) streams.stdout(data);
      if (channel === STDERR) streams.stderr(data);
      if (channel === STATUS) status.push(data);
    } catch (error) {
      broken.abort(error);
    }
  };
  const socket = await whenAdmitted(client, () => client.openChannels({ path, query }, listen));

  const closed = new Promise((resolve) => socket.once('close', resolve));
  const signals = [broken.signal, client.context.signal];
  const hangUp = (): void => socket.terminate();
  const keepAlive = setInterval(() => socket.ping(), KEEP_ALIVE_MS);
  for (const signal of signals) signal.addEventListener('abort', hangUp);
  if (signals.some((signal) => signal.aborted)) hangUp();
  if (streams.stdin) feed(socket, streams.stdin).catch((error: unknown) => broken.abort(error));
  await closed;
  clearInterval(keepAlive);
  for (const signal of signals) signal.removeEventListener('abort', hangUp);

  for (const signal of signals) signal.throwIfAborted();
  const outcome = Buffer.concat(status).toString();
  if (outcome === '') throw new RunbookError('the connection closed before the command ended');
  return exitCodeOf(parseJson(outcome));
}
