import { formatPosition, type Position, RunbookError } from '../../module_utils/errors.ts';
import { limits } from '../../module_utils/limits.ts';
import { dictFrom, makeFloat, makeInteger } from '../../module_utils/values.ts';
import { parseYaml, type SourceValue } from '../../module_utils/yaml/parse.ts';
import type { InventorySource } from './source.ts';

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const LITERAL_TOKENS = new RegExp(String.raw`${QUOTED}|True|False|None|-?\d+(?:\.\d+)?|[\s,:[\]{}]`, 'g');
const SINGLE_STRING = new RegExp(String.raw`^(${QUOTED})\s*(?:#.*)?$`);
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\', '"': '"', "'": "'" };

function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(.)/g, (written, letter: string) => ESCAPES[letter] ?? written);
}

/** A value that is a Python literal has that type; any other is text. So `True` is a boolean and `true` is not. */
function readValue(text: string): SourceValue {
  const quoted = SINGLE_STRING.exec(text)?.[1];
  if (quoted !== undefined) return unquote(quoted);
  const bare = text.replace(/\s#.*/, '').trim();
  if (bare === 'True' || bare === 'False') return bare === 'True';
  if (bare === 'None') return null;
  if (/^[-+]?(?:0|[1-9]\d*)$/.test(bare)) return makeInteger(BigInt(bare));
  if (/^[-+]?(?:\d+\.\d*|\.\d+)$/.test(bare)) return makeFloat(Number(bare));
  if (!/^[[{]/.test(text) || text.replace(LITERAL_TOKENS, '') !== '') return text;
  try {
    return parseYaml(
      text.replace(LITERAL_TOKENS, (token) => {
        if (/^["']/.test(token)) return JSON.stringify(unquote(token));
        return token === 'None' ? 'null' : token === ':' ? ': ' : token;
      }),
    );
  } catch {
    return text;
  }
}

/** Splits a host line as a shell would, up to a comment. */
function splitWords(line: string, position: Position): string[] {
  const words: string[] = [];
  const piece = /(\s+)|"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)|([^\s"'\\#]+)/y;
  let startsWord = true;
  while (piece.lastIndex < line.length && line[piece.lastIndex] !== '#') {
    const match = piece.exec(line);
    if (!match) throw new RunbookError('A quote on this host line is never closed', { position });
    const [, blank, doubled, single, escaped, plain] = match;
    const text = doubled?.replace(/\\(["\\])/g, '$1') ?? single ?? escaped ?? plain;
    if (text !== undefined) words.push((startsWord ? '' : words.pop()) + text);
    startsWord = blank !== undefined;
  }
  return words;
}

function readAssignment(text: string, position: Position): [string, SourceValue] {
  const sign = text.indexOf('=');
  if (sign < 1) throw new RunbookError('Expected key=value', { position, hint: 'Quote a value that holds spaces.' });
  return [text.slice(0, sign).trim(), readValue(text.slice(sign + 1).trim())];
}

export function readIniInventory<V>(
  text: string,
  file: string,
  source: InventorySource<V>,
  warn?: (message: string) => void,
): void {
  const { graph } = source;
  const defined = new Set(graph.groups.keys());
  const mentioned = new Map<string, Position>();
  let group = graph.group('ungrouped');
  let section = 'hosts';
  const lines = text.split(/\r\n?|\n/, limits.yamlSeparators + 1);
  if (lines.length > limits.yamlSeparators) {
    throw new RunbookError(`The inventory has more than the limit of ${limits.yamlSeparators} lines`, {
      position: { file, line: 1, column: 1 },
    });
  }
  for (const [index, written] of lines.entries()) {
    const line = written.trim();
    if (line === '' || /^[#;]/.test(line)) continue;
    const position = { file, line: index + 1, column: written.search(/\S/) + 1 };
    const [, name, suffix = 'hosts'] = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/.exec(line) ?? [];
    if (name !== undefined) {
      if (!['hosts', 'vars', 'children'].includes(suffix)) {
        throw new RunbookError(`Unknown section type '${suffix}'`, { position, hint: 'Use :vars or :children.' });
      }
      [group, section] = [graph.group(name), suffix];
      if (section === 'vars') mentioned.set(name, position);
      else defined.add(name);
    } else if (/^\[[^\]]*\]?$/.test(line)) {
      throw new RunbookError('Invalid section header', { position, hint: 'Write [name], with no spaces.' });
    } else if (section === 'vars') {
      const [key, value] = readAssignment(line, position);
      if (typeof value === 'string' && /^[^"']*\s[#;]\s/.test(line)) {
        warn?.(
          `The comment at ${formatPosition(position)} is part of the value of ${key}. Move it to a line of its own, or quote the value.`,
        );
      }
      source.addGroupVars(group, dictFrom([[key, value]]), position);
    } else if (section === 'children') {
      const child = line.replace(/#.*/, '').trim();
      mentioned.set(child, position);
      graph.addChild(group, graph.group(child), position);
    } else {
      const [host = '', ...assignments] = splitWords(line, position);
      if (host === '' || host === '---' || host.endsWith(':')) {
        throw new RunbookError(`Invalid host name '${host}'`, {
          position,
          hint: 'Name a YAML inventory *.yml or *.yaml.',
        });
      }
      source.addHosts(host, group, dictFrom(assignments.map((word) => readAssignment(word, position))), position);
    }
  }
  for (const [name, position] of mentioned) {
    if (!defined.has(name))
      throw new RunbookError(`Group '${name}' is not defined`, { position, hint: `Add a [${name}] section.` });
  }
}
