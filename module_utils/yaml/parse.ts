import { type LoadOptions, loadAll, YAMLException } from 'js-yaml';
import { formatPosition, type Position } from '../errors.ts';
import { hasMoreThan, limits } from '../limits.ts';
import type { Scalar, Value } from '../values.ts';
import { explainYamlException, YamlError } from './errors.ts';
import { NodeListener } from './listener.ts';
import { SourceText } from './positions.ts';
import { resolveJsonScalar } from './scalars.ts';
import { dataSchema, type SourceValue, sourceSchema } from './schema.ts';

export { YamlError } from './errors.ts';
export { keyPositionOf, positionOf } from './positions.ts';
export { type SourceDict, type SourceValue, Tagged } from './schema.ts';

/** The `file` of a position in text that came from a variable or an option. */
const INLINE_TEXT = '<string>';

export interface YamlOptions {
  /** The file that the text is the whole of. Leave it out for text from a variable or an option. */
  readonly file?: string | undefined;
  /** Another reading of unquoted scalars than ours, for a file that Helm will read by its own rule. */
  readonly resolveScalar?: ((text: string) => Scalar) | undefined;
  /** Told of each repeated key. The last one wins. */
  readonly warn?: ((message: string, position: Position) => void) | undefined;
}

export interface YamlDocument<T = Value> {
  readonly value: T;
  position(): Position;
}

function isJsonWithExponent(text: string): boolean {
  if (!/^\s*[[{]/.test(text) || !/\d[eE][-+]?\d+\s*[,\]}]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Joining files with `cat` leaves their marks at the start of later documents, where YAML allows them. */
function withoutByteOrderMarks(text: string): string {
  return text.includes('\ufeff') ? text.replace(/^\ufeff/gm, '') : text;
}

function refuseTooManyValues({ text, file }: SourceText): void {
  if (!hasMoreThan(limits.yamlSeparators, /[\n,[{]|\r(?!\n)|[-?] (?= *[-?] )/g, text)) return;
  const limit = limits.yamlSeparators.toLocaleString('en-US');
  throw new YamlError(`the text has more than the limit of ${limit} lines, commas and brackets`, {
    position: { file, line: 1, column: 1 },
    hint: 'Split it into several files.',
  });
}

function parseDocuments(written: string, options: YamlOptions, asSource: boolean): YamlDocument<SourceValue>[] {
  const source = new SourceText(withoutByteOrderMarks(written), options.file ?? INLINE_TEXT);
  refuseTooManyValues(source);
  const isJson = (asSource || options.file !== undefined) && isJsonWithExponent(source.text);
  const resolveScalar = options.resolveScalar ?? (isJson ? resolveJsonScalar : undefined);
  const at = (offset: number): Position => source.positionAt(source.contentAfter(offset));
  const { warn } = options;
  const listener = new NodeListener(source, {
    recordPositions: asSource,
    // A file means the same with or without its last line break. A string means what it does to PyYAML.
    exactEnd: options.file === undefined && !/[\r\n]$/.test(written),
    onDuplicateKey:
      warn &&
      ((key, offset) =>
        warn(
          `Found duplicate mapping key '${key}' at ${formatPosition(at(offset))}; the last one is used.`,
          at(offset),
        )),
  });
  const loadOptions: LoadOptions & { maxDepth: number; maxTotalMergeKeys: number } = {
    schema: asSource ? sourceSchema(resolveScalar) : dataSchema(resolveScalar),
    json: true,
    listener: listener.listen,
    maxDepth: limits.nesting,
    // The listener bounds merges together with all other aliases.
    maxTotalMergeKeys: -1,
  };
  try {
    const values = loadAll(source.text, null, loadOptions) as SourceValue[];
    return values.map((value, index) => ({ value, position: () => at(listener.documentOffsets[index] ?? 0) }));
  } catch (error) {
    throw error instanceof YAMLException ? explainYamlException(error, source) : error;
  }
}

function onlyDocument<T>(documents: readonly YamlDocument<T>[]): T | null {
  const [first, second] = documents.filter(({ value }) => value !== null);
  if (second) {
    throw new YamlError('expected a single document, but found another', {
      position: second.position(),
      hint: "Remove the '---' line above it, or read the text with from_yaml_all.",
    });
  }
  return first ? first.value : null;
}

/** Every document of a text, the empty ones as `null`. */
export function parseYamlAll(text: string, options: YamlOptions = {}): YamlDocument[] {
  return parseDocuments(text, options, false) as YamlDocument[];
}

export function parseYaml(text: string, options: YamlOptions = {}): Value {
  return onlyDocument(parseYamlAll(text, options));
}

/** A playbook, vars or inventory file: it may hold `!vault` and `!unsafe`, and `positionOf` knows its maps and lists. */
export function parseSource(text: string, options: YamlOptions = {}): SourceValue {
  return onlyDocument(parseDocuments(text, options, true));
}
