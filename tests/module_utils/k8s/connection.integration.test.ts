import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { request as forward } from 'node:http';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import { bypassesProxy } from '../../../module_utils/http/no-proxy.ts';
import { uniqueName } from '../../support/cluster.ts';
import { tempFolder } from '../../support/folders.ts';
import { listen } from '../../support/http-server.ts';
import { spoil, useBench } from '../../support/manifests.ts';
import { playTasks } from '../../support/play.ts';

function kubeconfig(cluster: object, user: object, name = 'main') {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
}

/** One PEM text with a new key and its own certificate. */
function selfSigned(name: string): string {
  const file = join(tempFolder(), 'both.pem');
  const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
  execFileSync('openssl', [...options.split(' '), '-keyout', file, '-out', file], { stdio: 'pipe' });
  return readFileSync(file, 'utf8');
}

describe('ways to connect', () => {
  const bench = useBench();
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const direct = () => ({ server: bench.cluster.server, 'certificate-authority-data': btoa(bench.cluster.ca) });
  const admin = () => kubeconfig(direct(), { token: bench.cluster.token });
  const sent = () =>
    bench.proxy.requests.filter(({ method }) => method === 'POST').map(({ headers }) => headers.authorization);

  /** Who the server takes each set of options to be, or the task's error. */
  async function whoAmI(optionSets: object[], options = {}) {
    const run = await playTasks(
      optionSets.map((each) => ({ k8s: { definition: review, ...each }, ignore_errors: true })),
      options,
    );
    return { ...run, users: run.tasks.map(({ result }) => result.msg ?? result.result.status.userInfo.username) };
  }

  async function account() {
    const request = { spec: { expirationSeconds: 3600 } };
    const { status } = await bench.cluster.send('POST', bench.path('serviceaccounts/default/token'), request);
    return { token: status.token, name: `system:serviceaccount:${bench.namespace}:default` };
  }

  it('decrypts a kubeconfig that is a vault file', async () => {
    const msg = "{{ config | vault('open sesame') }}";
    const encrypted = (await playTasks([{ debug: { msg }, vars: { config: dump(admin()) } }])).tasks[0]?.result.msg;
    const files = { config: encrypted, password: 'open sesame' };
    const { users } = await whoAmI([{ kubeconfig: 'config' }, { kubeconfig: admin() }], {
      files,
      vaultPasswordFiles: ['password'],
    });
    expect(users[0]).to.equal(users[1]);
  });

  it('takes a kubeconfig as a dict, a path, a list or the default, saved in any way', async () => {
    const { token, name } = await account();
    const files = {
      'a folder é/config': `\uFEFF${dump(kubeconfig({ server: bench.cluster.server, 'certificate-authority': 'ca.pem' }, { tokenFile: 'token' })).replaceAll('\n', '\r\n')}`,
      'a folder é/ca.pem': bench.cluster.ca,
      'a folder é/token': `${token}\n`,
      'files/in-files.json': JSON.stringify(kubeconfig(direct(), { token })),
      'only-context.yaml': 'current-context: main',
      other: dump(kubeconfig(direct(), { token: 'wrong-token' }, 'other')),
    };
    const HOME = tempFolder({ '.kube/config': files['files/in-files.json'] });
    const run = await whoAmI(
      [
        { kubeconfig: kubeconfig(direct(), { token }) },
        { kubeconfig: 'a folder é/config' },
        { kubeconfig: 'in-files.json' },
        { kubeconfig: ['only-context.yaml', 'other', 'in-files.json'] },
        { kubeconfig: 'other:missing:in-files.json', context: 'main' },
        {},
      ],
      { files, env: { HOME }, verbosity: 3 },
    );
    expect(run.users).to.deep.equal(Array(6).fill(name));
    expect(JSON.stringify(run.events)).not.to.include(token);
  });

  it('lets an option, or its K8S_AUTH_ variable, beat the kubeconfig', async () => {
    const { token, name } = await account();
    const { server, ca } = bench.cluster;
    const elsewhere = kubeconfig(
      { server: bench.proxy.url, 'insecure-skip-tls-verify': true },
      { token: bench.cluster.token },
    );
    const { users } = await whoAmI(
      [
        { kubeconfig: admin(), api_key: token },
        { kubeconfig: elsewhere, host: `${server}/`, api_key: token },
        { host: server, api_key: token, ca_cert: 'ca.pem' },
        { host: server, api_key: token, validate_certs: false },
        { kubeconfig: admin(), impersonate_user: name, impersonate_groups: ['one', 'system:authenticated'] },
        { kubeconfig: elsewhere, host: server, validate_certs: true },
        { kubeconfig: admin(), ca_cert: '/dev/null' },
      ],
      { files: { 'ca.pem': ca } },
    );
    expect(users.slice(0, 5)).to.deep.equal(Array(5).fill(name));
    expect(users[5]).to.include('certificate verify failed');
    expect(users[6]).to.equal('/dev/null holds no PEM certificate');
    const env = { K8S_AUTH_HOST: server, K8S_AUTH_API_KEY: token, K8S_AUTH_VERIFY_SSL: 'no' };
    expect((await whoAmI([{}], { env })).users).to.deep.equal([name]);
  });

  it('presents a client certificate', async () => {
    const [own, client] = [selfSigned('server'), selfSigned('someone')];
    const seen: string[] = [];
    const greet = (request, response) => {
      seen.push(request.socket.getPeerCertificate().subject.CN);
      response.writeHead(418).end();
    };
    const { url: host, close } = await listen(greet, { key: own, cert: own, ca: client, requestCert: true });
    const inline = { 'client-certificate-data': btoa(client), 'client-key-data': btoa(client) };
    await whoAmI(
      [
        { host, ca_cert: 'ca.pem', client_cert: 'client.pem', client_key: 'client.pem' },
        { kubeconfig: kubeconfig({ server: host, 'certificate-authority-data': btoa(own) }, inline) },
      ],
      { files: { 'ca.pem': own, 'client.pem': client } },
    ).finally(close);
    expect(seen).to.deep.equal(['someone', 'someone']);
  });

  it('speaks plain http, with no kubeconfig or with basic credentials', async () => {
    const host = bench.proxy.url;
    const run = await whoAmI([{ host }, { host, username: 'me', password: 'planted:password' }]);
    expect(run.tasks.map((task) => task.status)).to.deep.equal(['changed', 'changed']);
    expect(sent()).to.deep.equal([undefined, `Basic ${btoa('me:planted:password')}`]);
  });

  it('reaches a server under a path of a gateway, as Rancher serves one', async () => {
    const prefix = '/k8s/clusters/c-1';
    const gateway = await listen((request, response) => {
      if (!request.url?.startsWith(`${prefix}/api`)) return void response.writeHead(404).end();
      const { method, headers, url } = request;
      const outgoing = forward(bench.proxy.url + url.slice(prefix.length), { method, headers }, (reply) => {
        reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
      });
      request.pipe(outgoing);
    });
    const hosts = [`${gateway.url}${prefix}`, `${gateway.url}${prefix}/`];
    const run = await whoAmI(hosts.map((host) => ({ host }))).finally(gateway.close);
    expect(run.tasks.map((task) => task.status)).to.deep.equal(['changed', 'changed']);
  });

  describe('an exec plugin', () => {
    const plugin = `
      const { appendFileSync, readFileSync } = require('node:fs');
      appendFileSync(process.env.CALLS, 'x');
      const { apiVersion } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
      const token = process.env.PREFIX + readFileSync(process.env.CALLS).length;
      console.log(JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token, expirationTimestamp: process.argv[1] } }));`;
    const through = (exec) => ({
      kubeconfig: kubeconfig(
        { server: bench.proxy.url },
        { exec: { apiVersion: 'client.authentication.k8s.io/v1', ...exec } },
      ),
    });
    const login = (...args) =>
      through({ command: process.execPath, args: ['-e', plugin, ...args], env: [{ name: 'PREFIX', value: 'token-' }] });
    const env = () => ({ CALLS: join(tempFolder(), 'calls') });

    it('runs once a run, and again when the server refuses its token', async () => {
      bench.proxy.options.fault = spoil(({ method }) => method === 'POST', undefined, undefined, { status: 401 });
      const run = await whoAmI([login(), login(), login()], { env: env() });
      expect(run.errors).to.deep.equal([]);
      expect(sent()).to.deep.equal(['Bearer token-1', 'Bearer token-1', 'Bearer token-1', 'Bearer token-2']);
    });

    it('runs again when its token has expired', async () => {
      await whoAmI([login('2001-01-01T00:00:00Z'), login('2001-01-01T00:00:00Z')], { env: env() });
      expect(new Set(sent()).size).to.equal(2);
    });

    it('is named when it is missing or fails', async () => {
      const failing = { command: process.execPath, args: ['-e', 'console.error("session over"); process.exit(1)'] };
      const { users } = await whoAmI([through({ command: uniqueName('absent') }), through(failing)]);
      expect(users[0]).to.match(/credential plugin 'absent-\w+' was not found/);
      expect(users[1]).to.match(/credential plugin .* failed: session over/);
    });
  });

  it("refreshes an expired OIDC token once, trusting the issuer's own authority, and saves it on request", async () => {
    const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const [expired, fresh] = [1, Date.now() / 1000 + 3600].map(
      (exp) => `${part({ alg: 'none' })}.${part({ exp })}.unsigned`,
    );
    const forms: string[] = [];
    const file = join(tempFolder({}), 'issuer.pem');
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test';
    const address = ['-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync('openssl', [...request.split(' '), ...address, '-keyout', file, '-out', file], { stdio: 'pipe' });
    const pem = readFileSync(file);
    const issuer = await listen(
      async (request, response) => {
        if (request.method === 'POST') forms.push(await text(request));
        response.end(
          JSON.stringify({ token_endpoint: `${issuer.url}/token`, id_token: fresh, refresh_token: 'second' }),
        );
      },
      { key: pem, cert: pem },
    );
    const config = {
      'id-token': expired,
      'refresh-token': 'first',
      'client-id': 'me',
      'client-secret': 'hush',
      'idp-issuer-url': issuer.url,
      'idp-certificate-authority-data': pem.toString('base64'),
    };
    const files = {
      config: dump(kubeconfig({ server: bench.proxy.url }, { 'auth-provider': { name: 'oidc', config } })),
    };
    const options = { kubeconfig: 'config', persist_config: true };
    const run = await whoAmI([options, options], { files }).finally(issuer.close);
    expect(sent()).to.deep.equal([`Bearer ${fresh}`, `Bearer ${fresh}`]);
    expect(forms).to.deep.equal(['grant_type=refresh_token&refresh_token=first&client_id=me&client_secret=hush']);
    expect(readFileSync(join(run.cwd, 'config'), 'utf8')).to.include('refresh-token: second');
  });

  it('tunnels through a proxy, with its headers, unless no_proxy covers the server or only HTTPS_PROXY a local one', async () => {
    const tunnels: any[] = [];
    const { port } = new URL(bench.cluster.server);
    const { server, url: proxy, close } = await listen(() => {});
    server.on('connect', (request, socket) => {
      tunnels.push([request.url, request.headers['proxy-authorization']]);
      const upstream = connectSocket(Number(port), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      socket
        .on('error', () => {})
        .pipe(upstream)
        .on('error', () => {})
        .pipe(socket);
    });
    const far = { server: `https://api.example.test:${port}`, 'insecure-skip-tls-verify': true };
    const tasks = [
      { kubeconfig: admin() },
      { kubeconfig: kubeconfig(far, { token: bench.cluster.token }) },
      { kubeconfig: admin(), proxy, proxy_headers: { proxy_basic_auth: 'me:planted' } },
      { kubeconfig: admin(), proxy, no_proxy: 'example.test,127.0.0.0/8' },
      { kubeconfig: kubeconfig({ ...direct(), 'proxy-url': proxy }, { token: bench.cluster.token }) },
    ];
    const run = await whoAmI(tasks, { env: { HTTPS_PROXY: proxy } }).finally(close);
    expect(run.errors).to.deep.equal([]);
    expect(tunnels).to.deep.equal([
      [`api.example.test:${port}`, undefined],
      [`127.0.0.1:${port}`, `Basic ${btoa('me:planted')}`],
      [`127.0.0.1:${port}`, undefined],
    ]);
  });

  it('matches no_proxy by host, domain, port and network', () => {
    const bypassed = (url, rules) => bypassesProxy(new URL(url), rules);
    expect(
      ['*', '.example.test', 'example.test', 'api.example.test:6443'].map((rule) =>
        bypassed('https://api.example.test:6443', rule),
      ),
    ).not.to.include(false);
    expect(
      ['', 'ample.test', 'api.example.test:1', '10.0.0.0/8'].map((rule) =>
        bypassed('https://api.example.test:6443', rule),
      ),
    ).not.to.include(true);
    expect([bypassed('https://[fd00::1]', 'fd00::/8'), bypassed('https://10.1.0.1', '10.0.0.0/16')]).to.deep.equal([
      true,
      false,
    ]);
  });

  it('gives one message with the remedy for a missing kubeconfig, a wrong context and an unreachable server', async () => {
    const { url: closed, close } = await listen(() => {});
    close();
    const run = await whoAmI([{}, { kubeconfig: admin(), context: 'mian' }, { host: closed }]);
    expect(run.users[0]).to.match(/No configuration found at \S+\.kube\/config$/);
    expect(run.users[2]).to.equal(`Cannot reach the Kubernetes API at ${closed}: Connection refused`);
    const remedies = run.events.flatMap((event) => event.diagnostic?.detail ?? []).join('\n');
    expect(remedies)
      .to.include('Set KUBECONFIG')
      .and.to.include('Its contexts are: main')
      .and.to.include('Check that the cluster is running');
  });

  it('never leaves the sandbox for the cluster that a task names', async () => {
    const env = { RUNBOOK_SANDBOX: bench.cluster.kubeconfig, KUBECONFIG: bench.cluster.kubeconfig };
    const run = await whoAmI(
      [{ kubeconfig: bench.proxy.kubeconfig }, { host: bench.proxy.url }, { context: 'production' }],
      { env },
    );
    expect(run.errors).to.deep.equal([]);
    expect(run.warnings[0]).to.equal(`--sandbox: using the sandbox in place of ${bench.proxy.url}`);
    expect(bench.proxy.requests).to.deep.equal([]);
  });
});
