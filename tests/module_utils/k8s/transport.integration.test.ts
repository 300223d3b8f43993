import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { listen, proxyTo } from '../../support/http-server.ts';
import { playTasks } from '../../support/play.ts';
import { certificateChain, emptyApi, kubeconfigFor, NAMESPACES } from '../../support/stand-in-api.ts';

const list = (cluster: object, more = {}, name?: string) => ({
  k8s_info: { kind: 'Namespace', kubeconfig: kubeconfigFor(cluster, {}, name) },
  ignore_errors: true,
  ...more,
});
const outcomes = (run) =>
  run.tasks.map(({ result }) => result.msg?.replace(/^Cannot reach \D+[^ ]+ | \(.*/gs, '') ?? 'ok');
const UNTRUSTED = 'certificate verify failed';

describe("an API server's certificate", () => {
  let chain: ReturnType<typeof certificateChain>;
  let api;
  const trusting = (pem: string, more = {}) => ({ server: api.url, 'certificate-authority-data': btoa(pem), ...more });

  before(async () => {
    chain = certificateChain('IP:127.0.0.1,IP:10.96.0.1,IP:fd00::1,DNS:api.example.test');
    api = await listen(emptyApi, chain.tls);
  });
  after(() => api.close());

  it("is trusted through the root, an intermediate or itself, and through no stranger's", async () => {
    const { root, middle, leaf } = chain;
    const run = await playTasks([root, middle, leaf, certificateChain().middle].map((pem) => list(trusting(pem))));
    expect(outcomes(run)).to.deep.equal(['ok', 'ok', 'ok', UNTRUSTED]);
  });

  it("is checked against the system's authorities only when the kubeconfig has none", async () => {
    const withFile = { environment: { SSL_CERT_FILE: chain.rootFile } };
    const run = await playTasks([
      list({ server: api.url }),
      list({ server: api.url }, withFile),
      list({ server: api.url }, { environment: { SSL_CERT_DIR: `/absent:${dirname(chain.rootFile)}` } }),
      list(trusting(certificateChain().root), withFile),
    ]);
    expect(outcomes(run)).to.deep.equal([UNTRUSTED, 'ok', 'ok', UNTRUSTED]);
  });

  it('is checked against a tls-server-name, which is not sent if it is an address', async () => {
    const sent = [];
    api.server.on('secureConnection', (socket) => sent.push(socket.servername));
    const names = ['10.96.0.1', 'api.example.test', '10.96.0.2'];
    const run = await playTasks(names.map((name) => list(trusting(chain.root, { 'tls-server-name': name }))));
    expect(outcomes(run)).to.deep.equal(['ok', 'ok', UNTRUSTED]);
    expect(sent.filter(Boolean)).to.deep.equal(['api.example.test']);
  });

  it('is checked against an IPv6 address behind a proxy, which is asked for it in brackets', async () => {
    const proxy = await proxyTo(api.port);
    const behind = (address) => list(trusting(chain.root, { server: `https://${address}`, 'proxy-url': proxy.url }));
    const run = await playTasks([behind('[fd00::1]:6443'), behind('[fd00::2]:6443')]).finally(proxy.close);
    expect(proxy.asked).to.deep.equal(['[fd00::1]:6443', '[fd00::2]:6443']);
    expect(run.tasks.map(({ status }) => status)).to.deep.equal(['ok', 'failed']);
    expect(run.tasks[1].result.msg).to.include(UNTRUSTED);
  });
});

describe('a list over a slow link', () => {
  async function listThrough(answer, cluster = {}, env = {}) {
    const asked = [];
    const api = await listen((request, response) => {
      if (request.url === '/api/v1') return emptyApi(request, response);
      asked.push(request.headers['accept-encoding']);
      void answer(response, asked);
    });
    const run = await playTasks([list({ server: api.url, ...cluster })], { env }).finally(api.close);
    return { asked, count: run.tasks[0].result.resources?.length };
  }

  it('is asked for with gzip, unless the kubeconfig says otherwise', async () => {
    const body = '{"items":[{},{}]}';
    const answer = (response, [encoding]) =>
      encoding ? response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(body)) : response.end(body);
    expect(await listThrough(answer)).to.deep.equal({ asked: ['gzip'], count: 2 });
    expect(await listThrough(answer, { 'disable-compression': true })).to.deep.equal({ asked: [undefined], count: 2 });
  });

  it('is read to its end while it keeps arriving', async () => {
    const trickle = async (response) => {
      response.write('{"items":[');
      for (let sent = 0; sent < 30; sent++) await sleep(50, response.write('{},'));
      response.end('{}]}');
    };
    expect(await listThrough(trickle, {}, { RUNBOOK_REQUEST_TIMEOUT: '1' })).to.deep.equal({
      asked: ['gzip'],
      count: 31,
    });
  });

  it('is asked for again when it falls silent halfway', async () => {
    const stall = (response, asked) =>
      asked.length === 1 ? response.write('{"items":[') : response.end('{"items":[{}]}');
    expect((await listThrough(stall, {}, { RUNBOOK_REQUEST_TIMEOUT: '0.2' })).count).to.equal(1);
  });
});

