import { fail } from '../errors.ts';
import { equal } from '../python/compare.ts';
import { Callable } from '../python/functions.ts';
import { missing } from '../python/markers.ts';
import { iterate, truthy } from '../python/protocols.ts';
import type { ForLoop } from '../syntax/ast.ts';
import { after, type Awaitable, filterInOrder, firstResult } from '../waiting.ts';
import { assign } from './assign.ts';
import { compileExpression } from './expressions.ts';
import type { Compiler, Execute, Frame, Output } from './frame.ts';

/** The `loop` variable. Calling it runs a recursive loop again. */
class Loop extends Callable {
  override readonly typeName = 'LoopContext';
  index = 0;
  readonly #items: readonly unknown[];
  readonly #depth: number;
  #lastSeen: unknown;

  constructor(items: readonly unknown[], depth: number, recurse: (items: unknown) => unknown) {
    super('loop', (_, [nested = null]) => recurse(nested));
    this.#items = items;
    this.#depth = depth;
  }

  override attribute(name: string): unknown {
    const { index } = this;
    const { length } = this.#items;
    switch (name) {
      case 'index':
        return index + 1;
      case 'index0':
        return index;
      case 'revindex':
        return length - index;
      case 'revindex0':
        return length - index - 1;
      case 'first':
        return index === 0;
      case 'last':
        return index === length - 1;
      case 'length':
        return length;
      case 'depth':
        return this.#depth + 1;
      case 'depth0':
        return this.#depth;
      case 'previtem':
        return index > 0 ? this.#items[index - 1] : missing('there is no previous item');
      case 'nextitem':
        return index < length - 1 ? this.#items[index + 1] : missing('there is no next item');
      case 'cycle':
        return new Callable(name, (_, values) => values[index % (values.length || fail('no items for cycling given'))]);
      case 'changed':
        return new Callable(name, (_, values) => {
          const changed = !equal(values, this.#lastSeen ?? null);
          this.#lastSeen = values;
          return changed;
        });
      default:
        return undefined;
    }
  }
}

const onlyBreak = (jump: string | undefined): 'break' | undefined => (jump === 'break' ? jump : undefined);

export function compileLoop(node: ForLoop, compiler: Compiler): Execute {
  const source = compileExpression(node.items);
  const test = node.test && compileExpression(node.test);
  const [body, otherwise] = [compiler.body(node.body), compiler.body(node.otherwise)];

  function run(frame: Frame, output: Output, iterable: unknown, depth: number): ReturnType<Execute> {
    const { evaluation } = frame.scope;
    const withItem = <T>(item: unknown, step: (inner: Frame) => Awaitable<T>): Awaitable<T> => {
      evaluation.step();
      const inner = frame.inner();
      const assigned = assign(inner, node.target, item);
      return assigned ? assigned.then(() => step(inner)) : step(inner);
    };
    const chosen = test
      ? filterInOrder(iterate(iterable), (item) => withItem(item, (inner) => after(test(inner), truthy)))
      : iterate(iterable);
    return after(chosen, (items) => {
      if (items.length === 0) return otherwise(frame.inner(), output);
      const loop = new Loop(items, depth, (nested) => {
        if (!node.recursive) fail("The loop must have the 'recursive' marker to be called recursively");
        return evaluation.descend(() => frame.capture((_, inner) => run(frame, inner, nested, depth + 1)));
      });
      const pass = (inner: Frame): ReturnType<Execute> => {
        inner.locals.set('loop', loop);
        return after(body(inner, output), onlyBreak);
      };
      const ended = firstResult(items, (index) => {
        loop.index = index;
        const turn = evaluation.giveWay();
        return turn ? after(turn, () => withItem(items[index], pass)) : withItem(items[index], pass);
      });
      return after(ended, () => undefined);
    });
  }

  return (frame, output) => after(source(frame), (iterable) => run(frame, output, iterable, 0));
}
