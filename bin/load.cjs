// Loads the bundle with V8's code cache, which spares each run from compiling it.
const { readFileSync } = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const filename = path.join(__dirname, '..', 'dist', 'runbook.cjs');
const cacheFile = `${filename}.cache`;

/** V8 checks only a source's length, so the bundle ends in its own digest, and its cache starts with the same. */
const STAMP_LENGTH = 16;

function compile(source, cachedData) {
  return new Script(`(function (module, require, __filename) {${source}\n})`, { filename, cachedData });
}

function load() {
  const source = readFileSync(filename, 'utf8');
  const cache = readFileSync(cacheFile);
  const isCurrent = source.endsWith(cache.toString('latin1', 0, STAMP_LENGTH));
  const bundle = { exports: {} };
  // V8 sets aside a cache that another version of it made.
  compile(source, isCurrent ? cache.subarray(STAMP_LENGTH) : undefined).runInThisContext()(bundle, require, filename);
  return bundle.exports;
}

module.exports = { cacheFile, compile, filename, load, STAMP_LENGTH };
