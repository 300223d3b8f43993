import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';

export const REGISTRY_PORT = 5000;
const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

const digest = (bytes: Buffer) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

function busyboxLayer(busybox: string): Buffer {
  for (const folder of ['bin', 'etc', 'tmp', 'usr']) mkdirSync(`image/${folder}`, { recursive: true });
  chmodSync('image/tmp', 0o1777);
  symlinkSync('../bin', 'image/usr/bin');
  copyFileSync(busybox, 'image/bin/busybox');
  for (const applet of execFileSync(busybox, ['--list'], { encoding: 'utf8' }).trim().split('\n')) {
    if (applet !== 'busybox') symlinkSync('busybox', `image/bin/${applet}`);
  }
  writeFileSync('image/etc/passwd', 'root:x:0:0::/:/bin/sh\n');
  return execFileSync('tar', ['-C', 'image', '-cf', '-', '.'], { maxBuffer: 1 << 26 });
}

/** Serves BusyBox under every image name, except names that hold "missing". Left alone, it sleeps until stopped. */
export function serveImages(busybox: string): void {
  const layer = busyboxLayer(busybox);
  const config = Buffer.from(
    JSON.stringify({
      architecture: process.arch.replace('x64', 'amd64'),
      os: 'linux',
      config: { Env: ['PATH=/bin'], Cmd: ['sh', '-c', 'trap "exit 0" TERM; sleep 86400 & wait'] },
      rootfs: { type: 'layers', diff_ids: [digest(layer)] },
    }),
  );
  const describe = (kind: string, bytes: Buffer) => ({
    mediaType: `application/vnd.oci.image.${kind}`,
    digest: digest(bytes),
    size: bytes.length,
  });
  const manifest = Buffer.from(
    JSON.stringify({
      schemaVersion: 2,
      mediaType: MANIFEST_TYPE,
      config: describe('config.v1+json', config),
      layers: [describe('layer.v1.tar', layer)],
    }),
  );
  const byDigest = new Map([layer, config, manifest].map((bytes) => [digest(bytes), bytes]));
  createServer((request, response) => {
    const [path] = request.url.split('?');
    const byTag = path.includes('/manifests/') && !path.includes('missing') ? manifest : undefined;
    const body = byDigest.get(path.split('/').at(-1)) ?? byTag;
    if (!body) return response.writeHead(404).end();
    const type = body === manifest ? MANIFEST_TYPE : 'application/octet-stream';
    const headers = { 'content-type': type, 'content-length': body.length, 'docker-content-digest': digest(body) };
    response.writeHead(200, headers).end(body);
  }).listen(REGISTRY_PORT, '127.0.0.1');
}
