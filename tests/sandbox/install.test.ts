import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'chai';
import { create } from 'tar';
import { runProcess } from '../../module_utils/process.ts';
import { startSandbox } from '../../sandbox/index.ts';
import { toolsFolder } from '../../sandbox/setup.ts';
import { etcd, etcdFor, helm, kubernetesServer, sourcesOf, type Tool } from '../../sandbox/tools/catalog.ts';
import { installTool, providePrograms } from '../../sandbox/tools/install.ts';
import { tempFolder } from '../support/folders.ts';
import { listen } from '../support/http-server.ts';
import { needLinux, needProgram, skip } from '../support/skips.ts';

/** Holds top/etcd and top/README. */
const ETCD_ZIP = Buffer.from(
  'UEsDBBQAAAAAAIlmm11xWXdIDAAAAAwAAAAIAAAAdG9wL2V0Y2RldGNkIHByb2dyYW1QSwMEFAAAAAAAiWabXYMW3IwBAAAAAQAAAAoAAAB0b3AvUkVBRE1FeFBLAQIUAxQAAAAAAIlmm11xWXdIDAAAAAwAAAAIAAAAAAAAAAAAAACAAQAAAAB0b3AvZXRjZFBLAQIUAxQAAAAAAIlmm12DFtyMAQAAAAEAAAAKAAAAAAAAAAAAAACAATIAAAB0b3AvUkVBRE1FUEsFBgAAAAACAAIAbgAAAFsAAAAAAA==',
  'base64',
);
const arch = 'amd64';
const sha256 = (bytes: string | Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const failure = (work: Promise<unknown>) =>
  work.then(
    () => expect.fail('it succeeded'),
    (error) => error,
  );

function archive(files: Record<string, string>): Buffer {
  const cwd = tempFolder(files);
  create({ cwd, file: join(cwd, 'out.tgz'), gzip: true, sync: true }, Object.keys(files));
  return readFileSync(join(cwd, 'out.tgz'));
}

function programs(scripts: Record<string, string>): string {
  const folder = tempFolder(scripts);
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  return folder;
}

describe("installing the sandbox's programs", () => {
  let server;
  let published: Record<string, string | Uint8Array>;
  let requests: string[];
  let setup;
  const local = (tool: Tool): Tool => ({ ...tool, release: { ...tool.release, origin: server.url } });

  before(async () => {
    needLinux();
    server = await listen((request, response) => {
      requests.push(request.url);
      const body = published[request.url];
      response.writeHead(body === undefined ? 404 : 200).end(body);
    });
  });
  after(() => server?.close());

  beforeEach(() => {
    const etcdFolder = '/etcd-io/etcd/releases/download/v3.4.16';
    const etcdName = `etcd-v3.4.16-linux-${arch}`;
    const etcdArchive = archive({ [`${etcdName}/etcd`]: 'etcd program', [`${etcdName}/README.md`]: 'words' });
    const helmName = `helm-v4.2.0-linux-${arch}.tar.gz`;
    const helmArchive = archive({ [`linux-${arch}/helm`]: 'helm program' });
    published = {
      [`${etcdFolder}/${etcdName}.tar.gz`]: etcdArchive,
      [`${etcdFolder}/SHA256SUMS`]: `${sha256('other')}  etcd.zip\n${sha256(etcdArchive)}  ${etcdName}.tar.gz\n`,
      [`/${helmName}`]: helmArchive,
      [`/${helmName}.sha256sum`]: `${sha256(helmArchive)}  ${helmName}\n`,
    };
    for (const name of kubernetesServer.programs) {
      published[`/release/v1.34.3/bin/linux/${arch}/${name}`] = `${name} program`;
      published[`/release/v1.34.3/bin/linux/${arch}/${name}.sha256`] = sha256(`${name} program`);
    }
    requests = [];
    const messages: string[] = [];
    setup = { env: { PATH: tempFolder(), HOME: tempFolder() }, messages, progress: (line) => messages.push(line) };
    setup.platform = { os: 'linux', arch };
  });

  it('takes them from PATH when they are there', async () => {
    setup.env.PATH = programs({ etcd: '' });
    expect(await providePrograms(local(etcd), setup)).to.deep.equal({ etcd: join(setup.env.PATH, 'etcd') });
    expect(requests).to.be.empty;
  });

  for (const tool of [etcd, kubernetesServer, helm]) {
    it(`downloads ${tool.name} once, with progress, when there is no conda client`, async () => {
      const paths = await providePrograms(local(tool), setup);
      for (const name of tool.programs) {
        expect(readFileSync(paths[name], 'utf8')).to.equal(`${name} program`);
        expect(statSync(paths[name]).mode & 0o111).to.equal(0o111);
      }
      expect(setup.messages.join('\n')).to.include(`Installing ${tool.name}`).and.include('Downloading');
      requests = [];
      expect(await providePrograms(local(tool), setup)).to.deep.equal(paths);
      expect(requests).to.be.empty;
    });
  }

  it('refuses a download that does not match its checksum, and keeps none of it', async () => {
    published[`/release/v1.34.3/bin/linux/${arch}/kube-scheduler`] = 'cut short';
    const error = await failure(installTool(local(kubernetesServer), setup));
    expect(error.message).to.include(`kube-scheduler has the checksum ${sha256('cut short')}`);
    expect(error.hint).to.include('on PATH');
    expect(readdirSync(toolsFolder(setup.env))).to.be.empty;
  });

  it('refuses a download with no published checksum', async () => {
    published['/etcd-io/etcd/releases/download/v3.4.16/SHA256SUMS'] = `${sha256('other')}  etcd.zip\n`;
    expect((await failure(installTool(local(etcd), setup))).message).to.include('has no checksum for etcd-v3.4.16');
    published = {};
    expect((await failure(installTool(local(etcd), setup))).message).to.include('SHA256SUMS answered 404');
  });

  it('installs once when asked twice at once, even after an installer died holding the lock', async () => {
    mkdirSync(join(toolsFolder(setup.env), 'etcd-3.4.16/bin/half'), { recursive: true });
    symlinkSync(String(spawnSync('true').pid), join(toolsFolder(setup.env), 'install.lock'));
    const [one, other] = await Promise.all([installTool(local(etcd), setup), installTool(local(etcd), setup)]);
    expect(one).to.equal(other);
    expect(readdirSync(one)).to.deep.equal(['etcd']);
    expect(requests).to.have.length(2);
  });

  const failingConda = () => programs({ mamba: '#!/bin/sh\necho "nothing provides $*" >&2; exit 1' });

  it('downloads from the makers when conda fails', async () => {
    setup.env.PATH = failingConda();
    expect(readFileSync((await providePrograms(local(helm), setup)).helm, 'utf8')).to.equal('helm program');
    expect(setup.messages.join('\n')).to.match(/from conda-forge.*\n.*from its makers/);
  });

  it("passes on a conda client's complaint, and then the server's", async () => {
    setup.env.PATH = failingConda();
    published = {};
    const [first, second] = (await failure(installTool(local(etcd), setup))).message.split('\n');
    expect(first).to.match(/^Cannot install etcd 3.4.16: .*nothing provides .*-c conda-forge etcd=3.4.16$/);
    expect(second).to.include('SHA256SUMS answered 404');
    expect(existsSync(join(toolsFolder(setup.env), 'etcd-3.4.16'))).to.be.false;
  });

  it('downloads through the proxy that the environment names', async () => {
    const proxy = await listen((request, response) => response.end(published[new URL(request.url).pathname]));
    setup.env.http_proxy = proxy.url;
    const paths = await providePrograms(local(helm), setup).finally(proxy.close);
    expect(readFileSync(paths.helm, 'utf8')).to.equal('helm program');
    expect(requests).to.be.empty;
  });

  it('unpacks the zip file of etcd on Apple silicon, without asking conda', async () => {
    setup.platform = { os: 'darwin', arch: 'arm64' };
    setup.env.PATH = failingConda();
    const [folder, name] = ['/etcd-io/etcd/releases/download/v3.5.21', 'etcd-v3.5.21-darwin-arm64.zip'];
    published = { [`${folder}/${name}`]: ETCD_ZIP, [`${folder}/SHA256SUMS`]: `${sha256(ETCD_ZIP)}  ${name}\n` };
    const bin = await installTool(local(etcdFor(setup.platform)), setup);
    expect(readdirSync(bin)).to.deep.equal(['etcd']);
    expect(readFileSync(join(bin, 'etcd'), 'utf8')).to.equal('etcd program');
    expect(statSync(join(bin, 'etcd')).mode & 0o111).to.equal(0o111);
    expect(setup.messages.join()).not.to.include('conda');
  });

  it('says that an Intel Mac has no control plane, and what to use, before it installs anything', async () => {
    const error = await failure(startSandbox({ ...setup, platform: { os: 'darwin', arch: 'amd64' } }));
    expect(error.message).to.include('kubernetes-server: nobody publishes it for macOS on amd64');
    expect(error.hint).to.include('kind').and.include('without --sandbox');
    expect(setup.messages).to.be.empty;
  });

  it('says that Apple silicon needs a conda client for the control plane', async () => {
    const error = await failure(startSandbox({ ...setup, platform: { os: 'darwin', arch: 'arm64' } }));
    expect(error.message).to.include('only from conda-forge');
    expect(error.hint).to.include('Install micromamba').and.include('kind');
  });

  it('installs the pinned version from conda-forge', async () => {
    needProgram('micromamba');
    const env = { ...process.env, XDG_CACHE_HOME: tempFolder() };
    const bin = await installTool({ ...etcd, release: undefined }, { env }).catch((error) => skip(error.message));
    const { stdout } = await runProcess(join(bin, 'etcd'), ['--version'], { env: {} });
    expect(stdout).to.include('etcd Version: 3.4.16');
  });
});

describe('the source of each program', () => {
  const both = ['conda-forge', 'makers'];
  for (const [os, arch, ...expected] of [
    // Then the sources of the Kubernetes servers, etcd and Helm.
    ['linux', 'amd64', both, both, both],
    ['linux', 'arm64', ['makers'], ['makers'], both],
    ['darwin', 'arm64', ['conda-forge'], ['makers'], both],
    ['darwin', 'amd64', [], both, both],
  ] as const) {
    it(`on ${os}/${arch}`, () => {
      const tools = [kubernetesServer, etcdFor({ os, arch }), helm];
      expect(tools.map((tool) => sourcesOf(tool, { os, arch }))).to.deep.equal(expected);
    });
  }
});
