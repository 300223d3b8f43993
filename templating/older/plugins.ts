/** How filters and tests differ up to ansible-core 2.18. */
import { pythonType } from '../../module_utils/python/repr.ts';
import type { PluginKind } from '../environment.ts';
import { filters } from '../filters/index.ts';
import { type Invoke, Library } from '../python/functions.ts';
import { defined, Undefined } from '../python/markers.ts';
import type { OlderRendering } from './output.ts';

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

const MAKE_KEPT_TEXT = words('string to_json to_nice_json to_yaml to_nice_yaml');
const PASS_KEPT_TEXT_ON = words('default d mandatory ternary first last random min max extract');

export function noteFilterResult(rendering: OlderRendering, name: string, result: unknown): void {
  if (typeof result !== 'string' || PASS_KEPT_TEXT_ON.has(name)) return;
  if (MAKE_KEPT_TEXT.has(name)) rendering.keep(result);
  else rendering.release(result);
}

const FALSE_FOR_UNDEFINED = words(
  'none boolean true false integer float number string mapping sequence sameas uri url urn',
);
const PASS_UNDEFINED_ON = words('from_yaml from_yaml_all extract attr shuffle');

/** These compare with each item, so that nothing fails when there is none. */
export const COMPARE_UNDEFINED = words('in contains');

/** Most filters and tests fail on an undefined argument, so that a later `default` cannot replace it. */
export function onUndefined(kind: PluginKind, name: string, marker: unknown): unknown {
  if (kind === 'test') return FALSE_FOR_UNDEFINED.has(name) ? false : defined(marker);
  if (name === 'items') return [];
  return PASS_UNDEFINED_ON.has(name) ? marker : defined(marker);
}

const current = (name: string): Invoke => filters.find(name) as Invoke;

export const olderFilters: Library = new Library(() => [
  {
    'bool(a)'(value) {
      return value === null ? null : current('bool')(this, [value], undefined);
    },
    'type_debug(o)': (value) => (value instanceof Undefined ? 'AnsibleUndefined' : pythonType(value)),
    'from_yaml_all(data)'(value) {
      return value === null ? null : current('from_yaml_all')(this, [value], undefined);
    },
  },
]);
