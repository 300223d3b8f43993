import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type Server } from 'node:https';
import { CLUSTER_NETWORK_SOCKET, KEY_FILE } from '../control-plane.ts';
import { CERTIFICATE_FILE } from '../protocol.ts';
import { KUBELET_PORT, NO_CONTAINERS, NODE_ADDRESS } from './objects.ts';

function answerAsKubelet(request: IncomingMessage, response: ServerResponse): void {
  const status = request.url?.startsWith('/containerLogs/') ? 200 : 400;
  response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${NO_CONTAINERS}\n`);
}

/**
 * The proxy through which the API server reaches the cluster's network. The node answers for logs and exec; a webhook
 * or an aggregated API behind a Service is refused at once, with the reason.
 */
export function serveClusterNetwork(signal: AbortSignal): void {
  let kubelet: Server | undefined;
  const proxy = createServer().on('connect', (request, socket) => {
    socket.on('error', () => socket.destroy());
    if (request.url !== `${NODE_ADDRESS}:${KUBELET_PORT}`) {
      socket.end(`HTTP/1.1 503 ${NO_CONTAINERS}\r\n\r\n`);
      return;
    }
    kubelet ??= createTlsServer({ cert: readFileSync(CERTIFICATE_FILE), key: readFileSync(KEY_FILE) }, answerAsKubelet);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    kubelet.emit('connection', socket);
  });
  proxy.listen({ path: CLUSTER_NETWORK_SOCKET, signal });
}
