// Lets `npm run demo` and `npm test` work in a fresh clone.
import '../bin/check-node.cjs';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const root = new URL('..', import.meta.url);

if (!existsSync(new URL('node_modules/.package-lock.json', root))) {
  execFileSync('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], { cwd: root, stdio: 'inherit' });
}
