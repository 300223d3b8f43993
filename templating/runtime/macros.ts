import { tuple } from '../../module_utils/python/objects.ts';
import { dictFrom } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { Callable } from '../python/functions.ts';
import { missing } from '../python/markers.ts';
import type { MacroDefinition } from '../syntax/ast.ts';
import { after, mapInOrder } from '../waiting.ts';
import { compileExpression } from './expressions.ts';
import type { Compiler, Frame } from './frame.ts';

/** Gives a function that makes the macro, closed over the frame that defines it. */
export function compileMacro(macro: MacroDefinition, compiler: Compiler): (frame: Frame) => Callable {
  const { name, reads } = macro;
  const parameters = macro.parameters.map(
    ([parameter, fallback]) => [parameter, fallback && compileExpression(fallback)] as const,
  );
  const body = compiler.body(macro.body);

  return (outer) =>
    new Callable(name, ({ evaluation }, args, keywords = {}) => {
      const frame = outer.inner();
      const unused = new Map(Object.entries(keywords));
      const take = (keyword: string): unknown => {
        const value = unused.get(keyword);
        unused.delete(keyword);
        return value;
      };
      const bound = mapInOrder(parameters, ([parameter, fallback], index) => {
        let value = index < args.length ? args[index] : take(parameter);
        if (value === undefined)
          value = fallback ? fallback(frame) : missing(`parameter '${parameter}' was not provided`);
        return after(value, (ready) => frame.locals.set(parameter, ready));
      });
      return after(bound, () => {
        if (reads.has('caller') && name !== 'caller' && !frame.locals.has('caller')) {
          frame.locals.set('caller', take('caller') ?? missing('No caller defined'));
        }
        if (reads.has('varargs')) frame.locals.set('varargs', tuple(args.slice(parameters.length)));
        else if (args.length > parameters.length)
          fail(`macro '${name}' takes not more than ${parameters.length} argument(s)`);
        if (reads.has('kwargs')) frame.locals.set('kwargs', dictFrom(unused));
        else if (unused.size > 0) fail(`macro '${name}' takes no keyword argument '${[...unused.keys()][0]}'`);
        return evaluation.descend(() => frame.capture(body));
      });
    });
}
