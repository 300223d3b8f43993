/** Stores that differ from MinIO, on which lifecycle.test.ts runs. */
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'chai';
import { systemClock } from '../../module_utils/clock.ts';
import { SharedResources } from '../../module_utils/shared.ts';
import { openBackend } from '../../state/backends/open.ts';
import { Store } from '../../state/store.ts';
import { tempFolder } from '../support/folders.ts';
import { listen, proxyTo } from '../support/http-server.ts';
import { certificateChain } from '../support/stand-in-api.ts';

interface Habits {
  tags?: 'bare' | 'quoted, and ignores others';
  noListBucket?: boolean;
  noGetObject?: boolean;
  objectLock?: boolean;
  tls?: object;
}

const md5 = (bytes: Buffer | string, encoding: 'hex' | 'base64' = 'hex') =>
  createHash('md5').update(bytes).digest(encoding);
const failure = (work: Promise<unknown>) =>
  work.then(
    () => 'it succeeded',
    (error) => error.message,
  );

describe('a state in S3', () => {
  let cleanUps: (() => unknown)[];
  beforeEach(() => (cleanUps = []));
  afterEach(() => Promise.all(cleanUps.map(async (cleanUp) => cleanUp())));

  async function startStore(habits: Habits = {}) {
    const objects = new Map<string, string>();
    const server = await listen(async (request, response) => {
      const body = Buffer.concat(await request.toArray());
      const [key] = request.url.split('?');
      const found = objects.get(key);
      const refuse = (status, code) =>
        response.writeHead(status).end(`<Error><Code>${code}</Code><Message>${code}</Message></Error>`);
      if (request.method === 'DELETE') return response.writeHead(objects.delete(key) ? 204 : 404).end();
      if (request.method === 'GET') {
        if (found === undefined ? habits.noListBucket : habits.noGetObject) return refuse(403, 'AccessDenied');
        return found === undefined
          ? refuse(404, 'NoSuchKey')
          : response.writeHead(200, { etag: `"${md5(found)}"` }).end(found);
      }
      if (habits.objectLock && request.headers['content-md5'] !== md5(body, 'base64'))
        return refuse(400, 'InvalidRequest');
      const { 'if-match': given, 'if-none-match': none } = request.headers;
      const match = habits.tags?.startsWith('quoted') && !given?.startsWith('"') ? undefined : given;
      const tag = habits.tags === 'bare' ? md5(found ?? '') : `"${md5(found ?? '')}"`;
      if ((none && found !== undefined) || (match && match !== tag)) return refuse(412, 'PreconditionFailed');
      objects.set(key, body.toString());
      return response.writeHead(200, { etag: `"${md5(body)}"` }).end();
    }, habits.tls);
    cleanUps.push(server.close);
    return { ...server, objects };
  }

  async function open(endpoint: string, more = {}, key = 'site') {
    const shared = new SharedResources();
    cleanUps.push(() => shared.dispose());
    const login = { AWS_ACCESS_KEY_ID: 'dummy', AWS_SECRET_ACCESS_KEY: 'dummy', AWS_EC2_METADATA_DISABLED: 'true' };
    const env = { HOME: tempFolder(), AWS_ENDPOINT_URL: endpoint, ...login, ...more };
    const { signal } = new AbortController();
    const context = {
      checkMode: false,
      signal,
      clock: systemClock,
      env,
      cwd: '/',
      shared: shared.get,
      warn() {},
      secret() {},
    };
    return { context, backend: await openBackend(`s3://bucket/${key}`, context) };
  }

  // The SDK also looks at the process's own environment.
  const outside = {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  };
  before(() => Object.assign(process.env, outside));
  after(() => Object.keys(outside).forEach((name) => delete process.env[name]));

  for (const habits of [{ objectLock: true }, { tags: 'bare' }, { tags: 'quoted, and ignores others' }] as const) {
    it(`is saved, but never over another's write, in a store with ${JSON.stringify(habits)}`, async () => {
      const store = await startStore(habits);
      const { backend } = await open(store.url);
      const first = await backend.write('state', 'one', undefined);
      const second = await backend.write('state', 'two', first);
      await backend.write('state', 'three', second);
      for (const stale of [first, second, undefined]) {
        expect(await backend.write('state', 'lost', stale)).to.equal(undefined);
        expect(await (await open(store.url)).backend.write('state', 'lost', stale)).to.equal(undefined);
      }
      expect([...store.objects]).to.deep.equal([['/bucket/site', 'three']]);
    });
  }

  it('names s3:ListBucket when a missing key is refused, and leaves no lock', async () => {
    const store = await startStore({ noListBucket: true });
    const { backend, context } = await open(store.url);
    expect(await failure(Store.lock(backend, 'play', context))).to.include('s3:ListBucket');
    expect([...store.objects]).to.deep.equal([]);
  });

  it('is not taken for empty when it may not be read', async () => {
    const store = await startStore({ noGetObject: true });
    store.objects.set('/bucket/site', 'theirs');
    expect(await failure((await open(store.url)).backend.read('state'))).to.include('s3:GetObject');
  });

  it('keeps a key as it was written', async () => {
    const store = await startStore();
    await (await open(store.url, {}, './a b/../c')).backend.write('state', 'one', undefined);
    expect([...store.objects.keys()]).to.deep.equal(['/bucket/./a%20b/../c']);
  });

  it("trusts AWS_CA_BUNDLE, or the profile's ca_bundle", async () => {
    const { tls, rootFile } = certificateChain();
    const { url } = await startStore({ tls });
    const AWS_CONFIG_FILE = join(tempFolder({ config: `[default]\nca_bundle = ${rootFile}\n` }), 'config');
    const read = async (env) => failure((await open(url, env)).backend.read('state'));
    expect(await read({})).to.include('certificate');
    expect([await read({ AWS_CA_BUNDLE: rootFile }), await read({ AWS_CONFIG_FILE })]).to.deep.equal(
      Array(2).fill('it succeeded'),
    );
  });

  for (const variable of ['HTTP_PROXY', 'HTTPS_PROXY']) {
    it(`goes through ${variable} on one connection, unless NO_PROXY covers the store`, async () => {
      const { tls, rootFile } = certificateChain();
      const store = await startStore(variable === 'HTTPS_PROXY' ? { tls } : {});
      const proxy = await proxyTo(store.port);
      cleanUps.push(proxy.close);
      let connections = 0;
      proxy.server.on('connection', () => connections++);
      const env = { AWS_CA_BUNDLE: rootFile, [variable]: proxy.url };
      await (await open(store.url, { ...env, NO_PROXY: '127.0.0.1' })).backend.write('state', 'one', undefined);
      expect(connections).to.equal(0);
      const { backend } = await open(store.url, env);
      for (const _ of [1, 2]) expect((await backend.read('state')).text).to.equal('one');
      expect([connections, proxy.asked[0]]).to.deep.equal([1, `127.0.0.1:${store.port}`]);
    });
  }
});
