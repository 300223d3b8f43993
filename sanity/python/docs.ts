/** Reads a Python module's DOCUMENTATION, EXAMPLES and RETURN as the docs that the rules judge. */
import type { Section, Sections, YamlSection } from '../../loader/python-source.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { dictFrom, isDict } from '../../module_utils/values.ts';
import { parseYamlAll } from '../../module_utils/yaml/parse.ts';
import { shapeCode } from '../docs/library.ts';
import { type ModuleDoc, paragraphs } from '../docs/types.ts';
import { explain, type Fault, type Faults, type Path, type SanityCode } from '../finding.ts';
import { conform } from '../shape.ts';
import { DOCUMENTATION_SCHEMA, RETURN_SCHEMA } from './schema.ts';

const AUTHOR = /^[\p{L}\w].*\(@[\w-]+\)|!UNKNOWN|^Ansible Core Team$|^Michael DeHaan$/u;
const NAMED_ENTRIES = ['options', 'suboptions', 'returns', 'contains', 'attributes'];

function fault(code: SanityCode, path: Path, message: string): Fault {
  return { code, in: 'docs', path, message };
}

/** `line` counts from the start of the section's text. */
function faultInText(code: SanityCode, file: string, section: Section, line: number, message: string): Fault {
  return { ...fault(code, [], message), position: { file, line: section.line + line - 1, column: 1 } };
}

/** A null says no more than a missing key. */
function withoutNulls(entry: unknown): object {
  const kept = Object.entries(isDict(entry) ? entry : {}).flatMap(([key, value]): [string, unknown][] => {
    if (value === null) return [];
    if (!NAMED_ENTRIES.includes(key)) return [[key, value]];
    const named = Object.entries(value as object).filter(([, item]) => item !== null);
    return [[key, dictFrom(named.map(([name, item]) => [name, withoutNulls(item)]))]];
  });
  return dictFrom(kept);
}

function isEmpty(value: unknown): boolean {
  return !value || (isDict(value) && Object.keys(value).length === 0);
}

/** `root` is where the section stands in the docs that the rules see. */
async function readSection(section: YamlSection, schema: object, root: Path): Promise<[unknown, Fault[]]> {
  if (isEmpty(section.value)) return [undefined, []];
  const shaped = await conform(schema, section.value);
  const notJson = section.objects
    .filter(({ path, kind }) => kind !== 'key' || path.at(-2) !== 'choices')
    .filter(({ path }) => path[0] !== 'deprecated')
    .map(({ path, kind }) => {
      const says = kind === 'key' ? 'is a key that YAML does not read as text' : `is read by YAML as a ${kind}`;
      return { path, keyword: 'json', message: `'${path.join('.')}' ${says}; quote it` };
    });
  const faults = [...shaped.faults, ...notJson].map((each) => {
    const path = [...root, ...each.path];
    return fault(shapeCode({ ...each, path }), path, each.message);
  });
  return [shaped.value, faults];
}

function* sectionsAreReadable({ DOCUMENTATION: docs, RETURN: returns }: Sections, file: string): Faults {
  const codes = [
    [docs, 'DOCUMENTATION', 'documentation-syntax-error', 'doc-fragment-error', []],
    [returns, 'RETURN', 'return-syntax-error', 'return-fragment-error', ['returns']],
  ] as const;
  for (const [section, name, syntaxCode, fragmentCode, root] of codes) {
    const { syntaxError, fragmentError } = section;
    if (syntaxError) {
      yield faultInText(
        syntaxCode,
        file,
        section,
        syntaxError.line,
        `${name} is not valid YAML: ${syntaxError.message}`,
      );
    }
    if (fragmentError) yield fault(fragmentCode, [...root, 'extends_documentation_fragment'], fragmentError);
  }
  if (isEmpty(docs.value)) yield fault('missing-documentation', [], 'The module has no DOCUMENTATION that can be read');
  if (isEmpty(returns.value)) {
    yield { ...fault('missing-return-legacy', ['returns'], 'The module documents no RETURN'), severity: 'warning' };
  }
}

function* examplesParse(examples: Section, file: string): Faults {
  if (examples.text === '') yield fault('missing-examples', [], 'The module has no EXAMPLES');
  try {
    parseYamlAll(examples.text, { file });
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    yield faultInText('invalid-examples', file, examples, error.position?.line ?? 1, explain(error));
  }
}

function* authorsHaveHandles({ author }: ModuleDoc): Faults {
  for (const name of paragraphs(author).filter((each) => !AUTHOR.test(each))) {
    yield fault('invalid-documentation', ['author'], `Write the author '${name}' as 'Name (@handle)'`);
  }
}

export async function readSections(sections: Sections, file: string): Promise<{ doc?: ModuleDoc; faults: Fault[] }> {
  const [own, docFaults] = await readSection(sections.DOCUMENTATION, DOCUMENTATION_SCHEMA, []);
  const [returns = {}, returnFaults] = await readSection(sections.RETURN, RETURN_SCHEMA, ['returns']);
  const faults = [
    ...sectionsAreReadable(sections, file),
    ...docFaults,
    ...returnFaults,
    ...examplesParse(sections.EXAMPLES, file),
  ];
  if (!isDict(own)) return { faults };
  const doc: ModuleDoc = withoutNulls({ ...own, returns });
  return { doc, faults: [...faults, ...authorsHaveHandles(doc)] };
}
