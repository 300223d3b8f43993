import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'chai';
import { create } from 'tar';
import { findProgram, runProcess } from '../../module_utils/process.ts';
import { toolsFolder } from '../../sandbox/setup.ts';
import { etcd, helm, kubernetesServer, type Tool } from '../../sandbox/tools/catalog.ts';
import { installTool, providePrograms } from '../../sandbox/tools/install.ts';
import { tempFolder } from '../support/folders.ts';
import { listen } from '../support/http-server.ts';

const arch = process.arch.replace('x64', 'amd64');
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

  before(async function () {
    if (process.platform !== 'linux') this.skip();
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

  it("passes on a conda client's complaint", async () => {
    setup.env.PATH = programs({ mamba: '#!/bin/sh\necho "nothing provides $*" >&2; exit 1' });
    const error = await failure(installTool(local(etcd), setup));
    expect(error.message).to.match(/^Cannot install etcd 3.4.16: .*nothing provides .*-c conda-forge etcd=3.4.16$/);
    expect(existsSync(join(toolsFolder(setup.env), 'etcd-3.4.16'))).to.be.false;
  });

  it('installs the pinned version from conda-forge', async function () {
    if (!findProgram('micromamba', process.env)) this.skip();
    const bin = await installTool(local(etcd), { env: { ...process.env, XDG_CACHE_HOME: tempFolder() } });
    const { stdout } = await runProcess(join(bin, 'etcd'), ['--version'], { env: {} });
    expect(stdout).to.include('etcd Version: 3.4.16');
    expect(requests).to.be.empty;
  });
});
