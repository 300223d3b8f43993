/** JSON Schemas for module options. Each accepts what the option's type can convert, and any template. */
import type { OptionSpec, Spec, TypeName } from '../../module_utils/spec/types.ts';
import { dictGet } from '../../module_utils/values.ts';
import { markdown, plainText } from '../docs/markup.ts';
import { type OptionDocs, paragraphs } from '../docs/types.ts';
import { spellings } from '../options.ts';
import { optionFacts } from './catalogue.ts';

export type Schema = Readonly<Record<string, unknown>>;

export function ref(name: string): Schema {
  return { $ref: `#/definitions/${name}` };
}

const TEMPLATE = '\\{[{%]';

// Editors read YAML 1.2, in which `yes` is a string.
const BOOLEAN_WORDS = 'y yes on t true n no off f false 0 1'
  .split(' ')
  .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]);

/** A `pattern` binds strings only, so each of these is one schema, and an editor's message about it is short. */
export const VALUE_DEFINITIONS = {
  template: { type: 'string', pattern: TEMPLATE },
  bool: {
    type: ['boolean', 'integer', 'string', 'null'],
    pattern: `${TEMPLATE}|^(${[...new Set(BOOLEAN_WORDS)].join('|')})$`,
    patternErrorMessage: 'Expected true, false or a template.',
  },
  number: {
    type: ['number', 'string', 'null'],
    pattern: `${TEMPLATE}|^\\s*[-+]?[0-9_.]+\\s*$`,
    patternErrorMessage: 'Expected a number or a template.',
  },
  dict: { type: ['object', 'string', 'null'] },
  manifests: { type: ['object', 'array', 'string', 'null'] },
} as const;

const DEFINITION_OF: Partial<Record<TypeName, keyof typeof VALUE_DEFINITIONS>> = {
  bool: 'bool',
  int: 'number',
  float: 'number',
  dict: 'dict',
  manifests: 'manifests',
};

/** Adds hover text. In draft 7, whatever stands beside a `$ref` is ignored. */
export function described(schema: Schema, texts: readonly string[]): Schema {
  return {
    description: texts.map(plainText).join('\n\n'),
    markdownDescription: texts.map(markdown).join('\n\n'),
    ...('$ref' in schema ? { allOf: [schema] } : schema),
  };
}

/** A map with these keys. A string stands for a template, or for `k=v` text. */
export function argumentMap(properties: Schema, open = false): Schema {
  const patternProperties = { [TEMPLATE]: {} };
  return { type: ['object', 'string', 'null'], properties, patternProperties, additionalProperties: open };
}

function choiceSchema(choices: NonNullable<OptionSpec['choices']>): Schema {
  const unquoted = choices.some((choice) => BOOLEAN_WORDS.includes(String(choice))) ? [{ type: 'boolean' }] : [];
  return { anyOf: [{ enum: [...choices, null] }, ref('template'), ...unquoted] };
}

function singleSchema(type: TypeName, option: OptionSpec, docs: OptionDocs | undefined): Schema {
  if (option.options) return argumentMap(optionSchemas(option.options, docs));
  if (option.choices) return choiceSchema(option.choices);
  const definition = DEFINITION_OF[type];
  return definition === undefined ? {} : ref(definition);
}

function valueSchema(option: OptionSpec, docs: OptionDocs | undefined): Schema {
  if (option.type !== 'list') return singleSchema(option.type ?? 'str', option, docs);
  const items = singleSchema(option.elements ?? 'raw', option, docs);
  return { type: ['array', 'string', 'number', 'boolean', 'null'], items };
}

/** None is required, since `module_defaults`, `args` or the environment may give it. */
export function optionSchemas(spec: Spec, docs: OptionDocs = {}): Schema {
  return Object.fromEntries(
    Object.entries(spec).flatMap(([name, option]) => {
      const names = spellings(name, option);
      const doc = names.map((spelling) => dictGet(docs, spelling)).find((found) => found !== undefined) ?? {};
      const texts = [...paragraphs(doc.description), ...(option.required ? ['Required.'] : []), ...optionFacts(doc)];
      const schema = described(valueSchema(option, doc.suboptions), texts);
      return names.map((spelling) => [spelling, schema]);
    }),
  );
}
