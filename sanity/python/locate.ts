/** Finds the line of a Python module that a fault is about. */
import type { Section, Sections } from '../../loader/python-source.ts';
import type { Path } from '../finding.ts';

function escaped(key: string): string {
  return key.replace(/\W/g, '\\$&');
}

function indentOf(line: string): number {
  return line.search(/[^\s-]|$/);
}

/** How many of the path's keys the YAML holds, and the index of the line that holds the last of those. */
function follow(text: string, path: Path): { found: number; index: number } {
  const lines = text.split('\n').map((line, index) => ({ line, index }));
  let block = lines.filter(({ line }) => /^\s*[^\s#]/.test(line) && line !== '---');
  let reached = { found: 0, index: 0 };
  for (const key of path) {
    const indent = indentOf(block[0]?.line ?? '');
    const pattern = new RegExp(`^\\s{${indent}}['"]?${escaped(key)}['"]?\\s*:`);
    const start = block.findIndex(({ line }) => pattern.test(line));
    const [own, ...after] = start === -1 ? [] : block.slice(start);
    if (!own) break;
    reached = { found: reached.found + 1, index: own.index };
    const end = after.findIndex(({ line }) => indentOf(line) <= indent);
    block = end === -1 ? after : after.slice(0, end);
  }
  return reached;
}

function lineIn(section: Section, path: Path): number {
  const { found, index } = follow(section.text, path);
  const isNamed = ['options', 'attributes'].includes(path[0] ?? '') && path.length > 1;
  // What the module does not hold itself came from a fragment, if it has any.
  const fragments = isNamed && found < 2 ? follow(section.text, ['extends_documentation_fragment']).index : 0;
  return section.line + (fragments || index);
}

export function lineInDocs(sections: Sections, path: Path): number {
  return path[0] === 'returns' ? lineIn(sections.RETURN, path.slice(1)) : lineIn(sections.DOCUMENTATION, path);
}

/** A spec is built as the module runs, so this follows the path's keys through the text, or else gives `callLine`. */
export function lineInSpec(source: string, path: Path, callLine: number): number {
  const keys = path
    .map((key, depth) => (depth % 2 === 0 ? key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`) : key))
    .filter((key, depth) => !/^\d*$/.test(key) && !(depth === 0 && key === 'spec'));
  let offset = -1;
  for (const [depth, key] of keys.entries()) {
    // An option is a dict, which tells it from a variable or a line of the docs with the same name.
    const value = depth === 0 && path[0] === 'spec' ? '\\s*(?:dict\\(|\\{)' : '';
    const pattern = new RegExp(`(?:\\b${escaped(key)}\\s*=|['"]${escaped(key)}['"]\\s*(?::|\\]\\s*=))${value}`, 'g');
    pattern.lastIndex = offset + 1;
    const match = pattern.exec(source);
    if (!match) break;
    offset = match.index;
  }
  return offset === -1 ? callLine : source.slice(0, offset).split('\n').length;
}
