/** Label and field selectors, as text for the server and as tests on definitions. */
import { RunbookError } from '../errors.ts';
import type { Dict } from '../values.ts';
import { dictAt, dictsAt, textAt, textsAt, valueAt } from './objects.ts';

function expressionText(expression: Dict): string {
  const [key, operator] = [textAt(expression, 'key'), textAt(expression, 'operator')];
  if (operator === 'Exists') return `${key}`;
  if (operator === 'DoesNotExist') return `!${key}`;
  return `${key} ${operator?.toLowerCase()} (${textsAt(expression, 'values').join(',')})`;
}

/** The label selector for a workload's or Service's pods; empty when it has none. */
export function podSelectorOf(object: Dict): string {
  const selector = dictAt(object, 'spec', 'selector');
  const structured = 'matchLabels' in selector || 'matchExpressions' in selector;
  const labels = Object.entries(structured ? dictAt(selector, 'matchLabels') : selector);
  return [
    ...labels.flatMap(([key, value]) => (typeof value === 'string' ? [`${key}=${value}`] : [])),
    ...dictsAt(selector, 'matchExpressions').map(expressionText),
  ].join(',');
}

/** The field selector for one object of a collection. */
export function nameSelector(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
}

type LabelTest = (labels: Dict) => boolean;

function parseRequirement(text: string): LabelTest {
  const [, absent, key, sign, value, set, members] =
    /^(!)?\s*([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|\s(in|notin)\s*\(([^()]*)\))?$/.exec(text.trim()) ?? [];
  if (key === undefined || (absent && (sign || set))) {
    throw new RunbookError(`'${text}' is not a label selector`, {
      hint: 'Write key=value, key!=value, key in (a,b), key notin (a,b), key or !key.',
    });
  }
  const values = value === undefined ? members?.split(',').map((member) => member.trim()) : [value];
  const negated = Boolean(absent) || sign === '!=' || set === 'notin';
  return (labels) => {
    const label = valueAt(labels, key);
    return negated !== (values ? typeof label === 'string' && values.includes(label) : label !== undefined);
  };
}

/** A test that an object's labels satisfy every selector. */
export function labelFilter(selectors: readonly string[]): (object: Dict) => boolean {
  const requirements = selectors.flatMap((selector) => selector.match(/(?:[^,(]|\([^)]*\)?)+/g) ?? []);
  const tests = requirements.map(parseRequirement);
  return (object) => tests.every((test) => test(dictAt(object, 'metadata', 'labels')));
}
