import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../module_utils/package-root.ts';
import { testCluster, uniqueName } from './support/cluster.ts';
import { installedCommand, installedProject } from './support/installed.ts';

describe('the installed package', () => {
  const run = async (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: installedProject(), env: (await testCluster()).env, encoding: 'utf8' });

  it('plays its example twice, and the second run changes nothing', async () => {
    const args = ['play', 'node_modules/runbook/playbooks/site.yaml', '-e', `site_namespace=${uniqueName('site')}`];
    expect(await run(installedCommand(), ...args)).to.include('changed=4');
    expect(await run(installedCommand(), ...args)).to.include('changed=0');
  });

  it('writes a module that passes sanity', async () => {
    await run(installedCommand(), 'new', 'module', 'greet');
    expect(await run(installedCommand(), 'sanity', '--format', 'json')).to.match(/^\[\]/);
  });

  it('is a typed library', async () => {
    const program = `import { type EventOf, play } from 'runbook';
export const sentence = (recap: EventOf<'recap'>): string => recap['@message'];
for await (const event of play('play.yaml')) if (event.type === 'recap') console.log(event.hosts.localhost?.ok);\n`;
    writeFileSync(join(installedProject(), 'play.yaml'), '- {hosts: localhost, gather_facts: false, tasks: [debug: ]}');
    writeFileSync(join(installedProject(), 'main.ts'), program);
    const types = ['--typeRoots', join(packageRoot, 'node_modules/@types'), '--types', 'node'];
    await run(join(packageRoot, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', ...types, 'main.ts');
    expect(await run(process.execPath, 'main.js')).to.equal('1\n');
  });
});
