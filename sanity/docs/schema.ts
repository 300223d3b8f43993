import { typeNames } from '../../module_utils/spec/convert.ts';
import { closedMap, listOf, mapOf } from '../shape.ts';
import type { AttributeDoc, FragmentDoc, ModuleDoc, OptionDoc, ReturnDoc } from './types.ts';

type Keys<T> = Record<keyof T, object>;

const text = { type: 'string', minLength: 1 };
const prose = { type: ['string', 'array'], minLength: 1, minItems: 1, items: text };
const texts = { type: ['string', 'array'], items: text };
const typeName = { type: 'string', enum: typeNames };
const returnType = { type: 'string', enum: ['bool', 'complex', 'dict', 'float', 'int', 'list', 'raw', 'str'] };
const options = mapOf({ $ref: '#/$defs/option' });

const option: Keys<OptionDoc> = {
  description: prose,
  type: typeName,
  elements: typeName,
  required: { type: 'boolean' },
  default: {},
  choices: { type: ['array', 'object'], additionalProperties: prose },
  aliases: listOf(text),
  suboptions: options,
  version_added: text,
};

function returnValue(required: readonly string[]): object {
  const keys: Keys<ReturnDoc> = {
    description: prose,
    returned: text,
    type: returnType,
    elements: { type: 'string', enum: [...returnType.enum, 'path'] },
    sample: {},
    contains: mapOf({ $ref: '#/$defs/contained' }),
    version_added: text,
  };
  return closedMap(keys, required);
}

const attribute: Keys<AttributeDoc> = {
  support: { type: 'string', enum: ['full', 'partial', 'none', 'N/A'] },
  details: prose,
  description: prose,
};

const fragment: Keys<FragmentDoc> = {
  options,
  notes: texts,
  requirements: texts,
  attributes: closedMap({
    check_mode: closedMap(attribute, ['support']),
    diff_mode: closedMap(attribute, ['support']),
  }),
};

const moduleDoc: Keys<ModuleDoc> = {
  ...fragment,
  module: text,
  short_description: text,
  description: prose,
  author: prose,
  version_added: text,
  extends_documentation_fragment: texts,
  examples: { type: 'string' },
  returns: mapOf(returnValue(['description', 'returned', 'type'])),
};

const $defs = { option: closedMap(option, ['description']), contained: returnValue(['description', 'type']) };

export const FRAGMENT_SCHEMA: object = { ...closedMap(fragment), $defs };

export const MODULE_DOC_SCHEMA: object = {
  ...closedMap(moduleDoc, ['module', 'short_description', 'description', 'author']),
  $defs,
};
