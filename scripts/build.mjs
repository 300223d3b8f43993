// Bundles the command into dist/. With --package, also the library and its declarations.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const { dependencies } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));

/** Most runs need these, and one file loads faster than many. The rest load from node_modules when they are used. */
const bundled = ['commander', 'fastest-levenshtein', 'js-yaml', 'shlex'];

async function bundle(entry, outfile) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    write: false,
  });
  for (const { path, contents } of outputFiles) {
    // A command that starts during a build must not read half a file.
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
}

mkdirSync(`${root}dist`, { recursive: true });
await bundle('sandbox/daemon.ts', 'dist/sandbox.cjs');
await bundle('cli/main.ts', 'dist/runbook.cjs');
if (process.argv.includes('--package')) {
  await bundle('index.ts', 'dist/index.cjs');
  execFileSync(`${root}node_modules/.bin/tsc`, ['-p', 'tsconfig.types.json', '--noCheck'], {
    cwd: root,
    stdio: 'inherit',
  });
}
