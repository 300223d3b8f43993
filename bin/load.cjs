// Loads the command from dist/runbook.bundle, each chunk when a run first needs it, with V8's code cache.
// The file holds the size of its index, the index, and then each chunk's source followed by its cache.
const { openSync, readSync } = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

const filename = path.join(__dirname, '..', 'dist', 'runbook.bundle');
const SIZE_DIGITS = 10;

/** Node 20 optimises code sooner than a short run can repay. */
const OPTIMISE_LATE = '--interrupt-budget=1000000';
const OPTIMISE_AS_USUAL = '--interrupt-budget=67584';

/** V8 sets aside a cache that another version of it made. */
function compile(name, source, cachedData) {
  return new Script(source, { filename: path.join(filename, name), cachedData });
}

let isLoading = false;

/** V8 refuses every code cache, those of Node's own modules too, while a flag is changed. */
function withUsualFlags(load) {
  if (isLoading || !process.versions.node.startsWith('20.')) return load();
  isLoading = true;
  setFlagsFromString(OPTIMISE_AS_USUAL);
  try {
    return load();
  } finally {
    isLoading = false;
    setFlagsFromString(OPTIMISE_LATE);
  }
}

function load() {
  // It stays open, so that an upgrade during a run cannot mix two versions.
  const file = openSync(filename);
  function read(position, size) {
    const bytes = Buffer.allocUnsafeSlow(size);
    return bytes.subarray(0, readSync(file, bytes, 0, size, position));
  }
  const indexSize = Number(read(0, SIZE_DIGITS).toString());
  const index = new Map(JSON.parse(read(SIZE_DIGITS, indexSize).toString()));
  const url = pathToFileURL(filename).href;
  const loaded = new Map();

  function runChunk(name) {
    const { offset, sourceSize, cacheSize } = index.get(name);
    const bytes = read(SIZE_DIGITS + indexSize + offset, sourceSize + cacheSize);
    const script = compile(name, bytes.toString('utf8', 0, sourceSize), bytes.subarray(sourceSize));
    return script.runInThisContext()(importNow, importLater, url);
  }

  /** A chunk, a package or one of Node's modules, for an import statement. */
  function importNow(name) {
    if (!loaded.has(name)) loaded.set(name, index.has(name) ? runChunk(name) : require(name));
    return loaded.get(name);
  }

  /** The same, for `import()`. */
  function importLater(name) {
    return loaded.get(name) ?? withUsualFlags(() => importNow(name));
  }

  return importLater('./main.js');
}

module.exports = { compile, filename, load, SIZE_DIGITS };
