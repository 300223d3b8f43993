// Bundles the command into dist/. With --package, also the library and its declarations.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import loader from '../bin/load.cjs';
import { packChunks } from './chunks.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { dependencies } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));

/** Most runs need these, and one file loads faster than many. The rest load from node_modules when they are used. */
const bundled = ['commander', 'fastest-levenshtein', 'js-yaml', 'shlex'];

/** This also drops comments, which leaves only ASCII: Node reads that several times faster. */
const compact = { minifyWhitespace: true, lineLimit: 200 };

const options = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl' },
  write: false,
};

async function bundle(entry) {
  const { outputFiles } = await build({
    ...options,
    ...compact,
    entryPoints: [entry],
    banner: { js: "'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
  });
  return outputFiles[0].text;
}

async function bundleInChunks(entry) {
  const result = await build({
    ...options,
    entryPoints: [entry],
    format: 'esm',
    splitting: true,
    outdir: 'dist',
    metafile: true,
  });
  return packChunks(result, compact);
}

/** A command that starts during a build must not read half a file. */
function save(path, contents) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

mkdirSync(`${root}dist`, { recursive: true });
save(`${root}dist/sandbox.cjs`, await bundle('sandbox/daemon.ts'));
save(loader.filename, await bundleInChunks('cli/main.ts'));
if (process.argv.includes('--package')) {
  save(`${root}dist/index.cjs`, await bundle('index.ts'));
  rmSync(`${root}dist/types`, { recursive: true, force: true });
  const tsc = `${root}node_modules/.bin/tsc`;
  execFileSync(tsc, ['-p', 'tsconfig.types.json', '--noCheck'], { cwd: root, stdio: 'inherit' });
}
