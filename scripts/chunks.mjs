// Packs the command's chunks into the file that bin/load.cjs reads.
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { transform } from 'esbuild';
import loader from '../bin/load.cjs';

const IMPORT = /^import (?:(\{[^}]*\}|\* as \w+) from )?("[^"]+");$/gm;
/** What esbuild makes of a chunk's `import()`. It takes the chunk for CommonJS, which would hide its default export. */
const LATER_IMPORT = /__toESM\((__require\("\.\/[^"]+"\))(?:, 1)?\)/g;
const EXPORT = /^export \{([^}]*)\};\n$(?!\n)/m;

function importAsCall(_statement, names, path) {
  if (!names) return `importNow(${path});`;
  return `const ${names.replace('* as ', '').replaceAll(' as ', ': ')} = importNow(${path});`;
}

function exportAsReturn(_statement, names) {
  return `return { ${names.replace(/(\S+) as (\w+)/g, '$2: $1')} };`;
}

/**
 * esbuild splits code only into ES modules, for which Node 20 keeps no code cache. Its own CommonJS puts every export
 * behind two getters, which costs what the splitting saves. So a chunk becomes a function that returns its exports.
 */
function asFunction(text, imports) {
  const statements = imports.filter(({ kind }) => kind === 'import-statement');
  if ([...text.matchAll(IMPORT)].length !== statements.length) {
    throw new Error(`A default import, or a text that looks like an import, is in:\n${text.slice(0, 1000)}`);
  }
  const laterImports = imports.filter(({ kind, external }) => kind === 'require-call' && !external);
  if ([...text.matchAll(LATER_IMPORT)].length !== laterImports.length) {
    throw new Error(`esbuild wrote an import() in an unknown form, in:\n${text.slice(0, 1000)}`);
  }
  const body = text.replace(IMPORT, importAsCall).replace(LATER_IMPORT, '$1').replace(EXPORT, exportAsReturn);
  return `(function (importNow, require, bundleUrl) { 'use strict';\n${body}\n})`;
}

/** The flag must be back as it was when the cache is made, since V8 records its flags. */
function cacheOfEveryFunction(name, source) {
  setFlagsFromString('--no-lazy');
  const script = loader.compile(name, source);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** Takes the result of an esbuild build with `splitting` and `metafile`, and the options that shrink its code. */
export async function packChunks({ outputFiles, metafile }, compact) {
  const outputs = new Map(Object.entries(metafile.outputs).map(([path, output]) => [basename(path), output]));
  const index = [];
  const parts = [];
  let offset = 0;
  for (const { path, text } of outputFiles) {
    const name = `./${basename(path)}`;
    const { code } = await transform(asFunction(text, outputs.get(basename(path)).imports), compact);
    const [source, cache] = [Buffer.from(code), cacheOfEveryFunction(name, code)];
    index.push([name, { offset, sourceSize: source.length, cacheSize: cache.length }]);
    parts.push(source, cache);
    offset += source.length + cache.length;
  }
  const indexBytes = Buffer.from(JSON.stringify(index));
  const indexSize = String(indexBytes.length).padStart(loader.SIZE_DIGITS, '0');
  return Buffer.concat([Buffer.from(indexSize), indexBytes, ...parts]);
}
