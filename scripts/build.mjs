// Bundles the command into dist/. With --package, also the library and its declarations.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { build } from 'esbuild';
import loader from '../bin/load.cjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { dependencies } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));

/** Most runs need these, and one file loads faster than many. The rest load from node_modules when they are used. */
const bundled = ['commander', 'fastest-levenshtein', 'js-yaml', 'shlex'];

async function bundle(entry) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    target: 'node20',
    // Also drops comments, which leaves only ASCII: Node reads that several times faster.
    minifyWhitespace: true,
    lineLimit: 200,
    external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "'use strict';const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    write: false,
  });
  return outputFiles[0].text;
}

/** A command that starts during a build must not read half a file. */
function save(path, contents) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

function saveWithCodeCache(text) {
  const stamp = createHash('sha256').update(text).digest('hex').slice(0, loader.STAMP_LENGTH);
  const source = `${text}// ${stamp}`;
  // Compile every function now. The flag must be back as it was when the cache is made, since V8 records its flags.
  setFlagsFromString('--no-lazy');
  const script = loader.compile(source);
  setFlagsFromString('--lazy');
  save(loader.cacheFile, Buffer.concat([Buffer.from(stamp), script.createCachedData()]));
  save(loader.filename, source);
}

mkdirSync(`${root}dist`, { recursive: true });
save(`${root}dist/sandbox.cjs`, await bundle('sandbox/daemon.ts'));
saveWithCodeCache(await bundle('cli/main.ts'));
if (process.argv.includes('--package')) {
  save(`${root}dist/index.cjs`, await bundle('index.ts'));
  rmSync(`${root}dist/types`, { recursive: true, force: true });
  const tsc = `${root}node_modules/.bin/tsc`;
  execFileSync(tsc, ['-p', 'tsconfig.types.json', '--noCheck'], { cwd: root, stdio: 'inherit' });
}
