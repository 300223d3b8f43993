/** Templates made of several files: include, import, extends and blocks. */
import { readText } from '../../module_utils/files.ts';
import { dictFrom } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { findIn } from '../lookups/search.ts';
import { Callable } from '../python/functions.ts';
import { missing, Undefined } from '../python/markers.ts';
import { asText, isList, toText } from '../python/protocols.ts';
import type { Composition } from '../syntax/ast.ts';
import { compileExpression } from './expressions.ts';
import { type Execute, Frame, type Lineage, type LoadedFile, Output } from './frame.ts';
import { Namespace } from './globals.ts';
import { compile } from './render.ts';
import type { Scope } from './scope.ts';
import { type Blocks, compileBody } from './statements.ts';

/** Runs a template, and then each one that it extends. Gives what it set at its top level. */
export function runFile(scope: Scope, first: LoadedFile, output: Output, outer?: Frame): Map<string, unknown> {
  const lineage: Lineage = { files: [first], exports: new Map() };
  const run = (index: number): void => {
    const file = lineage.files[index] as LoadedFile;
    file.program.execute(new Frame(scope, file, lineage, outer, lineage.exports), output);
    if (lineage.files.length > index + 1) scope.session.descend(() => run(index + 1));
  };
  run(0);
  return lineage.exports;
}

function load(frame: Frame, names: unknown): LoadedFile | undefined {
  const { scope } = frame;
  const folders = [...scope.session.environment.searchPath, ...(scope.folder ? [scope.folder] : [])];
  for (const name of isList(names) ? names.filter((one) => !(one instanceof Undefined)) : [names]) {
    const path = findIn(folders, 'templates', asText(name));
    if (path) return { program: compile(readText(path), 'file', path, scope.options), origin: path };
  }
  return undefined;
}

function notFound(names: unknown): never {
  return fail(`The template '${toText(names)}' was not found`);
}

function runBlock(outer: Frame, name: string, from: number, output: Output): void {
  const { files } = outer.lineage;
  const index = files.findIndex((file, at) => at >= from && file.program.blocks.has(name));
  const block = files[index]?.program.blocks.get(name) ?? fail(`there is no parent block called '${name}'`);
  if (block.required) fail(`Required block '${name}' not found`);
  const frame = outer.inner(files[index]);
  frame.locals.set('super', blockFunction(outer, name, index + 1));
  outer.scope.session.descend(() => block.execute(frame, output));
}

function blockFunction(frame: Frame, name: string, from: number): Callable {
  return new Callable(name, () => frame.capture((_, output) => runBlock(frame, name, from, output)));
}

/** The `self` of a template, on which each block is a function. */
export function blocksOf(frame: Frame): Namespace {
  const names = frame.lineage.files.flatMap((file) => [...file.program.blocks.keys()]);
  return new Namespace(dictFrom(names.map((name) => [name, blockFunction(frame.top(), name, 0)])));
}

export function compileComposition(node: Composition, blocks: Blocks): Execute {
  if (node.kind === 'block') {
    if (blocks.has(node.name)) fail(`block '${node.name}' is defined twice`);
    blocks.set(node.name, { execute: compileBody(node.body, blocks), required: node.required });
    return (frame, output) => runBlock(node.scoped ? frame : frame.top(), node.name, 0, output);
  }
  const named = compileExpression(node.file);
  return (frame, output) => {
    const { scope, lineage } = frame;
    const names = named(frame);
    const file = load(frame, names);
    if (!file) return node.kind === 'include' && node.ignoreMissing ? undefined : notFound(names);
    if (node.kind === 'extends') {
      if (frame.file !== lineage.files.at(-1)) fail('extended multiple times');
      lineage.files.push(file);
      return undefined;
    }
    const into = node.kind === 'include' ? output : new Output();
    const exports = scope.session.descend(() => runFile(scope, file, into, node.withContext ? frame : undefined));
    if (node.kind === 'include') return undefined;
    if (typeof node.names === 'string') return void frame.locals.set(node.names, new Namespace(dictFrom(exports)));
    for (const [name, alias] of node.names) {
      const absent = missing(`the template '${toText(names)}' does not export '${name}'`, name, () => exports.keys());
      frame.locals.set(alias, exports.has(name) ? exports.get(name) : absent);
    }
    return undefined;
  };
}
