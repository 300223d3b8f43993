import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../module_utils/package-root.ts';
import { tempFolder } from './folders.ts';
import { refuseInUnitTests } from './suite.ts';

let project: string | undefined;

/** A folder outside the checkout with the packed product installed in it, as a user has it. */
export function installedProject(): string {
  refuseInUnitTests('the packed product');
  if (project === undefined) {
    const [packed, folder] = [tempFolder(), tempFolder({ 'package.json': '{"private": true, "type": "module"}' })];
    execFileSync('npm', ['pack', '--pack-destination', packed], { cwd: packageRoot, stdio: 'pipe' });
    const archive = join(packed, readdirSync(packed)[0]!);
    execFileSync('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', archive], {
      cwd: folder,
      stdio: 'pipe',
    });
    project = folder;
  }
  return project;
}

export function installedCommand(): string {
  return join(installedProject(), 'node_modules/.bin/runbook');
}
