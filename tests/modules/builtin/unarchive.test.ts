import { readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { readSelection, selectEntries } from '../../../module_utils/builtin/archive/select.ts';
import { Header } from 'tar';
import { runProcess } from '../../../module_utils/process.ts';
import { tempFolder } from '../../support/folders.ts';
import { listen, routes } from '../../support/http-server.ts';
import { steps } from './steps.ts';
import { needProgram } from '../../support/skips.ts';

type Member = { path: string; text?: string; type?: any; linkpath?: string; mode?: number };

function tar(...members: Member[]) {
  const blocks = members.flatMap(({ text = '', ...member }) => {
    const header = Buffer.alloc(512);
    new Header({ type: 'File', mode: 0o644, mtime: new Date(1e12), size: text.length, ...member }).encode(header);
    return [header, Buffer.from(text), Buffer.alloc(-text.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

function zip(...members: Member[]) {
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const [files, index] = [[], []] as Uint8Array[][];
  for (const { path, text = '', mode = 0o100644 } of members) {
    const common = Buffer.concat([
      Buffer.from([10, 0, 0, 0, 0, 0]),
      words(0x210000, crc32(text), text.length, text.length, Buffer.byteLength(path)),
    ]);
    index.push(
      words(0x02014b50),
      Buffer.from([10, 3]),
      common,
      Buffer.alloc(6),
      words(mode << 16, Buffer.concat(files).length),
      Buffer.from(path),
    );
    files.push(words(0x04034b50), common, Buffer.from(path + text));
  }
  const end = words(0x06054b50, 0, members.length * 0x10001, Buffer.concat(index).length, Buffer.concat(files).length);
  return Buffer.concat([...files, ...index, end, Buffer.alloc(2)]);
}

describe('unarchive', () => {
  const task = (options = {}) => ({
    unarchive: { src: '{{ dir }}/archive', dest: '{{ dir }}/out', remote_src: true, ...options },
  });
  const prepare = (archive: Uint8Array) => tempFolder({ archive, 'out/kept': '' });
  const tool = { path: 'top/bin/tool', text: 'run', mode: 0o100755 };

  it('unpacks zip with its modes and links, previews it, and mends only what differs', async () => {
    const dir = prepare(zip(tool, { path: 'top/link', text: 'bin/tool', mode: 0o120777 }));
    const preview = await steps([task()], dir, { check: true, diff: true });
    expect([preview.results[0].diff.after, readdirSync(join(dir, 'out'))]).to.deep.equal([
      'top/bin/tool\ntop/link\n',
      ['kept'],
    ]);
    const { statuses, mode } = await steps([task(), task()], dir);
    expect([statuses, mode('out/top/bin/tool'), readlinkSync(join(dir, 'out/top/link'))]).to.deep.equal([
      ['changed', 'ok'],
      '755',
      'bin/tool',
    ]);
    writeFileSync(join(dir, 'out/top/bin/tool'), 'ruN');
    const mended = await steps([task({ keep_newer: true }), task()], dir, { diff: true });
    expect([mended.statuses, mended.results[1].diff.after, mended.read('out/top/bin/tool')]).to.deep.equal([
      ['ok', 'changed'],
      'top/bin/tool\n',
      'run',
    ]);
  });

  it('reads unmarked UTF-8 names in a zip, and excludes only whole names there', async () => {
    const dir = prepare(zip({ path: 'top/é' }, { path: 'top/a.conf' }, { path: 'a.conf' }));
    const { results } = await steps([task({ exclude: ['a.conf'], list_files: true })], dir);
    expect(results[0].files).to.deep.equal(['top/é', 'top/a.conf']);
  });

  it("gives the task's mode, but not the archive's, to the destination and to a top folder with no entry", async () => {
    const dir = prepare(tar({ path: './', type: 'Directory', mode: 0o711 }, { path: './top/file' }));
    const plain = await steps([task({ list_files: true })], dir);
    expect([plain.results[0].files, plain.mode('out')]).to.deep.equal([['./', './top/file'], plain.mode('out/top')]);
    const { statuses, mode } = await steps([task({ mode: '0700' }), task({ mode: '0700' })], dir);
    expect([statuses, mode('out'), mode('out/top')]).to.deep.equal([['changed', 'ok'], '700', '700']);
  });

  it('takes one file out of a download', async () => {
    const server = await listen(routes(tempFolder({ 'a.tgz': gzipSync(tar(tool, { path: 'top/README' })) })));
    const options = {
      src: `${server.url}/files/a.tgz`,
      mode: 'go-rx',
      extra_opts: ['--strip', '2', '--wildcards', '*/tool'],
    };
    const { tree, mode } = await steps([task(options)], { 'out/kept': '' }).finally(server.close);
    expect([tree(), mode('out/tool')]).to.deep.equal([['out', 'out/kept', 'out/tool'], '700']);
  });

  for (const program of ['bzip2', 'xz', 'zstd']) {
    it(`reads tar packed with ${program}`, async () => {
      needProgram(program);
      const cwd = tempFolder({ plain: tar(tool), 'out/kept': '' });
      await runProcess('sh', ['-c', `${program} <plain >archive`], { cwd, env: process.env });
      expect((await steps([task()], cwd)).read('out/top/bin/tool')).to.equal('run');
    });
  }

  const outside: Record<string, (folder: string) => Uint8Array> = {
    'a name with ..': () => tar(tool, { path: 'a/../../escaped', text: 'x' }),
    'a zip name with ..': () => zip(tool, { path: '../escaped', text: 'x' }),
    'its own link': (folder) => tar(tool, { path: 'l', type: 'SymbolicLink', linkpath: folder }, { path: 'l/escaped' }),
    "a zip's own link": (folder) => zip(tool, { path: 'l', text: folder, mode: 0o120777 }, { path: 'l/escaped' }),
    'a link in the destination': () => tar(tool, { path: 'existing/escaped' }),
    'a hard link': (folder) => tar(tool, { path: 'h', type: 'Link', linkpath: join(folder, 'private') }),
  };
  for (const [way, build] of Object.entries(outside)) {
    it(`writes nothing from an archive that leaves its folder by ${way}`, async () => {
      const elsewhere = tempFolder({ private: '' });
      const dir = prepare(build(elsewhere));
      symlinkSync(elsewhere, join(dir, 'out/existing'));
      const { results, tree } = await steps([task()], dir);
      expect(results[0].msg).to.match(/Refusing to unpack|invalid relative path/);
      expect([tree(), readdirSync(elsewhere)]).to.deep.equal([
        ['archive', 'out', 'out/existing', 'out/kept'],
        ['private'],
      ]);
    });
  }

  it('keeps an absolute name inside, and replaces a link without writing through it', async () => {
    const target = join(tempFolder({ private: 'mine' }), 'private');
    const dir = prepare(tar({ path: target, text: 'x' }, { path: 'existing', text: 'y' }));
    symlinkSync(target, join(dir, 'out/existing'));
    const { read } = await steps([task()], dir);
    expect([read(`out${target}`), read('out/existing'), readFileSync(target, 'utf8')]).to.deep.equal([
      'x',
      'y',
      'mine',
    ]);
  });

  it('fails, having written nothing, on a cut archive, on other data and on an unknown tar option', async () => {
    const long = tar(tool, { path: 'long', text: 'x'.repeat(4000) });
    for (const bytes of [
      long.subarray(0, 3000),
      gzipSync(long).subarray(0, 90),
      zip(tool).subarray(0, 60),
      Buffer.from('<html>'),
      Buffer.alloc(0),
    ]) {
      const { results, tree } = await steps([task()], prepare(bytes));
      expect(results[0].msg).to.contain('Failed to find handler');
      expect(tree()).to.have.length(3);
    }
    expect((await steps([task({ extra_opts: ['--transform', 'y/a/b/'] })], prepare(long))).results[0].msg).to.contain(
      '--transform',
    );
  });
});

describe("unarchive's --transform", () => {
  const pathsOf = (...options: string[]) =>
    selectEntries(
      [{ name: 'linux-amd64/helm+3', type: 'file', source: '' } as any],
      readSelection([], [], options),
    ).map(({ path }) => path);

  it('renames as sed would, before components are stripped', () => {
    expect(pathsOf('--transform', 's/linux-amd64//')).to.deep.equal(['helm+3']);
    expect(pathsOf(String.raw`--transform=s,^\([^/]*\)/helm+3,bin/\1-&,`, '--strip=1')).to.deep.equal([
      'linux-amd64-linux-amd64/helm+3',
    ]);
    expect(pathsOf('--xform', String.raw`s/.*\/([A-Z]+).*/\1/xi`)).to.deep.equal(['helm']);
  });

  it('cannot lead outside the destination', () => {
    expect(() => pathsOf('--transform', 's,^,../,')).to.throw('points outside the destination');
  });
});
