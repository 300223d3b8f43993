import { realpathSync } from 'node:fs';
import { createRequire, SourceMap } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import type { TransformFailure, TransformResult, transformSync } from 'esbuild';
import { errorMessage, type Position, RunbookError } from '../../module_utils/errors.ts';
import { isFile, readText } from '../../module_utils/files.ts';

interface LoadedFile {
  readonly module: { exports: unknown };
  readonly sourceMap: string;
  readonly imports: string[];
}

const EXTENSIONS = ['.ts', '.mts', '.cts', '.js', '.mjs', '.cjs'];

/** Resolves as TypeScript does: `./a`, `./a.js` and `./a.ts` may all mean a.ts. */
function resolveSource(path: string): string | undefined {
  const candidates = [
    path,
    path.replace(/js$/, 'ts'),
    ...EXTENSIONS.flatMap((extension) => [path + extension, resolve(path, `index${extension}`)]),
  ];
  return candidates.find((file) => /\.[cm]?[jt]s$/.test(file) && isFile(file));
}

/**
 * Runs TypeScript and JavaScript files from disk, each once. Node's own loader cannot: on Node 20 it reads no
 * TypeScript, and it would look for `runbook` in the user's node_modules, finding nothing or a second copy.
 */
export class CodeLoader {
  readonly #files = new Map<string, LoadedFile>();
  readonly #transform: typeof transformSync;
  readonly #runbook: object;

  private constructor(transform: typeof transformSync, runbook: object) {
    this.#transform = transform;
    this.#runbook = runbook;
  }

  static async create(): Promise<CodeLoader> {
    const [esbuild, runbook] = await Promise.all([import('esbuild'), import('./api.ts')]);
    return new CodeLoader(esbuild.transformSync, runbook);
  }

  /** The file's default export, or its `module.exports`. */
  defaultExport(file: string): unknown {
    try {
      const exports = this.#load(file);
      return typeof exports === 'object' && exports !== null && 'default' in exports ? exports.default : exports;
    } catch (cause) {
      const position = (cause instanceof RunbookError ? cause.position : undefined) ?? this.originOf(cause);
      const [summary = ''] = errorMessage(cause).split('\n');
      throw new RunbookError(summary, { cause, position: position ?? { file, line: 1, column: 1 } });
    }
  }

  /** The file and the source files that it imports, nearest first. */
  sourcesOf(file: string): string[] {
    const sources = new Set([file]);
    for (const source of sources) this.#files.get(source)?.imports.forEach((imported) => sources.add(imported));
    return [...sources];
  }

  /** The innermost line of loaded code on the error's stack. */
  originOf(error: unknown): Position | undefined {
    const stack = error instanceof Error ? (error.stack ?? '') : '';
    for (const frame of stack.split('\n')) {
      const [, line, column] = /:(\d+):(\d+)\)?$/.exec(frame) ?? [];
      const [file, loaded] = [...this.#files].find(([name]) => frame.includes(`${name}:${line}:`)) ?? [];
      if (!file || !loaded) continue;
      const origin = new SourceMap(JSON.parse(loaded.sourceMap)).findEntry(Number(line) - 1, Number(column) - 1);
      if ('originalLine' in origin) return { file, line: origin.originalLine + 1, column: origin.originalColumn + 1 };
    }
    return undefined;
  }

  #load(file: string): unknown {
    const known = this.#files.get(file);
    if (known) return known.module.exports;
    const { code, map } = this.#compile(file);
    const loaded: LoadedFile = { module: { exports: {} }, sourceMap: map, imports: [] };
    this.#files.set(file, loaded);
    const scope = {
      module: loaded.module,
      exports: loaded.module.exports,
      require: (specifier: string): unknown => this.#require(specifier, file),
      __filename: file,
      __dirname: dirname(file),
    };
    try {
      compileFunction(code, Object.keys(scope), { filename: file })(...Object.values(scope));
    } catch (error) {
      // A second importer must get the same error, and not half of the exports.
      Object.defineProperty(loaded.module, 'exports', {
        get(): never {
          throw error;
        },
      });
    }
    return loaded.module.exports;
  }

  #require(specifier: string, importer: string): unknown {
    if (specifier === 'runbook') return this.#runbook;
    const real = realpathSync(importer);
    const source = specifier.startsWith('.') ? resolveSource(resolve(dirname(real), specifier)) : undefined;
    if (!source) return createRequire(real)(specifier);
    this.#files.get(importer)?.imports.push(source);
    return this.#load(source);
  }

  #compile(file: string): TransformResult {
    const text = readText(file);
    try {
      return this.#transform(text, {
        loader: file.endsWith('ts') ? 'ts' : 'js',
        format: 'cjs',
        target: 'node20',
        supported: { 'dynamic-import': false },
        sourcemap: true,
        sourcesContent: false,
        define: {
          'import.meta.url': JSON.stringify(pathToFileURL(file).href),
          'import.meta.filename': JSON.stringify(file),
          'import.meta.dirname': JSON.stringify(dirname(file)),
        },
      });
    } catch (cause) {
      const first = (cause as Partial<TransformFailure>).errors?.[0];
      if (!first?.location) throw cause;
      const position = { file, line: first.location.line, column: first.location.column + 1 };
      throw new RunbookError(first.text, { cause, position });
    }
  }
}
