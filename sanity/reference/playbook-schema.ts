/** The JSON Schema of a playbook, for completion and hover in yaml-language-server. */
import {
  BLOCK_KEYWORDS,
  HANDLER_KEYWORDS,
  LOOP_CONTROL_KEYWORDS,
  META_ACTIONS,
  PLAY_KEYWORDS,
  ROLE_KEYWORDS,
  STRUCTURE_OPTIONS,
} from '../../loader/keywords.ts';
import type { ModuleRegistry } from '../../module_utils/module.ts';
import { paragraphs } from '../docs/types.ts';
import { type DocumentedModule, documentModules } from './catalogue.ts';
import { KEYWORD_HELP, type KeywordType } from './keyword-help.ts';
import { argumentMap, described, optionSchemas, ref, type Schema, VALUE_DEFINITIONS } from './option-schema.ts';

const KEYWORD_SCHEMAS: Readonly<Record<KeywordType, Schema>> = {
  any: {},
  bool: ref('bool'),
  conditions: { type: ['string', 'boolean', 'array', 'null'] },
  dict: ref('dict'),
  dicts: { type: ['object', 'array', 'string', 'null'] },
  list: { type: ['array', 'string'] },
  loop_control: ref('loop_control'),
  names: { type: ['string', 'number', 'array', 'null'] },
  number: ref('number'),
  roles: { type: ['array', 'null'], items: ref('role') },
  str: { type: ['string', 'null'] },
  tasks: ref('tasks'),
};

const STRUCTURE_HELP: Readonly<Record<keyof typeof STRUCTURE_OPTIONS, string>> = {
  import_tasks: 'Read a file of tasks when the playbook loads.',
  include_tasks: 'Read a file of tasks when this task runs.',
  import_role: 'Read a role when the playbook loads.',
  include_role: 'Read a role when this task runs.',
  meta: 'Steer the play itself.',
};

/** Spellings that work, and that completion does not offer. */
const OTHER_PREFIXES = ['', 'ansible.builtin.', 'ansible.legacy.', 'kubernetes.core.', 'community.kubernetes.'];

function keywords(names: readonly string[]): Schema {
  return Object.fromEntries(
    names.map((name) => {
      const [type, help] = KEYWORD_HELP[name] ?? ['any', ''];
      return [name, described(KEYWORD_SCHEMAS[type], [help])];
    }),
  );
}

function builtinNames(name: string, schema: Schema): [string, Schema][] {
  return ['', 'ansible.builtin.', 'ansible.legacy.'].map((prefix) => [prefix + name, schema]);
}

function structureActions(): [string, Schema][] {
  return Object.entries(STRUCTURE_HELP).flatMap(([name, help]) => {
    const options = STRUCTURE_OPTIONS[name as keyof typeof STRUCTURE_OPTIONS];
    return builtinNames(
      name,
      described(name === 'meta' ? { enum: META_ACTIONS } : argumentMap(keywords(options)), [help]),
    );
  });
}

function moduleActions({ entry, doc }: DocumentedModule, registry: ModuleRegistry): [string, Schema][] {
  const schema = described(ref(`module.${entry.name}`), [doc.short_description ?? '', ...paragraphs(doc.description)]);
  const usual = [entry.name, `${entry.collection}.${entry.name}`];
  const others = [entry.name, entry.name.replace(/_info$/, '_facts')]
    .flatMap((name) => OTHER_PREFIXES.map((prefix) => prefix + name))
    .filter((name) => !usual.includes(name) && registry.find(name) === entry);
  return [
    ...usual.map((name): [string, Schema] => [name, schema]),
    ...others.map((name): [string, Schema] => [name, { ...schema, doNotSuggest: true }]),
  ];
}

async function moduleDefinition({ entry, doc }: DocumentedModule): Promise<[string, Schema]> {
  const definition = await entry.load();
  return [`module.${entry.name}`, argumentMap(optionSchemas(definition.spec, doc.options), definition.openOptions)];
}

function playSchema(): Schema {
  const imports = builtinNames(
    'import_playbook',
    described({ type: 'string' }, ['Run the plays of another file here.']),
  );
  return {
    type: 'object',
    properties: { ...keywords([...PLAY_KEYWORDS, 'when']), ...Object.fromEntries(imports) },
    additionalProperties: false,
    anyOf: ['hosts', ...imports.map(([name]) => name)].map((name) => ({ required: [name] })),
  };
}

export async function playbookSchema(registry: ModuleRegistry): Promise<Schema> {
  const modules = await documentModules(registry.entries.filter((entry) => registry.find(entry.name) === entry));
  const actions = [...structureActions(), ...modules.flatMap((module) => moduleActions(module, registry))];
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'runbook playbook',
    type: 'array',
    items: ref('play'),
    definitions: {
      ...VALUE_DEFINITIONS,
      play: playSchema(),
      // Any other key of a role is a parameter for it.
      role: { type: ['string', 'object'], properties: keywords(ROLE_KEYWORDS) },
      tasks: { type: ['array', 'null'], items: ref('task') },
      // One schema serves tasks, blocks and handlers, so that an editor can complete an item before its kind is known.
      task: {
        type: 'object',
        properties: { ...keywords([...HANDLER_KEYWORDS, ...BLOCK_KEYWORDS]), ...Object.fromEntries(actions) },
        patternProperties: { '^with_': described({}, ['Run the task once for each item that this lookup gives.']) },
        additionalProperties: false,
      },
      loop_control: {
        type: ['object', 'null'],
        properties: keywords(LOOP_CONTROL_KEYWORDS),
        additionalProperties: false,
      },
      ...Object.fromEntries(await Promise.all(modules.map(moduleDefinition))),
    },
  };
}
