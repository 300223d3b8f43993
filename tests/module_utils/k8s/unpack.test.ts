import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { Header } from 'tar';
import { unpack } from '../../../module_utils/k8s/pods/unpack.ts';
import { tempFolder } from '../../support/folders.ts';

async function unpackEntries(entries: (root: string) => object[]) {
  const root = tempFolder({ 'outside/kept': 'kept' });
  const blocks = entries(root).map((entry) => {
    const block = Buffer.alloc(512);
    new Header({ type: 'File', size: 0, mode: 0o644, ...entry }).encode(block);
    return block;
  });
  writeFileSync(join(root, 'archive'), Buffer.concat([...blocks, Buffer.alloc(1024)]));
  mkdirSync(join(root, 'inside'));
  const outcome = await unpack(join(root, 'archive'), join(root, 'inside')).catch((error) => error.message);
  expect(readdirSync(join(root, 'outside'))).to.deep.equal(['kept']);
  return outcome;
}

describe("unpacking a container's archive", () => {
  it('refuses an entry or a hard link that points outside the folder', async () => {
    const refusal = /which is outside the folder/;
    expect(await unpackEntries(() => [{ path: './a/../../outside/new' }])).to.match(refusal);
    expect(await unpackEntries((root) => [{ path: join(root, 'outside/new') }])).to.match(refusal);
    expect(await unpackEntries(() => [{ path: 'a', type: 'Link', linkpath: '../outside/kept' }])).to.match(refusal);
  });

  it('leaves out a link, so that no later entry can pass through it', async () => {
    const link = { path: './door', type: 'SymbolicLink', linkpath: '../outside' };
    expect(await unpackEntries(() => [link, { path: './door/new' }])).to.deep.equal(['door']);
  });
});
