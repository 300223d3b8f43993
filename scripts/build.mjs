// Bundles the product into dist/.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

async function bundle(entry, outfile) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    stdin: { contents: entry, resolveDir: root },
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    packages: 'external',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    write: false,
  });

  mkdirSync(`${root}dist`, { recursive: true });
  for (const { path, contents } of outputFiles) {
    // A command that starts during a build must not read half a file.
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
}

await bundle("import './sandbox/daemon.ts';", 'dist/sandbox.cjs');
await bundle("export { main } from './cli/main.ts';", 'dist/runbook.cjs');
