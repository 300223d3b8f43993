import { dictFrom } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { Callable } from '../python/functions.ts';
import type { Execute, Frame, Output } from './frame.ts';
import { Namespace } from './namespace.ts';

export function runBlock(outer: Frame, name: string, from: number, output: Output): ReturnType<Execute> {
  const { files } = outer.inheritance;
  const index = files.findIndex((file, at) => at >= from && file.program.blocks.has(name));
  const block = files[index]?.program.blocks.get(name) ?? fail(`there is no parent block called '${name}'`);
  if (block.required) fail(`Required block '${name}' not found`);
  const frame = outer.inner(files[index]);
  frame.locals.set('super', blockFunction(outer, name, index + 1));
  return outer.scope.evaluation.descend(() => block.execute(frame, output));
}

function blockFunction(frame: Frame, name: string, from: number): Callable {
  return new Callable(name, () => frame.capture((_, output) => runBlock(frame, name, from, output)));
}

/** The `self` of a template, on which each block is a function. */
export function blocksOf(frame: Frame): Namespace {
  const names = frame.inheritance.files.flatMap((file) => [...file.program.blocks.keys()]);
  return new Namespace(dictFrom(names.map((name) => [name, blockFunction(frame.top(), name, 0)])));
}
