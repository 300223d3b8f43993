import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { withLock } from '../../sandbox/lock.ts';
import { toolsFolder } from '../../sandbox/setup.ts';
import { skip } from './skips.ts';

/** Debian's packages, unpacked into runbook's cache so that no service is installed or started. */
export function unpackedPackages(name: string, packages: string[]): Promise<string> {
  const folder = join(toolsFolder(process.env), name);
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd: folder });
  return withLock(`${folder}.lock`, { env: process.env }, async () => {
    if (existsSync(join(folder, '.installed'))) return folder;
    console.error(`Unpacking ${packages.join(', ')} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    const download = () => run('apt-get', 'download', '-qq', ...packages);
    await download()
      .catch(() => run('apt-get', 'update', '-qq').then(download))
      .catch(() => skip(`apt-get cannot download ${packages.join(', ')}`));
    for (const file of readdirSync(folder)) {
      await run('dpkg', '-x', file, '.');
      rmSync(join(folder, file));
    }
    writeFileSync(join(folder, '.installed'), '');
    return folder;
  });
}
