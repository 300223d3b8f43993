import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { fetchText, openUrl } from '../../module_utils/http/client.ts';
import { proxyFor } from '../../module_utils/http/proxy.ts';
import { tempFolder } from '../support/folders.ts';
import { listen, routes } from '../support/http-server.ts';

describe('the HTTP client', () => {
  const servers: Awaited<ReturnType<typeof listen>>[] = [];
  const serve = async (...args: Parameters<typeof listen>) => servers[servers.push(await listen(...args)) - 1];
  const context = (env = {}, signal = new AbortController().signal) => ({ env, signal, secret: () => {} });
  const echo = async (request: any, env = {}) => JSON.parse(await fetchText(request, context(env)));
  const failure = (promise: Promise<unknown>) =>
    promise.then(
      () => expect.fail('it succeeded'),
      (error) => error.message,
    );
  let home: string;
  let other: string;

  before(async () => {
    [home, other] = [(await serve(routes())).url, (await serve(routes())).url];
  });
  after(() => servers.forEach((server) => server.close()));

  describe('after a redirect', () => {
    const request = {
      username: 'ada',
      password: 'lovelace',
      forceBasicAuth: true,
      headers: { 'PRIVATE-TOKEN': 't', Cookie: 'a=b', Accept: 'x/y' },
    };

    it('keeps credentials on the same host', async () => {
      const { headers } = await echo({ ...request, url: `${home}/redirect/302?to=/echo` });
      expect(headers).to.include.keys('authorization', 'private-token', 'cookie', 'accept');
    });

    it('sends no credentials to another host, nor on the way back', async () => {
      for (const to of [`${other}/echo`, `${other}/redirect/302?to=${home}/echo`]) {
        const { headers } = await echo({ ...request, url: `${home}/redirect/302?to=${to}` });
        expect(headers).to.have.all.keys('accept', 'accept-encoding');
      }
    });

    it("does not answer another host's challenge", async () => {
      const url = `${home}/redirect/302?to=${other}/basic`;
      expect(await failure(fetchText({ url, username: 'ada', password: 'lovelace' }, context()))).to.contain('401');
    });

    it('repeats a body only for 307 and 308', async () => {
      const post = (status: number) =>
        echo({ url: `${home}/redirect/${status}?to=/echo`, method: 'POST', body: 'x', followRedirects: 'all' });
      expect(await post(307)).to.include({ method: 'POST', body: 'x' });
      expect(await post(303)).to.include({ method: 'GET', body: '' });
    });

    it('gives up on a loop, and never leaves HTTP', async () => {
      expect(await failure(fetchText({ url: `${home}/redirect/302` }, context()))).to.contain('more than 10 redirects');
      const file = join(tempFolder({ a: 'private' }), 'a');
      expect(await failure(fetchText({ url: `${home}/redirect/302?to=file://${file}` }, context()))).to.contain('302');
    });
  });

  it('takes credentials from the address or .netrc, and shows them nowhere', async () => {
    const withUser = home.replace('//', '//ada:lovelace@');
    expect(await fetchText({ url: `${withUser}/basic` }, context())).to.equal('welcome');
    expect(await failure(fetchText({ url: `${withUser}/missing` }, context()))).to.equal(
      `Cannot fetch ${home}/missing: HTTP Error 404: Not Found`,
    );
    const HOME = tempFolder({
      '.netrc': 'machine elsewhere login x password y\r\nmachine 127.0.0.1\r\n login ada password "lovelace"',
    });
    expect(await fetchText({ url: `${home}/basic`, useNetrc: true }, context({ HOME }))).to.equal('welcome');
  });

  it('answers a Digest challenge', async () => {
    const md5 = (text: string) => createHash('md5').update(text).digest('hex');
    const { url } = await serve(({ headers: { authorization = '' } }, response) => {
      const cnonce = /cnonce="(\w+)"/.exec(authorization)?.[1];
      const right = md5(`${md5('ada:r:lovelace')}:n:00000001:${cnonce}:auth:${md5('GET:/a?b')}`);
      response.writeHead(authorization.includes(right) ? 200 : 401, {
        'WWW-Authenticate': 'Digest realm="r", nonce="n", qop="auth"',
      });
      response.end('in');
    });
    expect(await fetchText({ url: `${url}/a?b`, username: 'ada', password: 'lovelace' }, context())).to.equal('in');
  });

  it('ends on silence before or during the body, on a cut reply, and on an interrupt', async () => {
    const { url } = await serve((request, response) => {
      response
        .writeHead(200, { 'Content-Length': 10 })
        .write('half', () => request.url === '/cut' && response.destroy());
    });
    for (const stalled of [`${home}/silent`, url]) {
      expect(await failure(fetchText({ url: stalled, timeoutSeconds: 0.05 }, context()))).to.contain('timed out');
    }
    expect(await failure(fetchText({ url: `${url}/cut` }, context()))).to.contain('Cannot fetch');
    const controller = new AbortController();
    setTimeout(() => controller.abort(new Error('interrupted')), 20);
    expect(await failure(fetchText({ url: `${home}/silent` }, context({}, controller.signal)))).to.equal('interrupted');
  });

  it('refuses a reply that unpacks past the limit', async () => {
    const member = gzipSync(Buffer.alloc(2 ** 20));
    const { url } = await serve((_, response) =>
      response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(Buffer.concat(Array(200).fill(member))),
    );
    expect(await failure(fetchText({ url }, context()))).to.contain('over 128 MB');
  });

  it('refuses a line break in a header, and an address that is not HTTP', async () => {
    expect(await failure(openUrl({ url: home, headers: { A: 'b\r\nC: d' } }, context()))).to.contain(
      'Invalid character',
    );
    expect(await failure(openUrl({ url: 'nothing' }, context()))).to.contain('unknown url type');
  });

  it('connects to a Unix socket', async () => {
    const unixSocket = join(tempFolder(), 's');
    const server = createServer(routes()).listen(unixSocket);
    expect(await echo({ url: 'http://localhost/echo?a', unixSocket }).finally(() => server.close())).to.include({
      query: '?a',
    });
  });

  it('reads no_proxy by whole labels', () => {
    const uses = (host: string, no_proxy: string) =>
      proxyFor(new URL(`http://${host}`), { HTTP_PROXY: 'p:1', no_proxy }) !== undefined;
    expect([uses('a.example.com', 'x, .example.com'), uses('a:81', 'a:81'), uses('a', '*')]).to.deep.equal([
      false,
      false,
      false,
    ]);
    expect(uses('10.1.2.3', '10.0.0.0/8')).to.equal(true);
    expect([uses('badexample.com', 'example.com'), uses('a:82', 'a:81'), uses('a', '')]).to.deep.equal([
      true,
      true,
      true,
    ]);
  });

  describe('over TLS', () => {
    let pem: string;
    let secure: string;

    before(async () => {
      pem = join(tempFolder(), 'both.pem');
      const options =
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
      execFileSync('openssl', [...options.split(' '), '-keyout', pem, '-out', pem], { stdio: 'pipe' });
      const both = readFileSync(pem);
      const tls = { key: both, cert: both, ca: both, requestCert: true, rejectUnauthorized: false };
      secure = (
        await serve((request: any, response) => response.end(request.socket.authorized ? 'known' : 'stranger'), tls)
      ).url;
    });

    it('trusts only the given authority, unless told not to check', async () => {
      expect(await failure(fetchText({ url: secure }, context()))).to.match(/self.signed/);
      expect(await fetchText({ url: secure, validateCerts: false }, context())).to.equal('stranger');
      expect(await fetchText({ url: secure }, context({ SSL_CERT_FILE: pem }))).to.equal('stranger');
    });

    it('shows a client certificate to the named host alone', async () => {
      const request = { caPath: pem, clientCert: pem };
      expect(await fetchText({ ...request, url: secure }, context())).to.equal('known');
      expect(await fetchText({ ...request, url: `${home}/redirect/302?to=${secure}` }, context())).to.equal('stranger');
    });

    it('goes through a proxy, which alone sees its password', async () => {
      const seen: string[] = [];
      const proxy = await serve((request, response) =>
        response.end(`${request.url} ${request.headers['proxy-authorization']}`),
      );
      proxy.server.on('connect', (request, client) => {
        seen.push(request.url);
        const upstream = connect(Number(new URL(secure).port), '127.0.0.1', () =>
          client.write('HTTP/1.1 200 OK\r\n\r\n'),
        );
        client
          .on('error', () => {})
          .pipe(upstream)
          .on('error', () => {})
          .pipe(client);
      });
      const env = { http_proxy: proxy.url.replace('//', '//u:p@'), https_proxy: proxy.url };
      expect(await fetchText({ url: `${home}/a` }, context(env))).to.equal(`${home}/a Basic ${btoa('u:p')}`);
      expect(await fetchText({ url: secure, caPath: pem }, context(env))).to.equal('stranger');
      expect(seen).to.deep.equal([new URL(secure).host]);
      expect((await echo({ url: `${home}/echo`, useProxy: false }, env)).headers).to.not.have.property(
        'proxy-authorization',
      );
    });

    it('gives up on a proxy that never answers', async () => {
      const proxy = await serve(routes());
      proxy.server.on('connect', (_, client) => client.resume().on('end', () => client.destroy()));
      expect(
        await failure(fetchText({ url: secure, timeoutSeconds: 0.05 }, context({ https_proxy: proxy.url }))),
      ).to.contain('timeout');
    });
  });
});
