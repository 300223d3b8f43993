/** Turns statements into closures. */
import { defined } from '../python/markers.ts';
import { truthy } from '../python/protocols.ts';
import type { Body, Statement } from '../syntax/ast.ts';
import { after, mapInOrder } from '../waiting.ts';
import { assign } from './assign.ts';
import { compileComposition } from './composition.ts';
import { compileCall, compileExpression, compilePlugin } from './expressions.ts';
import type { Compiler, Execute, Frame, Output } from './frame.ts';
import { locate } from './locate.ts';
import { compileLoop } from './loops.ts';
import { compileMacro } from './macros.ts';

function compileStatement(node: Statement, compiler: Compiler): Execute {
  switch (node.kind) {
    case 'text':
      return (_, output) => after(node.text, output.write);
    case 'output': {
      const value = compileExpression(node.value);
      return (frame, output) => after(value(frame), output.write);
    }
    case 'if': {
      const test = compileExpression(node.test);
      const [body, otherwise] = [compiler.body(node.body), compiler.body(node.otherwise)];
      return (frame, output) => after(test(frame), (holds) => (truthy(holds) ? body : otherwise)(frame, output));
    }
    case 'set': {
      const value = compileExpression(node.value);
      return (frame) => after(value(frame), (result) => assign(frame, node.target, result));
    }
    case 'capture': {
      const body = compiler.body(node.body);
      const filters = node.filters.map((filter) => compilePlugin('filter', filter));
      return (frame, output) => {
        const value = filters.reduce(
          (input, apply) => after(input, (ready) => apply(frame, ready)),
          frame.scope.attempt(() => frame.inner().capture(body)),
        );
        return after(value, (result) => (node.target ? assign(frame, node.target, result) : output.write(result)));
      };
    }
    case 'with': {
      const bindings = node.bindings.map(([target, value]) => [target, compileExpression(value)] as const);
      const body = compiler.body(node.body);
      return (frame, output) => {
        const inner = frame.inner();
        const bound = mapInOrder(bindings, ([target, value]) =>
          after(value(frame), (result) => assign(inner, target, result)),
        );
        return after(bound, () => body(inner, output));
      };
    }
    case 'macro': {
      const define = compileMacro(node.macro, compiler);
      return (frame) => assign(frame, node.macro.name, define(frame));
    }
    case 'call': {
      const [call, defineCaller] = [compileCall(node), compileMacro(node.caller, compiler)];
      return (frame, output) => after(call(frame, defineCaller(frame)), output.write);
    }
    case 'do': {
      const value = compileExpression(node.value);
      return (frame) => after(value(frame), (result) => void defined(result));
    }
    case 'break':
    case 'continue': {
      const { kind } = node;
      return () => kind;
    }
    case 'for':
      return compileLoop(node, compiler);
    default:
      return compileComposition(node, compiler);
  }
}

function compileLocated(node: Statement, compiler: Compiler): Execute {
  const execute = compileStatement(node, compiler);
  const prints = node.kind === 'text' || node.kind === 'output' || node.kind === 'block';
  const throwLocated = (error: unknown, frame: Frame): never => {
    throw locate(error, frame.file.origin, node.tag);
  };
  return (frame, output) => {
    const { exports, files } = frame.inheritance;
    // After `extends`, a template's top level only defines things.
    if (prints && frame.locals === exports && frame.file !== files.at(-1)) return undefined;
    try {
      const jump = execute(frame, output);
      return jump instanceof Promise ? jump.catch((error: unknown) => throwLocated(error, frame)) : jump;
    } catch (error) {
      return throwLocated(error, frame);
    }
  };
}

export function compileBody(body: Body, compiler: Compiler): Execute {
  const steps = body.map((node) => compileLocated(node, compiler));
  if (steps.length === 1) return steps[0] as Execute;
  const runFrom = (first: number, frame: Frame, output: Output): ReturnType<Execute> => {
    for (let index = first; index < steps.length; index++) {
      const jump = (steps[index] as Execute)(frame, output);
      if (jump === undefined) continue;
      return jump instanceof Promise ? jump.then((later) => later ?? runFrom(index + 1, frame, output)) : jump;
    }
    return undefined;
  };
  return (frame, output) => runFrom(0, frame, output);
}
