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
    const blanks = /(?:\s+|#[^\n]*)*/y;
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

export interface Placement {
  readonly source: SourceText;
  readonly offset: number;
  readonly entries: ReadonlyMap<string, { readonly key: number; readonly value: number }>;
}

export const placements = new WeakMap<object, Placement>();

function locate(container: object, key: Scalar | undefined, part: 'key' | 'value'): Position | undefined {
  const placement = placements.get(container);
  if (!placement) return undefined;
  const entry = key === undefined ? undefined : placement.entries.get(propertyName(key));
  return placement.source.positionAt(placement.source.contentAfter(entry?.[part] ?? placement.offset));
}

/** Where a map or list from `parseSource` starts or, given a key or index, where that entry's value does. */
export function positionOf(container: object, key?: Scalar): Position | undefined {
  return locate(container, key, 'value');
}

export function keyPositionOf(container: object, key: Scalar): Position | undefined {
  return locate(container, key, 'key');
}
