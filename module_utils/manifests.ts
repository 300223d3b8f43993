import { RunbookError } from './errors.ts';
import { type Dict, isDict, type Value } from './values.ts';
import { parseYamlAll, type YamlDocument, YamlError, type YamlOptions } from './yaml/parse.ts';

/** The one splitter, behind `definition`, `src`, `template` and `from_yaml_all`. Empty documents are `null`. */
export function splitDocuments(text: string, options: YamlOptions = {}): YamlDocument[] {
  try {
    return parseYamlAll(text, options);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const { line } = error.position;
    // Only to name the document: the split itself is the parser's.
    const above = text.split(/\r\n?|\n/, line).filter((written) => !/^\s*(?:#|%|$)/.test(written));
    const number = 1 + above.slice(1).filter((written) => /^---(?:\s|$)/.test(written)).length;
    throw manifestError(`YAML parsing failed in document ${number}, line ${line}: ${error.reason}`, error, options);
  }
}

/** A position inside an inline string would point at no file, so the task's own position is left to stand. */
function manifestError(
  message: string,
  { position, hint }: Pick<RunbookError, 'position' | 'hint'>,
  { file }: YamlOptions,
): RunbookError {
  return new RunbookError(message, { position: file === undefined ? undefined : position, hint });
}

function describe(value: Value): string {
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'string' ? 'text' : 'a single value';
}

function expandLists(object: Dict): Dict[] {
  const { kind, items, apiVersion } = object;
  if (typeof kind !== 'string' || !kind.endsWith('List') || !Array.isArray(items)) return [object];
  // The API leaves these off the items of its own lists.
  const implied: Dict = kind === 'List' ? {} : { ...(apiVersion ? { apiVersion } : {}), kind: kind.slice(0, -4) };
  return items.flatMap((item, index) => {
    if (item === null) return [];
    if (!isDict(item)) throw new RunbookError(`Item ${index + 1} of the ${kind} is ${describe(item)}, not an object`);
    return expandLists(item.kind === undefined ? { ...implied, ...item } : item);
  });
}

function fromText(text: string, options: YamlOptions): Dict[] {
  return splitDocuments(text, options).flatMap((document, index) =>
    [document.value].flat().flatMap((value) => {
      if (value === null) return [];
      if (isDict(value)) return expandLists(value);
      const position = document.position();
      const message = `Document ${index + 1}, line ${position.line}, is ${describe(value)}, not a Kubernetes object`;
      throw manifestError(
        message,
        { position, hint: 'A manifest is a map with apiVersion, kind and metadata.' },
        options,
      );
    }),
  );
}

const blankTexts = new WeakSet<readonly Dict[]>();

/** Whether these came of text that holds only white space, comments or `---`. Ansible tells that from an empty value. */
export function isBlankText(manifests: readonly Dict[]): boolean {
  return blankTexts.has(manifests);
}

/** A map, a multi-document string or a list of either, as a flat list of objects with `*List` kinds expanded. */
export function toManifests(value: Value, options: YamlOptions = {}): Dict[] {
  if (value === null) return [];
  if (typeof value === 'string') {
    const manifests = fromText(value, options);
    if (value !== '' && manifests.length === 0) blankTexts.add(manifests);
    return manifests;
  }
  if (Array.isArray(value)) return value.flatMap((item) => toManifests(item, options));
  if (isDict(value)) return expandLists(value);
  throw new RunbookError('A definition must be a map, YAML text or a list of either');
}
