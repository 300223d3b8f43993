import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import type { TestCluster } from '../support/cluster.ts';
import { tempFolder } from '../support/folders.ts';
import { playTasks } from '../support/play.ts';
import { containerCluster, describeWithContainers } from './harness/cluster.ts';
import { idling, startPod } from './harness/pods.ts';

const tree = (folder: string) => readdirSync(folder, { recursive: true }).map(String).toSorted();

describeWithContainers('k8s_cp', () => {
  let cluster: TestCluster;
  let namespace: string;
  let cwd: string;
  let container: string;

  before(async () => {
    cluster = await containerCluster();
    namespace = await cluster.namespace('copy');
    const containers = [idling('root'), idling('user', 'true', { securityContext: { runAsUser: 1000 } })];
    containers.push(idling('minimal', 'rm /bin/tar /bin/find'));
    // This machine's own programs stand in for an image with GNU tar and coreutils.
    const lent = ['usr', 'lib', 'lib64'].filter((name) => existsSync(`/${name}`));
    const volumeMounts = lent.map((name) => ({ name, mountPath: `/${name}`, readOnly: true }));
    const volumes = lent.map((name) => ({ name, hostPath: { path: `/${name}` } }));
    containers.push(idling('gnu', 'true', { volumeMounts, env: [{ name: 'PATH', value: '/usr/bin' }] }));
    await startPod(cluster, { namespace, name: 'box' }, { containers, volumes });
  });

  beforeEach(() => {
    container = 'root';
    cwd = tempFolder({ 'note.txt': 'one\n', 'site/index.html': 'home', 'site/css/a.css': 'a' });
  });

  async function run(module: string, args: object, check = false) {
    const task = { name: 'it', [module]: { namespace, pod: 'box', container, ...args } };
    const played = await playTasks([task], { env: cluster.env, cwd, check });
    return { ...played.task('it'), warnings: played.warnings };
  }
  const shell = async (script: string) => (await run('k8s_exec', { command: `sh -c '${script}'` })).result.stdout;
  const push = (local_path: string, remote_path: string, args = {}, check = false) =>
    run('k8s_cp', { local_path, remote_path, ...args }, check);
  const pull = (remote_path: string, local_path: string, check = false) =>
    run('k8s_cp', { state: 'from_pod', local_path, remote_path }, check);
  const twice = async (copy: () => Promise<any>) => {
    const results = [await copy(), await copy()];
    expect(
      results.map(({ status }) => status),
      results[0].result.msg,
    ).to.deep.equal(['changed', 'ok']);
  };

  it('copies a file with its mode and owner, and again only when one of the three differs', async () => {
    const file = join(cwd, 'note.txt');
    const copy = () => push('note.txt', '/tmp/new/folder/copy');
    await twice(copy);
    for (const edit of [
      () => writeFileSync(file, 'two\n'),
      () => chmodSync(file, 0o764),
      () => chownSync(file, 7, 8),
    ]) {
      edit();
      await twice(copy);
    }
    expect(await shell('cd /tmp/new/folder; cat copy; stat -c "%a %u:%g" copy')).to.equal('two\n764 7:8\n');
    await twice(() => push('note.txt', '/tmp/new', { no_preserve: true }));
    expect(await shell('stat -c %u:%g /tmp/new/note.txt')).to.equal('0:0\n');
  });

  it('stays quiet for a user who cannot give files away, and fails where that user cannot write', async () => {
    await twice(() => push('site/', '/tmp', { container: 'user' }));
    const { status, result } = await push('note.txt', '/etc/note', { container: 'user' });
    expect(status).to.equal('failed');
    expect(result.msg).to.include('Permission denied');
  });

  it('puts a folder inside an existing one, but never inside its own earlier copy', async () => {
    await shell('mkdir -p /a/existing');
    await twice(() => push('site', '/a/named'));
    await twice(() => push('site', '/a/existing'));
    await twice(() => push('site/', '/a/existing'));
    expect(await shell('cd /a; find . -name a.css | sort')).to.equal(
      './existing/css/a.css\n./existing/site/css/a.css\n./named/css/a.css\n',
    );
    mkdirSync(join(cwd, 'out/existing'), { recursive: true });
    await twice(() => pull('/a/named', 'out/fresh'));
    await twice(() => pull('/a/named', 'out/existing'));
    await twice(() => pull('/a/named/', 'out/existing'));
    expect(tree(join(cwd, 'out')).filter((path) => path.endsWith('a.css'))).to.deep.equal([
      'existing/css/a.css',
      'existing/named/css/a.css',
      'fresh/css/a.css',
    ]);
  });

  for (const [name, tools] of [
    ['root', 'busybox'],
    ['gnu', 'GNU'],
  ]) {
    it(`carries odd names, many files, empty ones and large binary ones there and back, with ${tools}`, async () => {
      container = name;
      expect(await shell('tar --version')).to.include(tools);
      const names = [
        '-rf',
        `it's "$(x)" *`,
        'two\nlines',
        'back\\slash',
        'é.txt',
        `${'long/'.repeat(30)}${'n'.repeat(120)}`,
      ];
      const many = Array.from({ length: 120 }, (_, index) => `many/${index}`);
      const files = {
        ...Object.fromEntries([...names, ...many].map((name) => [name, name])),
        empty: '',
        big: randomBytes(8e6),
      };
      const source = tempFolder(files);
      mkdirSync(join(source, 'hollow'));
      await twice(() => push(source, "-it's here"));
      await twice(() => push(source, '/plain', { no_preserve: true }));
      await twice(() => pull("-it's here", 'back'));
      expect(tree(join(cwd, 'back'))).to.deep.equal(tree(source));
      for (const [name, content] of Object.entries(files)) {
        expect(readFileSync(join(cwd, 'back', name)).equals(Buffer.from(content)), name).to.be.true;
      }
    });
  }

  it('writes content, even none', async () => {
    await twice(() => run('k8s_cp', { content: 'héllo', remote_path: '/tmp/greeting' }));
    await twice(() => pull('/tmp/greeting', '.'));
    expect(readFileSync(join(cwd, 'greeting'), 'utf8')).to.equal('héllo');
    await twice(() => run('k8s_cp', { content: '', remote_path: '/tmp/greeting' }));
    expect(await shell('wc -c < /tmp/greeting')).to.equal('0\n');
  });

  it('tells in check mode whether it would copy, and writes on neither side', async () => {
    expect((await push('site', '/tmp/preview', {}, true)).status).to.equal('changed');
    expect(await shell('ls /tmp')).to.not.include('preview');
    expect((await pull('/etc', 'etc', true)).status).to.equal('changed');
    expect(tree(cwd).filter((path) => path.startsWith('etc'))).to.be.empty;
    await push('site', '/tmp/preview');
    expect((await push('site', '/tmp/preview', {}, true)).status).to.equal('ok');
  });

  it('sends links as links, and brings none back', async () => {
    symlinkSync('index.html', join(cwd, 'site/latest'));
    await twice(() => push('site', '/linked'));
    expect(await shell('readlink /linked/latest; ln /linked/index.html /linked/hard')).to.equal('index.html\n');
    const { warnings } = await pull('/linked', 'back');
    expect(tree(join(cwd, 'back'))).to.deep.equal(['css', 'css/a.css', 'hard', 'index.html']);
    expect(warnings.join()).to.include('were not copied: latest');
    await twice(() => pull('/linked/latest', 'followed'));
    expect(readFileSync(join(cwd, 'followed'), 'utf8')).to.equal('home');
  });

  it('fetches a folder from an image that has neither tar nor find', async () => {
    container = 'minimal';
    await shell('mkdir -p "/data/a b/empty"; cd /data; echo one > "a b/.hidden"; echo two > -n; ln -s -- -n link');
    const { warnings } = await pull('/data', 'back');
    expect(tree(join(cwd, 'back'))).to.deep.equal(['-n', 'a b', 'a b/.hidden', 'a b/empty']);
    expect(readFileSync(join(cwd, 'back/a b/.hidden'), 'utf8')).to.equal('one\n');
    expect(warnings.join()).to.include('were not copied: link');
  });

  it('does not write through a local link that leaves the folder', async () => {
    const outside = tempFolder();
    symlinkSync(outside, join(cwd, 'site/logs'));
    await shell('mkdir -p /b/logs; touch /b/logs/x /b/y');
    expect((await pull('/b/', 'site')).result.msg).to.include('is a link that leads outside');
    expect(tree(outside)).to.be.empty;
    expect(readdirSync(join(cwd, 'site'))).to.not.include('y');
  });

  it('names what is missing', async () => {
    const message = async (outcome: Promise<any>) => (await outcome).result.msg;
    expect(await message(push('absent', '/tmp'))).to.equal('absent does not exist in local filesystem');
    expect(await message(pull('/absent', 'x'))).to.equal('/absent does not exist in remote pod filesystem');
    expect(await message(push('site', '/tmp', { container: 'c' }))).to.equal('Pod has no container c');
    expect(await message(push('site', '/tmp', { container: null }))).to.include("option 'container' should be set");
    expect(await message(push('site', '/tmp', { pod: 'gone' }))).to.include('pods "gone" not found');
    expect(await message(push('', '/tmp'))).to.equal('local_path is empty');
  });
});
