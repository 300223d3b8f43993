/** The shapes that ansible-test allows in a Python module. Versions and dates are only checked to be text. */
import { closedMap, listOf, mapOf } from '../shape.ts';

const OPTION_TYPES = 'bits bool bytes dict float int json jsonarg list path raw sid str'.split(' ');

const anything = {};
const text = { type: 'string' };
const flag = { type: 'boolean' };
const texts = { type: ['string', 'array'], items: text };
const optionType = { type: 'string', enum: OPTION_TYPES };
const documentedType = { type: ['string', 'null'], enum: [...OPTION_TYPES, null] };
const added = { version_added: text, version_added_collection: text };

function orNull<Schema extends object>(schema: Schema): object {
  return { ...schema, type: [(schema as { type: unknown }).type, 'null'].flat() };
}

const groups = orNull(listOf({ type: 'array', minItems: 2 }));
const groupRules = {
  mutually_exclusive: groups,
  required_together: groups,
  required_one_of: groups,
  required_if: orNull(listOf({ type: 'array', minItems: 3, maxItems: 4 })),
  required_by: mapOf(texts),
};
const options = mapOf({ $ref: '#/$defs/option' });

export const CALL_SCHEMA: object = {
  ...closedMap({
    ...groupRules,
    argument_spec: options,
    bypass_checks: flag,
    no_log: flag,
    check_invalid_arguments: orNull(flag),
    add_file_common_args: flag,
    supports_check_mode: flag,
  }),
  $defs: {
    option: closedMap({
      ...groupRules,
      // It may be a function, so the name is checked once that is known.
      type: text,
      elements: optionType,
      default: anything,
      fallback: { type: 'array' },
      choices: { type: 'array' },
      context: { type: 'object' },
      required: flag,
      no_log: flag,
      aliases: listOf(text),
      apply_defaults: flag,
      removed_in_version: text,
      removed_at_date: text,
      removed_from_collection: text,
      options,
      deprecated_aliases: listOf(
        closedMap({ name: text, date: text, version: text, collection_name: text }, ['name', 'collection_name']),
      ),
    }),
  },
};

export function isOptionType(name: string): boolean {
  return OPTION_TYPES.includes(name);
}

function attribute(more: object = {}): object {
  const support = { type: 'string', enum: ['full', 'partial', 'none', 'N/A'] };
  return closedMap({ ...added, ...more, description: texts, details: texts, support }, [
    'description',
    'support',
    ...Object.keys(more),
  ]);
}

const seeAlso = closedMap(
  Object.fromEntries(
    ['module', 'plugin', 'plugin_type', 'ref', 'name', 'link', 'description'].map((key) => [key, text]),
  ),
);

export const DOCUMENTATION_SCHEMA: object = {
  ...closedMap(
    {
      ...added,
      module: text,
      short_description: text,
      description: texts,
      author: orNull(texts),
      notes: orNull(listOf(text)),
      seealso: orNull(listOf(seeAlso)),
      requirements: listOf(text),
      todo: orNull(texts),
      options,
      deprecated: { type: 'object' },
      attributes: {
        ...mapOf(attribute()),
        properties: {
          action_group: attribute({ membership: listOf(text) }),
          platform: attribute({ platforms: texts }),
        },
      },
    },
    ['module', 'short_description', 'description', 'author'],
  ),
  $defs: {
    option: closedMap(
      {
        ...added,
        description: texts,
        required: flag,
        choices: { type: ['array', 'object'], additionalProperties: texts },
        aliases: listOf(text),
        default: anything,
        type: documentedType,
        elements: documentedType,
        suboptions: orNull(options),
      },
      ['description'],
    ),
  },
};

function returnValue(required: readonly string[]): object {
  const keys = {
    ...added,
    description: texts,
    returned: text,
    type: { type: 'string', enum: ['bool', 'complex', 'dict', 'float', 'int', 'list', 'raw', 'str'] },
    elements: documentedType,
    sample: anything,
    example: anything,
    choices: { type: 'array' },
    contains: orNull(mapOf({ $ref: '#/$defs/contained' })),
  };
  return closedMap(keys, ['description', 'type', ...required]);
}

export const RETURN_SCHEMA: object = {
  ...mapOf(returnValue(['returned'])),
  $defs: { contained: orNull(returnValue([])) },
};
