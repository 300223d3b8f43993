/** Decides from a template's text whether it must work on its own copies of the variables. Few do, and copies cost. */
import type { Expression, Statement } from './ast.ts';
import type { Parsed } from './parse.ts';

const MUTATING_METHODS = new Set(
  'append insert remove clear reverse sort extend pop update setdefault popitem'.split(' '),
);

/** These write an alias for a variable that a template names twice, which only its copies tell from shared data. */
const YAML_FILTER = /(?:^|\.)to_(?:nice_)?yaml$/;

function rootOf(node: Expression): Expression {
  return node.kind === 'attribute' || node.kind === 'item' ? rootOf(node.target) : node;
}

/** `inner` is for a template that only writes variables as YAML: it needs no copies, but the templates in them do. */
export type Copying = 'none' | 'inner' | 'all';

export function copyingFor(text: string, { body, declared, calls }: Parsed): Copying {
  if (!calls && !/yaml|include|import|extends/.test(text)) return 'none';
  let writesYaml = false;
  const macros = new Set(['loop', 'caller', 'super']);
  const isVariable = (node: Expression): boolean => node.kind === 'name' && !declared.has(node.name);

  function needsCopies(node: Expression | Statement): boolean {
    switch (node.kind) {
      case 'macro':
        macros.add(node.macro.name);
        return false;
      case 'attribute':
        return MUTATING_METHODS.has(node.name);
      case 'constant':
        return typeof node.value === 'string' && (MUTATING_METHODS.has(node.value) || YAML_FILTER.test(node.value));
      case 'filter':
        if (!YAML_FILTER.test(node.name)) return false;
        writesYaml = true;
        return !isVariable(rootOf(node.target));
      case 'call': {
        // Anything else may be a method whose name was worked out.
        const { target } = node;
        return !(
          target.kind === 'attribute' ||
          isVariable(target) ||
          (target.kind === 'name' && macros.has(target.name))
        );
      }
      // What the other file does is not known yet.
      case 'include':
      case 'import':
      case 'extends':
        return true;
      default:
        return false;
    }
  }

  function search(part: unknown): boolean {
    if (typeof part !== 'object' || part === null) return false;
    if (Array.isArray(part)) return part.some(search);
    if (needsCopies(part as Expression)) return true;
    for (const key in part) if (search((part as Record<string, unknown>)[key])) return true;
    return false;
  }

  return search(body) ? 'all' : writesYaml ? 'inner' : 'none';
}
