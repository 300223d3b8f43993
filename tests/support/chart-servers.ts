import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { eventually } from './cluster.ts';
import { tempFolder } from './folders.ts';
import type { HelmTools } from './helm.ts';
import { needProgram } from './skips.ts';

export const login = { username: 'deploy', password: 'open sesame:42' };
const LOGIN_BCRYPT = '$2b$04$O/PKXyaSCYVTQAdTth5bEuXUzYhx8iAw7cnBMPY9PbynzHwwq/YGS';

/** A chart repository on loopback. `publish` packs a chart folder into it. */
export async function startRepository(tools: Pick<HelmTools, 'cli'>, { withPassword = false } = {}) {
  const folder = tempFolder();
  const requests: string[] = [];
  const authorization = `Basic ${Buffer.from(`${login.username}:${login.password}`).toString('base64')}`;
  const server = createServer((request, response) => {
    requests.push(request.url ?? '');
    const file = join(folder, basename(request.url ?? ''));
    if (withPassword && request.headers.authorization !== authorization) response.writeHead(401).end();
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    folder,
    requests,
    async publish(chart: string) {
      await tools.cli('package', chart, '--destination', folder);
      await tools.cli('repo', 'index', folder);
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}

/** Debian's docker-registry on loopback, behind a password. */
export async function startRegistry() {
  const program = needProgram('docker-registry');
  const folder = tempFolder({
    htpasswd: `${login.username}:${LOGIN_BCRYPT}\n`,
    'config.yml': `version: 0.1
storage: {inmemory: {}}
http: {addr: "127.0.0.1:0"}
auth: {htpasswd: {realm: charts, path: htpasswd}}
`,
  });
  const child = spawn(program, ['serve', 'config.yml'], { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  const host = await eventually(() => /listening on (127\.0\.0\.1:\d+)/.exec(log)?.[1]);
  return { host, close: () => void child.kill() };
}
