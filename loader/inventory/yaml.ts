import { RunbookError } from '../../module_utils/errors.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { dictFrom, dictKeys, isDict, propertyName } from '../../module_utils/values.ts';
import { keyPositionOf, positionOf, type SourceDict } from '../../module_utils/yaml/parse.ts';
import type { Group } from './model.ts';
import type { InventorySource } from './source.ts';

const SECTIONS = ['hosts', 'vars', 'children'];

function namesIn(dict: SourceDict): string[] {
  return dictKeys(dict).map(propertyName);
}

function mapAt(parent: SourceDict, key: string): SourceDict {
  const value = parent[key] ?? {};
  if (isDict(value)) return value;
  if (typeof value === 'string' && (key === 'hosts' || key === 'children')) return dictFrom([[value, null]]);
  throw new RunbookError(`In an inventory, '${key}' must be a map`, {
    position: positionOf(parent, key),
    hint: Array.isArray(value) ? "Write each entry as 'name:', with no dash." : undefined,
  });
}

function readGroup<V>(parent: SourceDict, name: string, source: InventorySource<V>): Group<V> {
  const group = source.graph.group(name);
  const body = mapAt(parent, name);
  for (const key of namesIn(body)) {
    if (!SECTIONS.includes(key)) {
      throw new RunbookError(`Group '${name}' has the key '${key}', where only hosts, vars and children are valid`, {
        position: keyPositionOf(body, key),
        hint: didYouMean(key, SECTIONS),
      });
    }
    const section = mapAt(body, key);
    for (const entry of namesIn(section)) {
      const position = positionOf(section, entry);
      if (key === 'vars') source.addGroupVars(group, dictFrom([[entry, section[entry] ?? null]]), position);
      else if (key === 'hosts') source.addHosts(entry, group, mapAt(section, entry), position);
      else source.graph.addChild(group, readGroup(section, entry, source), position);
    }
  }
  return group;
}

export function readYamlInventory<V>(document: SourceDict, source: InventorySource<V>): void {
  if (typeof document.plugin === 'string') {
    throw new RunbookError(`The inventory plugin '${document.plugin}' is not supported`, {
      position: positionOf(document, 'plugin'),
      hint: 'Save its hosts with `ansible-inventory --list --yaml`, and use that file.',
    });
  }
  for (const name of namesIn(document)) readGroup(document, name, source);
}
