/** Writes YAML with the bytes of PyYAML over libyaml. People hash this text, so one space matters. */
import { sortByKey } from '../python/order.ts';
import { floatRepr, pythonType } from '../python/repr.ts';
import { type Dict, dictEntries, isDict, type Scalar, type Value } from '../values.ts';
import { chooseStyle, LINE_BREAK, type ScalarStyle, writeScalar } from './dump-scalars.ts';
import { Writer } from './dump-writer.ts';
import { resolvePlainScalar } from './scalars.ts';

export interface DumpOptions {
  /** 2 by default. */
  readonly indent?: number | undefined;
  /** The column after which long text folds: 80 by default, and never when negative. */
  readonly width?: number | undefined;
  /** False by default. */
  readonly sortKeys?: boolean | undefined;
  /** False by default. `null` puts only the collections that hold no other in brackets. */
  readonly flowStyle?: boolean | null | undefined;
  readonly explicitStart?: boolean | undefined;
  readonly explicitEnd?: boolean | undefined;
  readonly allowUnicode?: boolean | undefined;
  /** One style for every scalar. */
  readonly scalarStyle?: ScalarStyle | undefined;
  /** Writes text of several lines as a `|` block, for people to read. */
  readonly literalBlocks?: boolean | undefined;
  /** Leaves unquoted what only kubectl and Helm would misread (`y`, `1e3`, `0o644`), as Ansible does. */
  readonly quoteAsPyYaml?: boolean | undefined;
  /** Asked of a collection that occurs twice: whether to write an anchor and an alias. Never by default. */
  readonly alias?: ((collection: object) => boolean) | undefined;
}

type Collection = Value[] | Dict;

const BASE_60 = /^[-+]?(?:[1-9][\d_]*(?::[0-5]?\d)+|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/;
const TIMESTAMP =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;
const OTHER_TYPE_IN_GO = /^(?:[yn]|[-+]?(?:0[box][\da-f_]+|(?:\.[\d_]+|\d[\d_]*(?:\.[\d_]*)?)(?:e[-+]?\d+)?))$/i;
const LONGEST_SIMPLE_KEY = 128;

function readsAsText(text: string, options: DumpOptions): boolean {
  if (/^(?:=|<<|[-+]?0[bx]_+)$/.test(text) || BASE_60.test(text) || TIMESTAMP.test(text)) return false;
  return resolvePlainScalar(text) === text && (options.quoteAsPyYaml === true || !OTHER_TYPE_IN_GO.test(text));
}

function scalarText(value: Scalar): string {
  if (pythonType(value) !== 'float') return String(value as Exclude<Scalar, object>);
  return floatRepr(Number(value))
    .replace(/inf|nan/, '.$&')
    .replace(/^(-?\d+)e/, '$1.0e');
}

function isCollection(value: Value): value is Collection {
  return Array.isArray(value) || isDict(value);
}

function entriesOf(dict: Dict, options: DumpOptions): [Scalar, Value][] {
  const entries = dictEntries(dict);
  return (options.sortKeys ? sortByKey(entries) : undefined) ?? entries;
}

function findAnchors(root: Value, options: DumpOptions): Map<object, string> {
  const anchors = new Map<object, string>();
  const seen = new Set<object>();
  const visit = (value: Value): void => {
    if (!isCollection(value) || anchors.has(value)) return;
    if (seen.has(value) && options.alias?.(value)) {
      anchors.set(value, `id${String(anchors.size + 1).padStart(3, '0')}`);
      return;
    }
    seen.add(value);
    for (const item of Array.isArray(value) ? value : entriesOf(value, options).map((entry) => entry[1])) visit(item);
  };
  if (options.alias) visit(root);
  return anchors;
}

export function dumpYaml(root: Value, options: DumpOptions = {}): string {
  const writer = new Writer(options.indent ?? 2, options.width ?? 80);
  const { flowStyle = false, allowUnicode = true, scalarStyle = '' } = options;
  const anchors = findAnchors(root, options);
  const anchored = new Set<object>();

  function scalar(value: Scalar, inFlow: boolean, isKey: boolean): void {
    const text = scalarText(value);
    const place = { inFlow, isKey, allowUnicode };
    let wanted = options.literalBlocks && text.includes('\n') ? '|' : scalarStyle;
    if (wanted === '' && typeof value === 'string' && !readsAsText(text, options)) wanted = "'";
    const style = chooseStyle(text, wanted, place);
    if (style !== '' && typeof value !== 'string') writer.indicator('!');
    writer.indented('flow', () => writeScalar(writer, text, style, place));
  }

  function pair([key, value]: [Scalar, Value], inFlow: boolean): void {
    const text = scalarText(key);
    const simple = Buffer.byteLength(text) <= LONGEST_SIMPLE_KEY && !LINE_BREAK.test(text);
    if (simple) {
      if (!inFlow) writer.newLine();
      scalar(key, inFlow, true);
      writer.text(':');
    } else if (inFlow) {
      writer.indicator('?');
      scalar(key, true, false);
      if (writer.pastWidth) writer.newLine();
      writer.indicator(':');
    } else {
      writer.blockIndicator('?');
      scalar(key, false, false);
      writer.blockIndicator(':');
    }
    node(value, inFlow, true);
  }

  function flow<T>(brackets: string, items: readonly T[], write: (item: T) => void): void {
    writer.openFlow(brackets.charAt(0));
    writer.indented('flow', () => {
      for (const [index, item] of items.entries()) {
        if (index > 0) writer.text(',');
        if (writer.pastWidth) writer.newLine();
        write(item);
      }
    });
    writer.text(brackets.charAt(1));
  }

  function node(value: Value, inFlow: boolean, inMapping: boolean): void {
    writer.openEnded = false;
    if (!isCollection(value)) return scalar(value, inFlow, false);
    const anchor = anchors.get(value);
    if (anchor) {
      if (anchored.has(value)) return writer.indicator(`*${anchor}`);
      anchored.add(value);
      writer.indicator(`&${anchor}`);
    }
    const items = Object.values(value);
    const asFlow = inFlow || items.length === 0 || (flowStyle ?? (scalarStyle === '' && !items.some(isCollection)));
    if (!Array.isArray(value)) {
      const entries = entriesOf(value, options);
      if (asFlow) return flow('{}', entries, (entry) => pair(entry, true));
      return writer.indented('block', () => {
        for (const entry of entries) pair(entry, false);
      });
    }
    if (asFlow) return flow('[]', value, (item) => node(item, true, false));
    writer.indented(inMapping && !writer.atIndentation ? 'indentless' : 'block', () => {
      for (const item of value) {
        writer.blockIndicator('-');
        node(item, false, false);
      }
    });
  }

  if (options.explicitStart) writer.text('---');
  node(root, false, false);
  writer.newLine();
  return options.explicitEnd || writer.openEnded ? `${writer.output}...\n` : writer.output;
}
