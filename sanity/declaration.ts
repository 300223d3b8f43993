/** The shape of what a module exports, and where its parts are written. */
import type { Position } from '../module_utils/errors.ts';
import { readText } from '../module_utils/files.ts';
import type { ModuleDefinition } from '../module_utils/module.ts';
import { typeNames } from '../module_utils/spec/convert.ts';
import type { GroupRules, OptionSpec } from '../module_utils/spec/types.ts';
import { type Fault, type Path, startOf } from './finding.ts';
import { closedMap, conform, listOf, mapOf, type ShapeFault } from './shape.ts';

/** What is left of a module's definition once the parts of the wrong type are dropped. */
export type Declaration = Partial<ModuleDefinition> & { readonly python?: boolean };

const text = { type: 'string' };
const flag = { type: 'boolean' };
const typeName = { type: 'string', enum: typeNames };
const options = mapOf({ $ref: '#/$defs/option' });
// What is inside a group has codes of its own.
const groups = listOf({ type: 'array' });

const groupRules: Record<keyof GroupRules, object> = {
  mutuallyExclusive: groups,
  requiredTogether: groups,
  requiredOneOf: groups,
  requiredIf: listOf({ type: 'array', minItems: 3, maxItems: 4 }),
  requiredBy: mapOf(listOf(text)),
};

const option: Record<keyof OptionSpec, object> = {
  ...groupRules,
  type: typeName,
  elements: typeName,
  required: flag,
  default: {},
  choices: { type: 'array' },
  aliases: listOf(text),
  options,
  applyDefaults: flag,
  env: listOf(text),
  noLog: flag,
  reservedName: flag,
};

const definition: Record<keyof ModuleDefinition, object> = {
  ...groupRules,
  name: text,
  spec: options,
  checkMode: { type: 'string', enum: ['full', 'partial', 'none'] },
  freeForm: text,
  openOptions: flag,
  conditions: listOf(text),
  run: {},
  remote: {},
};

const SCHEMA = { ...closedMap(definition, ['name', 'spec', 'checkMode']), $defs: { option: closedMap(option) } };

export function shapeFault({ path, keyword, message }: ShapeFault): Fault {
  const isEntry = path[0] === 'spec' && path.length % 2 === 0 && ['spec', 'options'].includes(path.at(-2) ?? '');
  const code = isEntry && keyword === 'type' ? 'invalid-argument-spec' : 'invalid-ansiblemodule-schema';
  return { code, in: 'spec', path, message };
}

export async function readDeclaration(exported: object): Promise<{ declaration: Declaration; faults: Fault[] }> {
  const { value, faults } = await conform(SCHEMA, exported);
  return { declaration: value ?? {}, faults: faults.map(shapeFault) };
}

function keyOffset(source: string, key: string, from: number): number | undefined {
  const pattern = new RegExp(`(?<=[{,\\n]\\s*)['"]?${key.replace(/\W/g, '\\$&')}['"]?\\s*:`, 'g');
  pattern.lastIndex = from;
  return pattern.exec(source)?.index;
}

/**
 * A running spec does not know its source, so this follows the path's keys through the text. An option that the
 * module's own file does not name is sought in the files that it imports, where shared spec pieces are.
 */
export function locateInSource(files: readonly string[], path: Path): Position {
  const inSpec = path[0] === 'spec' && path.length > 1;
  const [first = '', ...rest] = inSpec ? path.slice(1) : path;
  for (const file of inSpec ? files : files.slice(0, 1)) {
    const source = readText(file);
    // Top-level keys follow the call; a spec may also be a constant above it.
    const call = Math.max(source.lastIndexOf('defineModule('), 0);
    const entry = new RegExp(`(?<=[{,\\n]\\s*)['"]?${first.replace(/\W/g, '\\$&')}['"]?\\s*:\\s*\\{`).exec(source);
    let offset = (inSpec ? entry?.index : undefined) ?? keyOffset(source, first, call);
    if (offset === undefined) continue;
    for (const key of rest.filter((step) => !/^\d*$/.test(step))) offset = keyOffset(source, key, offset + 1) ?? offset;
    const lines = source.slice(0, offset).split('\n');
    return { file, line: lines.length, column: (lines.at(-1) ?? '').length + 1 };
  }
  return startOf(files[0] ?? '');
}
