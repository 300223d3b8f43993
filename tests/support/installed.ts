import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../module_utils/package-root.ts';
import { tempFolder } from './folders.ts';
import { skip } from './skips.ts';
import { refuseInUnitTests } from './suite.ts';

const NO_NETWORK = /code (ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ECONNREFUSED|ETIMEDOUT)/;

let project: string | undefined;

/** A folder outside the checkout with the packed product installed in it, as a user has it. */
export function installedProject(): string {
  refuseInUnitTests('the packed product');
  if (project === undefined) {
    const [packed, folder] = [tempFolder(), tempFolder({ 'package.json': '{"private": true, "type": "module"}' })];
    execFileSync('npm', ['pack', '--pack-destination', packed], { cwd: packageRoot, stdio: 'pipe' });
    const archive = join(packed, readdirSync(packed)[0]!);
    const flags = ['--prefer-offline', '--no-audit', '--no-fund', '--fetch-retry-maxtimeout=3000'];
    const install = ['install', ...flags, '--fetch-retry-mintimeout=1000', archive];
    const { status, stderr } = spawnSync('npm', install, { cwd: folder, encoding: 'utf8' });
    if (status !== 0 && NO_NETWORK.test(stderr)) skip("npm's registry cannot be reached");
    if (status !== 0) throw new Error(`npm install failed:\n${stderr}`);
    project = folder;
  }
  return project;
}

export function installedCommand(): string {
  return join(installedProject(), 'node_modules/.bin/runbook');
}
