import { existsSync, readFileSync } from 'node:fs';
import {
  createServer,
  request as forward,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import { createServer as createSecureServer, type ServerOptions } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';

export async function listen(listener: RequestListener, tls?: ServerOptions) {
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { server, port, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, close };
}

const modified = 'Wed, 01 Jan 2020 00:00:00 GMT';
/** Headers that name the client or its connection, and so differ between any two clients. */
const incidental = ['host', 'connection', 'user-agent'];

/**
 * /echo describes the request; /status/N; /redirect/N?to=URL; /basic wants ada:lovelace; /cookies; /gzip; /silent never
 * answers; /named has a Content-Disposition; /files/NAME serves `folder`.
 */
export function routes(folder = ''): RequestListener {
  return async (request: IncomingMessage, response: ServerResponse) => {
    const url = new URL(request.url ?? '', 'http://localhost');
    const [, route, ...rest] = url.pathname.split('/');
    const body = await text(request).catch(() => '');
    const reply = (status: number, content: string | Uint8Array = '', headers = {}) => {
      response.writeHead(status, {
        'Content-Type': 'text/plain',
        'Content-Length': Buffer.byteLength(content),
        ...headers,
      });
      response.end(content);
    };
    const file = join(folder, ...rest.map(decodeURIComponent));
    if (route === 'echo') {
      const headers = Object.entries(request.headers).filter(([name]) => !incidental.includes(name));
      const echo = {
        method: request.method,
        query: url.search,
        headers: Object.fromEntries(headers.sort(([one], [other]) => one.localeCompare(other))),
        body,
      };
      reply(200, JSON.stringify(echo), { 'Content-Type': 'application/json' });
    } else if (route === 'status') {
      reply(Number(rest[0]), '{"problem": "as asked"}', { 'Content-Type': 'application/problem+json' });
    } else if (route === 'redirect') {
      reply(Number(rest[0]), '', { Location: url.searchParams.get('to') ?? request.url });
    } else if (route === 'basic') {
      const known = request.headers.authorization === `Basic ${btoa('ada:lovelace')}`;
      reply(known ? 200 : 401, known ? 'welcome' : '', known ? {} : { 'WWW-Authenticate': 'Basic realm="test"' });
    } else if (route === 'cookies') {
      reply(200, '', { 'Set-Cookie': ['flavour=oat; Path=/', 'size=large'] });
    } else if (route === 'gzip') {
      reply(200, gzipSync('unpacked'), { 'Content-Encoding': 'gzip' });
    } else if (route === 'named') {
      reply(200, 'named\n', { 'Content-Disposition': 'attachment; filename="../report.txt"' });
    } else if (route === 'files' && existsSync(file)) {
      const current = Date.parse(request.headers['if-modified-since'] ?? '') >= Date.parse(modified);
      reply(current ? 304 : 200, current ? '' : readFileSync(file), { 'Last-Modified': modified });
    } else if (route !== 'silent') {
      reply(404, 'no such page');
    }
  };
}

/** A proxy that notes where each request or tunnel is meant to go, and takes them all to one port on loopback. */
export async function proxyTo(port: number) {
  const asked: string[] = [];
  const proxy = await listen((incoming, response) => {
    const { host, pathname, search } = new URL(incoming.url);
    asked.push(host);
    const { method, headers } = incoming;
    const target = { host: '127.0.0.1', port, path: pathname + search, method, headers, agent: false };
    incoming.pipe(forward(target, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
  });
  proxy.server.on('connect', (incoming, socket) => {
    asked.push(incoming.url);
    const upstream = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    pipeline(socket, upstream, socket, () => {});
  });
  return { ...proxy, asked };
}
