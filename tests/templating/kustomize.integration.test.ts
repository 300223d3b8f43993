import { dirname } from 'node:path';
import { expect } from 'chai';
import { playTasks } from '../support/play.ts';
import { toolPath } from '../support/tools.ts';

describe('the kustomize lookup', () => {
  const files = {
    'an overlay/kustomization.yaml': 'namePrefix: blue-\nconfigMapGenerator: [{name: settings, literals: [a=b]}]\n',
  };
  const build = async (options: string, env = {}) => {
    const msg = `{{ (lookup('kubernetes.core.kustomize', ${options}) | from_yaml).metadata.name }}`;
    return (await playTasks([{ debug: { msg } }], { files, env: { PATH: '', ...env } })).tasks[0].result.msg;
  };

  it('builds a folder with kubectl, found on PATH, in opt_dirs or by its path', async () => {
    const kubectl = await toolPath('kubectl');
    expect(await build("dir='an overlay'", { PATH: dirname(kubectl) })).to.match(/^blue-settings-\w{10}$/);
    expect(await build(`dir='an overlay', opt_dirs=['${dirname(kubectl)}']`)).to.match(/^blue-settings-/);
    expect(await build(`dir='an overlay', binary_path='${kubectl}', environment='A=1 B=2'`)).to.match(
      /^blue-settings-/,
    );
  });

  it('says when there is no program, and never takes a folder for a flag', async () => {
    expect(await build("dir='an overlay'")).to.include("Failed to find required executable 'kubectl' and 'kustomize'");
    expect(await build(`dir='--help', binary_path='${await toolPath('kubectl')}'`)).to.include(
      'kustomize command failed. exit code: 1',
    );
  });
});
