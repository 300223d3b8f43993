import { FAILSAFE_SCHEMA, type Schema, Type } from 'js-yaml';
import { bytesToText } from '../python/bytes.ts';
import { type Dict, dictEntries, dictKeys, isDict, makeFloat, type Scalar } from '../values.ts';
import { resolvePlainScalar } from './scalars.ts';

/** A node marked `!vault` or `!unsafe`. */
export class Tagged {
  readonly tag: 'vault' | 'unsafe';
  readonly value: SourceValue;

  constructor(tag: 'vault' | 'unsafe', value: SourceValue) {
    this.tag = tag;
    this.value = value;
  }
}

export type SourceValue = Scalar | Tagged | SourceValue[] | SourceDict;
export interface SourceDict {
  [key: string]: SourceValue;
}

export const MERGE_TAG = 'tag:yaml.org,2002:merge';

function explicit(name: string, read: (text: string) => Scalar | undefined): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => read(text ?? '') !== undefined,
    construct: (text: string | null) => read(text ?? ''),
  });
}

function plainOfType(...types: string[]): (text: string) => Scalar | undefined {
  return (text) => {
    const value = resolvePlainScalar(text);
    return types.includes(typeof value) ? value : undefined;
  };
}

/** A list of maps with one key each, which is read as a list of pairs. */
function pairList(name: string): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'sequence',
    resolve: (items: unknown[] | null) => (items ?? []).every((item) => isDict(item) && dictKeys(item).length === 1),
    construct: (items: Dict[] | null) => (items ?? []).flatMap(dictEntries),
  });
}

type ScalarRule = (text: string) => Scalar;

const schemas = new WeakMap<ScalarRule, Schema>();

export function dataSchema(resolveScalar: ScalarRule = resolvePlainScalar): Schema {
  const schema =
    schemas.get(resolveScalar) ??
    FAILSAFE_SCHEMA.extend({
      implicit: [
        new Type(MERGE_TAG, { kind: 'scalar', resolve: (text: string) => text === '<<' }),
        new Type('!runbook/plain', { kind: 'scalar', construct: (text: string) => resolveScalar(text) }),
      ],
      explicit: [
        explicit('null', () => null),
        explicit('bool', plainOfType('boolean')),
        explicit('int', plainOfType('number', 'bigint')),
        explicit('float', (text) => (text === '' || Number.isNaN(Number(text)) ? undefined : makeFloat(Number(text)))),
        explicit('timestamp', (text) => text),
        explicit('python/unicode', (text) => text),
        new Type('tag:yaml.org,2002:set', { kind: 'mapping', construct: (set: object | null) => dictKeys(set ?? {}) }),
        ...['omap', 'pairs'].map(pairList),
        explicit('binary', (text) => bytesToText(Buffer.from(text, 'base64'))),
      ],
    });
  schemas.set(resolveScalar, schema);
  return schema;
}

function ansibleTag(name: string, tag: Tagged['tag'], kind: 'scalar' | 'sequence' | 'mapping'): Type {
  return new Type(name, { kind, construct: (value: SourceValue) => new Tagged(tag, value ?? '') });
}

export function sourceSchema(resolveScalar?: ScalarRule): Schema {
  return dataSchema(resolveScalar).extend([
    ansibleTag('!vault', 'vault', 'scalar'),
    ansibleTag('!vault-encrypted', 'vault', 'scalar'),
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => ansibleTag('!unsafe', 'unsafe', kind)),
  ]);
}
