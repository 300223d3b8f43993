/** From a user's YAML file to data whose templates may be rendered. */
import { isHostSetting } from '../module_utils/credentials.ts';
import { type Position, RunbookError } from '../module_utils/errors.ts';
import { readText } from '../module_utils/files.ts';
import { pythonStr, pythonType } from '../module_utils/python/repr.ts';
import { dictEntries, dictFrom, isDict, type Value } from '../module_utils/values.ts';
import { parseSource, positionOf, type SourceValue, Tagged, type YamlOptions } from '../module_utils/yaml/parse.ts';
import {
  Deferred,
  MarkedText,
  VaultText,
  type Source,
  type SourceDict,
  Template,
  trust,
  type WrittenTexts,
} from '../templating/source.ts';
import { isVaultText, Vault } from './vault.ts';

export function isMapping<T extends Source | SourceValue | undefined>(
  value: T,
): value is Extract<T, { [key: string]: unknown }> {
  return isDict(value);
}

export function startOf(file: string): Position {
  return { file, line: 1, column: 1 };
}

/** Shorter numbers are counts and ports, and shorter text around a template is punctuation or a word. */
const SHORTEST_SECRET_PART = 6;

function maskText(text: string, vault: Vault): void {
  vault.secret(text);
  // What is shown of a template is its rendering, which has only the fixed parts in common with it.
  const parts = text.split(/\{[{%][^{}]*[}%]\}/);
  for (const part of parts.length > 1 ? parts : [])
    if (part.trim().length >= SHORTEST_SECRET_PART) vault.secret(part.trim());
}

/** Has every value of a decrypted document masked in output, except the names of hosts. */
export function maskValues(value: SourceValue, vault: Vault): void {
  const isLongNumber = ['number', 'bigint'].includes(typeof value) && pythonStr(value).length >= SHORTEST_SECRET_PART;
  if (typeof value === 'string' || isLongNumber) maskText(pythonStr(value), vault);
  else if (value instanceof Tagged) maskValues(value.value, vault);
  else if (Array.isArray(value) || isDict(value)) {
    for (const [name, item] of Object.entries(value)) {
      if (typeof item !== 'string' || !isHostSetting(name, item)) maskValues(item, vault);
    }
  }
}

/** Parses a file, decrypting it if need be. With no vault at all, as for lint, an encrypted file reads as empty. */
export function readYaml(file: string, vault: Vault | undefined, warn?: YamlOptions['warn']): SourceValue {
  const text = readText(file);
  if (!isVaultText(text)) return parseSource(text, { file, warn });
  if (!vault) return null;
  const value = parseSource(vault.decrypt(text, startOf(file)), { file, warn });
  maskValues(value, vault);
  return value;
}

function untrusted(value: SourceValue): Value {
  if (value instanceof Tagged) return untrusted(value.value);
  if (Array.isArray(value)) return value.map(untrusted);
  return isMapping(value) ? dictFrom(dictEntries(value).map(([key, item]) => [key, untrusted(item)])) : value;
}

/** JSON has no tags, so Ansible writes them as `{"__ansible_unsafe": TEXT}` and `{"__ansible_vault": TEXT}`. */
function taggedInJson(node: object): Tagged | undefined {
  const { __ansible_unsafe: unsafe, __ansible_vault: vault } = node as Record<string, unknown>;
  if (typeof unsafe === 'string') return new Tagged('unsafe', unsafe);
  return typeof vault === 'string' ? new Tagged('vault', vault) : undefined;
}

/** Marks what an author wrote as fit to render. A `!vault` value is decrypted when it is first read. */
export function trustData(
  value: SourceValue,
  vault: Vault | undefined,
  position?: Position,
  written?: WrittenTexts,
): Source {
  return trust(value, {
    written,
    position,
    positionOf,
    convert(node, locate) {
      const tagged = node instanceof Tagged ? node : taggedInJson(node);
      if (!tagged) return undefined;
      const inner = untrusted(tagged.value);
      if (tagged.tag === 'unsafe' || typeof inner !== 'string') return inner;
      const where = locate();
      return new VaultText(inner.trimStart(), (encrypted) => (vault ?? new Vault()).decrypt(encrypted, where));
    },
  });
}

export function readVars(
  file: string,
  vault: Vault | undefined,
  written?: WrittenTexts,
  warn?: YamlOptions['warn'],
): SourceDict {
  const value = trustData(readYaml(file, vault, warn) ?? {}, vault, startOf(file), written);
  if (isMapping(value)) return value;
  throw new RunbookError(`A file of variables must hold a mapping, not a ${pythonType(value)}`, {
    position: startOf(file),
  });
}

/** The data as its author wrote it, with templates as text and encrypted values left out. */
export function asWritten(source: Source | undefined): Value {
  if (source instanceof Template || source instanceof MarkedText) return source.text;
  if (source instanceof Deferred) return '!vault';
  if (Array.isArray(source)) return source.map(asWritten);
  if (isMapping(source)) return dictFrom(dictEntries(source).map(([key, item]) => [key, asWritten(item)]));
  return (source ?? null) as Value;
}
