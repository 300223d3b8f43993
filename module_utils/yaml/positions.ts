import type { Position } from '../errors.ts';
import { propertyName, type Scalar } from '../values.ts';

/** A text being parsed, which turns offsets into positions. */
export class SourceText {
  readonly text: string;
  readonly file: string;
  #lineStarts: number[] | undefined;

  constructor(text: string, file: string) {
    this.text = text;
    this.file = file;
  }

  /** The parser opens a node before the blanks and comments that lead up to it. */
  contentAfter(offset: number): number {
    const blanks = /(?:\s+|#[^\r\n]*)*/y;
    blanks.lastIndex = offset;
    return blanks.test(this.text) && blanks.lastIndex < this.text.length ? blanks.lastIndex : offset;
  }

  positionAt(offset: number): Position {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    const starts = this.#lineStarts;
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.file, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }
}

/** Plain arrays, since a large file has one of these for each map and list, and few are ever asked. */
export interface Placement {
  readonly source: SourceText;
  readonly offset: number;
  /** A map's keys as written. A list has none. */
  readonly keys?: readonly Scalar[];
  /** Where each key and then its value start, or each item of a list. */
  readonly offsets: readonly number[];
  indexes?: ReadonlyMap<string, number>;
}

// A hidden property: a WeakMap with an entry for each map of a large file slows the garbage collector.
const PLACEMENT = Symbol('placement');

export function place(container: object, placement: Placement): void {
  Object.defineProperty(container, PLACEMENT, { value: placement, configurable: true });
}

type Part = 'key' | 'value';

/** A map with more keys than this is worth an index. */
const FEW_KEYS = 12;

function indexOfKey(placement: Placement, keys: readonly Scalar[], name: string): number {
  if (keys.length <= FEW_KEYS) return keys.findLastIndex((written) => propertyName(written) === name);
  placement.indexes ??= new Map(keys.map((written, index) => [propertyName(written), index]));
  return placement.indexes.get(name) ?? -1;
}

function offsetOf(placement: Placement, key: Scalar, part: Part): number | undefined {
  const { keys, offsets } = placement;
  if (!keys) return offsets[Number(propertyName(key))];
  const index = indexOfKey(placement, keys, propertyName(key));
  return index < 0 ? undefined : offsets[index * 2 + (part === 'key' ? 0 : 1)];
}

function locate(container: object, key: Scalar | undefined, part: Part): Position | undefined {
  const placement = (container as { [PLACEMENT]?: Placement })[PLACEMENT];
  if (!placement) return undefined;
  const offset = key === undefined ? undefined : offsetOf(placement, key, part);
  return placement.source.positionAt(placement.source.contentAfter(offset ?? placement.offset));
}

/** Where a map or list from `parseSource` starts or, given a key or index, where that entry's value does. */
export function positionOf(container: object, key?: Scalar): Position | undefined {
  return locate(container, key, 'value');
}

export function keyPositionOf(container: object, key: Scalar): Position | undefined {
  return locate(container, key, 'key');
}