describe('the cluster of a run', () => {
  it('is named once for each context, with no request', async () => {
    const paths = new Set();
    const api = await listen((request, response) => {
      paths.add(request.url.split('?')[0]);
      emptyApi(request, response);
    });
    const cluster = { server: api.url };
    const byHost = { k8s_info: { kind: 'Namespace', host: api.url } };
    const tasks = [
      list(cluster),
      list(cluster, { environment: { SSL_CERT_DIR: '/absent' } }),
      list(cluster, {}, 'prod'),
      byHost,
    ];
    const run = await playTasks(tasks).finally(api.close);
    expect(run.text.match(/^Using .*/gm)).to.deep.equal(
      [' (context main)', ' (context prod)', ''].map((context) => `Using the cluster ${api.url}${context}`),
    );
    expect([...paths]).to.deep.equal(['/api/v1', '/api/v1/namespaces']);
  });

  it('is refused when it is older than Kubernetes 1.22', async () => {
    const eviction = { name: 'pods/eviction', kind: 'Eviction', group: 'policy', version: 'v1beta1' };
    const api = await listen((_, response) => {
      response.end(JSON.stringify({ resources: [NAMESPACES, eviction], gitVersion: 'v1.21.14-eks-1' }));
    });
    const run = await playTasks([list({ server: api.url })]).finally(api.close);
    expect(run.tasks[0].result.msg).to.include(`needs Kubernetes 1.22 or later, and ${api.url} runs v1.21.14-eks-1`);
  });

  it('is said to be too old when it refuses an eviction', async () => {
    const pod = { metadata: { name: 'web', namespace: 'shop', uid: '1' } };
    const api = await listen((request, response) => {
      if (request.method === 'POST') response.writeHead(400).end();
      else response.end(JSON.stringify({ gitVersion: 'v1.21.14', spec: { unschedulable: true }, items: [pod] }));
    });
    const task = { k8s_drain: { name: 'node', host: api.url, delete_options: { force: true } } };
    const run = await playTasks([task]).finally(api.close);
    expect(run.tasks[0].result.msg).to.include('needs Kubernetes 1.22 or later');
  });

  it('is said to be too old for validate before 1.24', async () => {
    const api = await listen((request, response) => {
      if (request.url === '/version') response.end('{"gitVersion":"v1.23.17"}');
      else if (request.url.startsWith('/openapi')) response.writeHead(404).end();
      else emptyApi(request, response);
    });
    const task = { k8s: { kind: 'Namespace', name: 'a', host: api.url, validate: { fail_on_error: true } } };
    const run = await playTasks([task]).finally(api.close);
    expect(run.warnings).to.include(`validate needs Kubernetes 1.24 or later, and ${api.url} runs v1.23.17`);
  });
});
