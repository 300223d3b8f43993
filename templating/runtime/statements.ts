/** Turns statements into closures. */
import { dictSet } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { orMarker } from '../plugins.ts';
import { defined } from '../python/markers.ts';
import { truthy, unpack } from '../python/protocols.ts';
import type { Body, Statement, Target } from '../syntax/ast.ts';
import { compileComposition } from './composition.ts';
import { compileCall, compileExpression, compilePlugin } from './expressions.ts';
import { type Block, type Execute, type Frame, locate } from './frame.ts';
import { Namespace } from './globals.ts';
import { compileLoop } from './loops.ts';
import { compileMacro } from './macros.ts';

/** Collects the template's blocks, at any depth. */
export type Blocks = Map<string, Block>;

export function assign(frame: Frame, target: Target, value: unknown): void {
  if (typeof target === 'string') {
    frame.locals.set(target, value);
  } else if (Array.isArray(target)) {
    const items = unpack(value, target.length);
    for (const [index, inner] of target.entries()) assign(frame, inner, items[index]);
  } else {
    const namespace = defined(frame.resolve(target.namespace));
    if (!(namespace instanceof Namespace)) fail('cannot assign attribute on non-namespace object');
    dictSet(namespace.attributes, target.attribute, value);
  }
}

function compileStatement(node: Statement, blocks: Blocks): Execute {
  switch (node.kind) {
    case 'text':
      return (_, output) => output.write(node.text);
    case 'output': {
      const value = compileExpression(node.value);
      return (frame, output) => output.write(defined(value(frame)));
    }
    case 'if': {
      const test = compileExpression(node.test);
      const [body, otherwise] = [compileBody(node.body, blocks), compileBody(node.otherwise, blocks)];
      return (frame, output) => (truthy(test(frame)) ? body : otherwise)(frame, output);
    }
    case 'set': {
      const value = compileExpression(node.value);
      return (frame) => assign(frame, node.target, value(frame));
    }
    case 'capture': {
      const body = compileBody(node.body, blocks);
      const filters = node.filters.map((filter) => compilePlugin('filter', filter));
      return (frame, output) => {
        const value = filters.reduce(
          (input, apply) => apply(frame, input),
          orMarker(() => frame.inner().capture(body)),
        );
        if (node.target) assign(frame, node.target, value);
        else output.write(defined(value));
      };
    }
    case 'with': {
      const bindings = node.bindings.map(([target, value]) => [target, compileExpression(value)] as const);
      const body = compileBody(node.body, blocks);
      return (frame, output) => {
        const inner = frame.inner();
        for (const [target, value] of bindings) assign(inner, target, value(frame));
        return body(inner, output);
      };
    }
    case 'macro': {
      const define = compileMacro(node.macro, blocks);
      return (frame) => assign(frame, node.macro.name, define(frame));
    }
    case 'call': {
      const [call, defineCaller] = [compileCall(node), compileMacro(node.caller, blocks)];
      return (frame, output) => output.write(defined(call(frame, defineCaller(frame))));
    }
    case 'do': {
      const value = compileExpression(node.value);
      return (frame) => void defined(value(frame));
    }
    case 'break':
    case 'continue': {
      const { kind } = node;
      return () => kind;
    }
    case 'for':
      return compileLoop(node, blocks);
    default:
      return compileComposition(node, blocks);
  }
}

export function compileBody(body: Body, blocks: Blocks): Execute {
  const steps = body.map((node) => ({
    execute: compileStatement(node, blocks),
    tag: node.tag,
    prints: node.kind === 'text' || node.kind === 'output' || node.kind === 'block',
  }));
  return (frame, output) => {
    for (const { execute, tag, prints } of steps) {
      // After `extends`, a template's top level only defines things.
      if (prints && frame.locals === frame.lineage.exports && frame.file !== frame.lineage.files.at(-1)) continue;
      try {
        const jump = execute(frame, output);
        if (jump) return jump;
      } catch (error) {
        throw locate(error, frame.file.origin, tag);
      }
    }
    return undefined;
  };
}
