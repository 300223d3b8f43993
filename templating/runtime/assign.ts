import { dictSet } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { defined } from '../python/markers.ts';
import { unpack } from '../python/protocols.ts';
import type { Target } from '../syntax/ast.ts';
import { after, type Awaitable, firstResult } from '../waiting.ts';
import type { Frame } from './frame.ts';
import { resolveName } from './globals.ts';
import { Namespace } from './namespace.ts';

export function assign(frame: Frame, target: Target, value: unknown): Awaitable<undefined> {
  if (typeof target === 'string') return void frame.locals.set(target, value);
  if (Array.isArray(target)) {
    const items = unpack(value, target.length);
    return firstResult<never>(target, (index) => assign(frame, target[index] as Target, items[index]));
  }
  return after(resolveName(frame, target.namespace), (namespace) => {
    if (!(namespace instanceof Namespace)) {
      defined(namespace);
      fail('cannot assign attribute on non-namespace object');
    }
    dictSet(namespace.attributes, target.attribute, value);
    return undefined;
  });
}
