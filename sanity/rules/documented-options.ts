/** Rules on a Python module's documented options alone, which hold even where there is no spec to compare with. */
import { Float, isDict } from '../../module_utils/values.ts';
import { documentedChoices, type OptionDoc, type OptionDocs } from '../docs/types.ts';
import type { Faults, Path, SanityCode } from '../finding.ts';
import { docPath, show } from '../options.ts';

/** Stricter than the conversion of an argument: in the docs, text must be written as text. */
function fits(value: unknown, type: string | undefined, elements?: string): boolean {
  const isNumber = ['number', 'bigint', 'boolean'].includes(typeof value) || value instanceof Float;
  switch (type) {
    case 'str':
    case 'path':
      return typeof value === 'string';
    case 'int':
      return isNumber || (typeof value === 'string' && /^\s*[-+]?\d[\d_]*\s*$/.test(value));
    case 'float':
      return isNumber || (typeof value === 'string' && value.trim() !== '' && !Number.isNaN(Number(value)));
    case 'dict':
      return isDict(value);
    case 'list': {
      const items = typeof value === 'string' ? value.split(',') : value;
      return Array.isArray(items) && items.every((item) => fits(item, elements));
    }
    default:
      return true;
  }
}

function firstFlaw(doc: OptionDoc): [SanityCode, keyof OptionDoc, string] | undefined {
  const { type, elements } = doc;
  if (type === 'list' && !elements) return ['parameter-list-no-elements', 'type', "as a list, without 'elements'"];
  if (type !== 'list' && elements) return ['doc-elements-invalid', 'elements', "with 'elements', but not as a list"];
  const choiceType = type === 'list' ? elements : type;
  // The keys of a map of choices have all become text by now.
  const misfit = Array.isArray(doc.choices) ? documentedChoices(doc).find((one) => !fits(one, choiceType)) : undefined;
  if (misfit !== undefined) {
    return [
      'doc-choices-incompatible-type',
      'choices',
      `with the choice ${show(misfit)}, which is not a ${choiceType}`,
    ];
  }
  if (doc.default === undefined) return undefined;
  if (doc.required) return ['no-default-for-required-parameter', 'default', 'as required, and with a default'];
  if (fits(doc.default, type, elements)) return undefined;
  const expected = elements ? `list of ${elements}` : type;
  return ['incompatible-default-type', 'default', `with the default ${show(doc.default)}, which is not a ${expected}`];
}

export function* checkDocumentedOptions(options: OptionDocs = {}, parents: Path = []): Faults {
  for (const [name, doc] of Object.entries(options)) {
    const names = [...parents, name];
    const [code, key = '', says] = firstFlaw(doc) ?? [];
    const option = names.join('.');
    if (code)
      yield {
        code,
        in: 'docs',
        path: [...docPath(names), key],
        option,
        message: `Option '${option}' is documented ${says}`,
      };
    yield* checkDocumentedOptions(doc.suboptions, names);
  }
}
