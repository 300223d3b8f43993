import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { eventually } from '../support/cluster.ts';
import { tempFolder } from '../support/folders.ts';
import { toolPath } from '../support/tools.ts';

export async function startMinio() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const address = `127.0.0.1:${(probe.address() as AddressInfo).port}`;
  await once(probe.close(), 'close');
  const home = tempFolder({
    'data/states/.keep': '',
    config: '[profile other]\nregion=x\n[default]\nregion = eu-west-3\n',
  });
  const login = { MINIO_ROOT_USER: 'tester', MINIO_ROOT_PASSWORD: 'planted-s3-secret' };
  const server = spawn(await toolPath('minio'), ['server', '--quiet', '--address', address, join(home, 'data')], {
    env: { HOME: home, MINIO_BROWSER: 'off', MINIO_UPDATE: 'off', MINIO_SITE_REGION: 'eu-west-3', ...login },
    stdio: 'ignore',
  });
  await eventually(() =>
    fetch(`http://${address}/minio/health/cluster`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  const env = {
    AWS_CONFIG_FILE: join(home, 'config'),
    AWS_ENDPOINT_URL: `http://${address}`,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: login.MINIO_ROOT_USER,
    AWS_SECRET_ACCESS_KEY: login.MINIO_ROOT_PASSWORD,
  };
  return { server, env };
}
