/** Templates made of several files: include, import, extends and blocks. */
import { readText } from '../../module_utils/files.ts';
import { dictFrom } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { findIn } from '../lookups/search.ts';
import { missing, Undefined } from '../python/markers.ts';
import { asText, isList, toText } from '../python/protocols.ts';
import type { Composition } from '../syntax/ast.ts';
import { after, type Awaitable } from '../waiting.ts';
import { runBlock } from './blocks.ts';
import { compileExpression } from './expressions.ts';
import {
  type Compiler,
  type Execute,
  Frame,
  type Inheritance,
  type LoadedFile,
  type Output,
  outputFor,
} from './frame.ts';
import { Namespace } from './namespace.ts';
import type { Scope } from './scope.ts';

type Exports = Map<string, unknown>;

/** Runs a template, and then each one that it extends. Gives what it set at its top level. */
export function runFile(scope: Scope, first: LoadedFile, output: Output, outer?: Frame): Awaitable<Exports> {
  const inheritance: Inheritance = { files: [first], exports: new Map() };
  const { files, exports } = inheritance;
  const run = (index: number): Awaitable<Exports> => {
    const file = files[index] as LoadedFile;
    return after(file.program.execute(new Frame(scope, file, inheritance, outer, exports), output), () =>
      files.length > index + 1 ? scope.evaluation.descend(() => run(index + 1)) : exports,
    );
  };
  return run(0);
}

function load({ scope }: Frame, names: unknown, compiler: Compiler): LoadedFile | undefined {
  const folders = [...scope.evaluation.environment.searchPath, ...(scope.folder ? [scope.folder] : [])];
  for (const name of isList(names) ? names.filter((one) => !(one instanceof Undefined)) : [names]) {
    const path = findIn(folders, 'templates', asText(name), scope.evaluation);
    if (path) return { program: compiler.file(readText(path), path, scope.options), origin: path };
  }
  return undefined;
}

function notFound(names: unknown): never {
  return fail(`The template '${toText(names)}' was not found`);
}

function bindImports(frame: Frame, node: Composition & { kind: 'import' }, file: unknown, exports: Exports): undefined {
  if (typeof node.names === 'string') return void frame.locals.set(node.names, new Namespace(dictFrom(exports)));
  for (const [name, alias] of node.names) {
    const absent = missing(`the template '${toText(file)}' does not export '${name}'`, name, () => exports.keys());
    frame.locals.set(alias, exports.has(name) ? exports.get(name) : absent);
  }
  return undefined;
}

export function compileComposition(node: Composition, compiler: Compiler): Execute {
  if (node.kind === 'block') {
    if (compiler.blocks.has(node.name)) fail(`block '${node.name}' is defined twice`);
    compiler.blocks.set(node.name, { execute: compiler.body(node.body), required: node.required });
    return (frame, output) => after(runBlock(node.scoped ? frame : frame.top(), node.name, 0, output), () => undefined);
  }
  const named = compileExpression(node.file);
  return (frame, output) =>
    after(named(frame), (names) => {
      const { scope, inheritance } = frame;
      const file = load(frame, names, compiler);
      if (!file) return node.kind === 'include' && node.ignoreMissing ? undefined : notFound(names);
      if (node.kind === 'extends') {
        if (frame.file !== inheritance.files.at(-1)) fail('extended multiple times');
        return void inheritance.files.push(file);
      }
      const into = node.kind === 'include' ? output : outputFor(scope);
      return after(
        scope.evaluation.descend(() => runFile(scope, file, into, node.withContext ? frame : undefined)),
        (exports) => (node.kind === 'include' ? undefined : bindImports(frame, node, names, exports)),
      );
    });
}
