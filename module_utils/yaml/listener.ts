import type { State } from 'js-yaml';
import { limits } from '../limits.ts';
import { dictEntries, dictSet, Float, isDict, propertyName, type Scalar } from '../values.ts';
import { NO_BREAK_SLIP, UNQUOTED_TEMPLATE_HINT, YamlError } from './errors.ts';
import { place, type SourceText } from './positions.ts';
import { MERGE_TAG, type SourceDict, type SourceValue, Tagged } from './schema.ts';

/** About what a node costs in memory, apart from its text. */
const NODE_BYTES = 16;
/** More than any indentation and key. Looking further back would be quadratic in JSON on one line. */
const LINE_START_LENGTH = 500;

interface Node {
  readonly offset: number;
  end: number;
  children: Node[] | undefined;
  value: SourceValue;
  isMergeKey: boolean;
  bytes: number;
}

type Pair = readonly [key: Node, value: Node | undefined];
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

/** A key is followed by its value only if a colon stands between them: `{a, b}` and `? a` have none. */
function pairsOf(children: readonly Node[], source: SourceText): Pair[] {
  const pairs: Pair[] = [];
  for (let index = 0; index < children.length; index++) {
    const key = children[index] as Node;
    const hasValue = source.text[key.end] === ':' || source.text[source.contentAfter(key.end)] === ':';
    if (hasValue) pairs.push([key, children[++index]]);
    // An empty node here is the parser's look for one more key.
    else if (key.value !== null) pairs.push([key, undefined]);
  }
  return pairs;
}

function keepsItsPlace([{ value, isMergeKey }]: Pair): boolean {
  return !isMergeKey && typeof value === 'string' && !(value.charCodeAt(0) < 0x3a && /^\d+$/.test(value));
}

function mergedEntries(merged: SourceValue): (readonly [Scalar, SourceValue])[] {
  if (Array.isArray(merged)) return merged.toReversed().flatMap(mergedEntries);
  if (merged instanceof Tagged) {
    return mergedEntries(merged.value).map(([key, value]) => [key, new Tagged(merged.tag, value)]);
  }
  return isScalar(merged) ? [] : dictEntries(merged);
}

/** js-yaml makes every key a string, and JavaScript reorders some. Refill the map in PyYAML's order: merges first. */
function restoreKeys(dict: SourceDict, pairs: readonly Pair[]): void {
  for (const name of Object.keys(dict)) delete dict[name];
  const merged = pairs.flatMap(([key, node]) => (key.isMergeKey ? mergedEntries(node?.value ?? null) : []));
  for (const [key, value] of merged) dictSet(dict, key, value);
  for (const [key, node] of pairs) if (!key.isMergeKey) dictSet(dict, key.value as Scalar, node?.value ?? null);
}

function reportDuplicates(pairs: readonly Pair[], report: (key: string, offset: number) => void): void {
  const counts = new Map<string, number>();
  for (const [key] of pairs) {
    const name = propertyName(key.value as Scalar);
    const earlier = counts.get(name) ?? 0;
    if (earlier === 1 && !key.isMergeKey) report(name, key.offset);
    counts.set(name, earlier + 1);
  }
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
      const offset = state.position;
      this.#open.push({ offset, end: offset, children: undefined, value: null, isMergeKey: false, bytes: NODE_BYTES });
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
    node.end = state.position;
    node.isMergeKey = value === '<<' && (state.tag === MERGE_TAG || children[0]?.isMergeKey === true);
    node.children = undefined;
    // A node first tried as the key of a map comes by twice, the second time wrapped around the first.
    if (children.length === 1 && children[0]?.value === value) node.bytes = children[0].bytes;
    else if (state.kind === 'scalar') node.bytes += typeof value === 'string' ? value.length : 0;
    else if (state.kind === null) this.#expandAlias(node);
    else this.#closeCollection(node, children);
    if (typeof value === 'string' && value.includes('\u00a0')) this.#checkNoBreakSpace(node);
    if (state.anchor !== null && !isScalar(value)) this.#anchoredBytes.set(value, node.bytes);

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

  /** As indentation or after a key's colon, it would turn the line's structure into text with no error. */
  #checkNoBreakSpace(node: Node): void {
    const { text } = this.#source;
    const start = this.#source.contentAfter(node.offset);
    const near = text.slice(Math.max(0, start - LINE_START_LENGTH), start);
    const lineStart = near.lastIndexOf('\n') + 1;
    if (lineStart === 0 && start > LINE_START_LENGTH) return;
    if (/^[ -]*(?:[\w.-]+:)?\u00a0/.test(near.slice(lineStart) + text.slice(start, node.end)))
      this.#refuse(node, NO_BREAK_SLIP.reason, NO_BREAK_SLIP.hint);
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
    const value = node.value instanceof Tagged ? node.value.value : node.value;
    if (Array.isArray(value)) {
      if (!this.#options.recordPositions) return;
      // An empty item has no node, so match items to nodes by value.
      let next = 0;
      const offsets = value.map((item) => (children[next]?.value === item ? (children[next++] as Node) : node).offset);
      place(value, { source: this.#source, offset: node.offset, offsets });
    } else if (isDict(value)) {
      this.#closeMap(node, value, children);
    }
  }

  #closeMap(node: Node, dict: SourceDict, children: readonly Node[]): void {
    if (children[0] && isDict(children[0].value) && Object.hasOwn(dict, '[object Object]')) {
      this.#refuse(node, 'found an unquoted {{ }}, which YAML reads as a map', UNQUOTED_TEMPLATE_HINT);
    }
    const pairs = pairsOf(children, this.#source);
    if (!pairs.every(keepsItsPlace)) {
      for (const [key] of pairs) if (!isScalar(key.value)) this.#refuse(key, 'a key must be text or a number');
      restoreKeys(dict, pairs);
    }
    const { recordPositions, onDuplicateKey } = this.#options;
    if (onDuplicateKey && pairs.length > 1) reportDuplicates(pairs, onDuplicateKey);
    if (!recordPositions) return;
    const keys = pairs.map(([key]) => key.value as Scalar);
    const offsets: number[] = [];
    for (const [key, value] of pairs) offsets.push(key.offset, (value && value.value !== null ? value : key).offset);
    place(dict, { source: this.#source, offset: node.offset, keys, offsets });
  }

  #refuse(node: Node, reason: string, hint?: string): never {
    const position = this.#source.positionAt(this.#source.contentAfter(node.offset));
    throw new YamlError(reason, { position, hint });
  }
}
