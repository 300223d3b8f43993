import type { State } from 'js-yaml';
import { limits } from '../limits.ts';
import { dictEntries, dictSet, Float, isDict, propertyName, type Scalar } from '../values.ts';
import { UNQUOTED_TEMPLATE_HINT, YamlError } from './errors.ts';
import { placements, type SourceText } from './positions.ts';
import { MERGE_TAG, type SourceDict, type SourceValue } from './schema.ts';

/** About what a node costs in memory, apart from its text. */
const NODE_BYTES = 16;

interface Node {
  readonly offset: number;
  children: Node[] | undefined;
  value: SourceValue;
  role: 'value' | 'key' | 'merge';
  bytes: number;
}

type Pair = readonly [key: Node, value: Node];
type ParserState = State & { tag: string | null; anchor: string | null };

export interface ListenerOptions {
  readonly recordPositions: boolean;
  /** Keep a block scalar that ends the text without the line break that js-yaml adds to it. */
  readonly exactEnd: boolean;
  readonly onDuplicateKey: ((key: string, offset: number) => void) | undefined;
}

function isScalar(value: SourceValue): value is Scalar {
  return typeof value !== 'object' || value === null || value instanceof Float;
}

function pairsOf(children: readonly Node[]): Pair[] {
  const pairs: Pair[] = [];
  for (let index = 0; index + 1 < children.length; index++) {
    const key = children[index] as Node;
    if (key.role !== 'value') pairs.push([key, children[++index] as Node]);
  }
  return pairs;
}

function keepsItsPlace([{ value, role }]: Pair): boolean {
  return role === 'key' && typeof value === 'string' && !(value.charCodeAt(0) < 0x3a && /^\d+$/.test(value));
}

/** js-yaml makes every key a string, and JavaScript reorders some. Refill the map in PyYAML's order: merges first. */
function restoreKeys(dict: SourceDict, pairs: readonly Pair[]): void {
  const bareKeys = Object.keys(dict).filter((name) => dict[name] === null && name !== '[object Object]');
  for (const name of Object.keys(dict)) delete dict[name];
  const merged = pairs.filter(([key]) => key.role === 'merge').flatMap(([, { value }]) => [value].flat().reverse());
  for (const [key, value] of merged.flatMap((map) => dictEntries(map as SourceDict))) dictSet(dict, key, value);
  for (const [key, { value }] of pairs) if (key.role === 'key') dictSet(dict, key.value as Scalar, value);
  for (const name of bareKeys) if (!Object.hasOwn(dict, name)) dictSet(dict, name, null);
}

/** Follows js-yaml as it composes nodes, to add what it lacks: positions, typed keys and a bound on aliases. */
export class NodeListener {
  /** Where each document starts. */
  readonly documentOffsets: number[] = [];
  readonly #source: SourceText;
  readonly #options: ListenerOptions;
  readonly #open: Node[] = [];
  readonly #anchoredBytes = new Map<unknown, number>();
  #aliasedBytes = 0;

  constructor(source: SourceText, options: ListenerOptions) {
    this.#source = source;
    this.#options = options;
  }

  readonly listen = (event: 'open' | 'close', state: State): void => {
    if (event === 'open') {
      this.#open.push({ offset: state.position, children: undefined, value: null, role: 'value', bytes: NODE_BYTES });
    } else {
      this.#close(this.#open.pop() as Node, state as ParserState);
    }
  };

  #close(node: Node, state: ParserState): void {
    const { text } = this.#source;
    if (this.#options.exactEnd && state.position > text.length) this.#trimAddedBreak(node, state);
    const value = state.result as SourceValue;
    const children = node.children ?? [];
    node.value = value;
    node.children = undefined;
    // A node first tried as the key of a map comes by twice, the second time wrapped around the first.
    if (children.length === 1 && children[0]?.value === value) node.bytes = children[0].bytes;
    else if (state.kind === 'scalar') node.bytes += typeof value === 'string' ? value.length : 0;
    else if (state.kind === null) this.#expandAlias(node);
    else this.#closeCollection(node, children);
    if (state.anchor !== null && !isScalar(value)) this.#anchoredBytes.set(value, node.bytes);

    let next = state.position;
    while (text[next] === ' ' || text[next] === '\t') next++;
    if (text[next] === ':') node.role = state.tag === MERGE_TAG ? 'merge' : 'key';

    const parent = this.#open.at(-1);
    if (parent) (parent.children ??= []).push(node);
    else this.documentOffsets.push(node.offset);
  }

  #trimAddedBreak(node: Node, state: ParserState): void {
    const { text } = this.#source;
    const isBlock = /[|>]/.test(text.charAt(this.#source.contentAfter(node.offset)));
    if (isBlock && typeof state.result === 'string' && text.slice(text.lastIndexOf('\n')).trim() !== '') {
      state.result = state.result.replace(/\n$/, '');
    }
  }

  #expandAlias(node: Node): void {
    const { value } = node;
    if (value === null) return;
    const bytes = isScalar(value) ? NODE_BYTES + propertyName(value).length : this.#anchoredBytes.get(value);
    if (bytes === undefined) this.#refuse(node, 'an alias refers to the value that contains it');
    node.bytes = bytes;
    this.#aliasedBytes += bytes;
    if (this.#aliasedBytes > limits.aliasExpansionBytes) {
      this.#refuse(node, `aliases expand past the limit of ${limits.aliasExpansionBytes / 1024 / 1024} MiB`);
    }
  }

  #closeCollection(node: Node, children: readonly Node[]): void {
    for (const child of children) node.bytes += child.bytes;
    const { value } = node;
    if (Array.isArray(value)) {
      if (!this.#options.recordPositions) return;
      // An empty item has no node, so match items to nodes by value.
      let next = 0;
      const entries = value.map((item, index) => {
        const { offset } = children[next]?.value === item ? (children[next++] as Node) : node;
        return [String(index), { key: offset, value: offset }] as const;
      });
      placements.set(value, { source: this.#source, offset: node.offset, entries: new Map(entries) });
    } else if (isDict(value)) {
      this.#closeMap(node, value, children);
    }
  }

  #closeMap(node: Node, dict: SourceDict, children: readonly Node[]): void {
    if (children[0] && isDict(children[0].value) && Object.hasOwn(dict, '[object Object]')) {
      this.#refuse(node, 'found an unquoted {{ }}, which YAML reads as a map', UNQUOTED_TEMPLATE_HINT);
    }
    const pairs = pairsOf(children);
    if (!pairs.every(keepsItsPlace)) {
      for (const [key] of pairs) if (!isScalar(key.value)) this.#refuse(key, 'a key must be text or a number');
      restoreKeys(dict, pairs);
    }
    const { recordPositions, onDuplicateKey } = this.#options;
    if (!recordPositions && !onDuplicateKey) return;
    const entries = new Map<string, { key: number; value: number }>();
    for (const [key, value] of pairs) {
      const name = propertyName(key.value as Scalar);
      if (entries.has(name) && key.role === 'key') onDuplicateKey?.(name, key.offset);
      entries.set(name, { key: key.offset, value: value.value === null ? key.offset : value.offset });
    }
    if (recordPositions) placements.set(dict, { source: this.#source, offset: node.offset, entries });
  }

  #refuse(node: Node, reason: string, hint?: string): never {
    const position = this.#source.positionAt(this.#source.contentAfter(node.offset));
    throw new YamlError(reason, { position, hint });
  }
}
