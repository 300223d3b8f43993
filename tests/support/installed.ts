import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../module_utils/package-root.ts';
import { tempFolder } from './folders.ts';
import { skip } from './skips.ts';
import { refuseInUnitTests } from './suite.ts';

const NO_NETWORK = /code (ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ECONNREFUSED|ETIMEDOUT|FETCH_ERROR)/;
const NO_REGISTRY = "npm's registry cannot be reached";

let project: string | undefined;
let lacksPackages = false;

/** A folder outside the checkout with the packed product installed in it, as a user has it. */
export function installedProject(): string {
  refuseInUnitTests('the packed product');
  if (lacksPackages) skip(NO_REGISTRY);
  if (project === undefined) {
    const [packed, folder] = [tempFolder(), tempFolder({ 'package.json': '{"private": true, "type": "module"}' })];
    execFileSync('npm', ['pack', '--pack-destination', packed], { cwd: packageRoot, stdio: 'pipe' });
    const archive = join(packed, readdirSync(packed)[0]!);
    // With no network, npm would spend minutes on its retries.
    const ping = spawnSync('npm', ['ping', '--fetch-retries=0', '--fetch-timeout=10000'], { encoding: 'utf8' });
    const offline = NO_NETWORK.test(ping.stderr);
    const install = ['install', offline ? '--offline' : '--prefer-offline', '--no-audit', '--no-fund', archive];
    const { status, stderr } = spawnSync('npm', install, { cwd: folder, encoding: 'utf8' });
    lacksPackages = status !== 0 && offline;
    if (lacksPackages) skip(NO_REGISTRY);
    if (status !== 0) throw new Error(`npm install failed:\n${stderr}`);
    project = folder;
  }
  return project;
}

export function installedCommand(): string {
  return join(installedProject(), 'node_modules/.bin/runbook');
}
