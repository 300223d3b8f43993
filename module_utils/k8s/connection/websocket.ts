import { PassThrough } from 'node:stream';
import type { WebSocket } from 'ws';
import type { RunContext } from '../../module.ts';
import type { Connection } from './connection.ts';
import { connectionError, firstDeadline } from './retry.ts';
import { type ApiRequest, pathWithQuery, readRefusal } from './transport.ts';

/** Channel 1 is stdout, 2 stderr and 3 the final Status. */
export type ChannelListener = (channel: number, data: Buffer) => void;

/** Opens the multiplexed WebSocket of an exec. It is never retried: the command may have started. */
export async function openChannels(
  connection: Connection,
  context: RunContext,
  request: Pick<ApiRequest, 'path' | 'query'>,
  listener: ChannelListener,
): Promise<WebSocket> {
  const { server } = connection.settings;
  const [{ WebSocketHandler }, { WebSocket }, { agent, headers, tls }] = await Promise.all([
    import('@kubernetes/client-node/dist/web-socket-handler.js'),
    import('ws'),
    connection.route(context),
  ]);
  context.signal.throwIfAborted();
  const options = { ...tls, agent, headers, handshakeTimeout: 2 * firstDeadline(context.env) };
  return new Promise((resolve, reject) => {
    const open = (url: string, protocols: string[]): WebSocket =>
      new WebSocket(url, protocols, options as never).on('unexpected-response', (outgoing, response) => {
        void readRefusal(response)
          .then(reject, reject)
          .finally(() => outgoing.destroy());
      });
    // The handler wants a kubeconfig only for these two, and would otherwise close the process's own streams.
    const config = { getCurrentCluster: () => ({ server }), applyToHTTPSOptions: () => {} };
    const streams = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
    new WebSocketHandler(config as never, open, streams)
      .connect(pathWithQuery(request), null, (channel, data) => {
        listener(channel, data);
        return true;
      })
      .then(resolve, (event: { error?: unknown }) => reject(connectionError(server, event.error ?? event)));
  });
}
