import { readdirSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { yamlFile } from '../../loader/plugins/discover.ts';
import { type Position, RunbookError } from '../../module_utils/errors.ts';
import { isFile, isFolder } from '../../module_utils/files.ts';
import { packageRoot } from '../../module_utils/package-root.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { dictFrom, dictGet } from '../../module_utils/values.ts';
import { YamlError } from '../../module_utils/yaml/errors.ts';
import { explain, type Fault, type Path, positionIn, type SanityCode, startOf, withHint } from '../finding.ts';
import { conform, type ShapeFault } from '../shape.ts';
import { FRAGMENT_SCHEMA, MODULE_DOC_SCHEMA } from './schema.ts';
import { type FragmentDoc, type ModuleDoc, paragraphs } from './types.ts';
import { readYamlFile, type YamlFile } from './yaml-file.ts';

export interface DocFile<Doc = FragmentDoc> {
  readonly doc: Doc;
  readonly yaml: YamlFile;
}

interface Reading<Doc> {
  /** Absent when the file cannot be used at all. */
  readonly read?: DocFile<Doc>;
  readonly faults: readonly Fault[];
}

export interface ModuleDocs {
  /** With its fragments merged in. */
  readonly merged: ModuleDoc;
  /** The module's own file, then its fragments. */
  readonly files: readonly [DocFile<ModuleDoc>, ...DocFile[]];
  /** False when a fragment could not be read, so that options may be missing. */
  readonly complete: boolean;
  at(path: Path): Position;
}

export function shapeCode({ path: [first, second], keyword }: ShapeFault): SanityCode {
  if (first === 'returns') return 'return-syntax-error';
  if (first === 'examples') return 'invalid-examples';
  const wholeOptions = first === 'options' && second === undefined && keyword === 'type';
  return wholeOptions ? 'invalid-documentation-options' : 'invalid-documentation';
}

function faultAt(code: SanityCode, position: Position, message: string): Fault {
  return { code, in: 'docs', path: [], position, message };
}

async function readDocFile<Doc>(file: string, schema: object): Promise<Reading<Doc>> {
  try {
    const yaml = await readYamlFile(file);
    if (yaml.value === null) return { faults: [faultAt('missing-documentation', startOf(file), 'The file is empty')] };
    const shaped = await conform(schema, yaml.value);
    const faults = shaped.faults.map((fault) => faultAt(shapeCode(fault), yaml.at(fault.path), fault.message));
    return shaped.value === undefined ? { faults } : { read: { doc: shaped.value as Doc, yaml }, faults };
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    const code = error instanceof YamlError ? 'documentation-syntax-error' : 'documentation-error';
    return { faults: [faultAt(code, positionIn(error) ?? startOf(file), explain(error))] };
  }
}

/** The first file to have an entry gives the whole of it. */
function firstWins<T>(maps: readonly (Readonly<Record<string, T>> | undefined)[]): Record<string, T> {
  const entries = maps.flatMap((map) => Object.entries(map ?? {}));
  return dictFrom(entries.filter(([name], index) => entries.findIndex(([other]) => other === name) === index));
}

function merge(files: ModuleDocs['files'], complete: boolean): ModuleDocs {
  const [own] = files;
  const docs = files.map(({ doc }) => doc);
  return {
    files,
    complete,
    merged: {
      ...own.doc,
      options: firstWins(docs.map(({ options }) => options)),
      attributes: firstWins(docs.map(({ attributes }) => attributes)),
      notes: docs.flatMap(({ notes }) => paragraphs(notes)),
      requirements: docs.flatMap(({ requirements }) => paragraphs(requirements)),
    },
    at(path): Position {
      const [section, name = ''] = path;
      const holds = ({ doc }: DocFile): boolean =>
        (section === 'options' || section === 'attributes') && dictGet<object>(doc[section] ?? {}, name) !== undefined;
      return (files.find(holds) ?? own).yaml.at(path);
    },
  };
}

/** A project's own fragments, then ours. A module sits in `modules/` or one folder below it. */
function fragmentFolders(docFile: string): string[] {
  const folder = dirname(docFile);
  const project = dirname(basename(folder) === 'modules' ? folder : dirname(folder));
  return [project, packageRoot].map((root) => join(root, 'docs_fragments')).filter(isFolder);
}

/** Reads module docs, and each fragment once. */
export class DocLibrary {
  readonly #fragments = new Map<string, Promise<Reading<FragmentDoc>>>();

  async read(docFile: string): Promise<{ docs?: ModuleDocs; faults: Fault[] }> {
    const own = await readDocFile<ModuleDoc>(docFile, MODULE_DOC_SCHEMA);
    if (!own.read) return { faults: [...own.faults] };
    const { doc, yaml } = own.read;
    const folders = fragmentFolders(docFile);
    const fragments = await Promise.all(
      paragraphs(doc.extends_documentation_fragment).map((name, index) =>
        this.#fragment(name, folders, yaml.at(['extends_documentation_fragment', String(index)])),
      ),
    );
    const usable = fragments.flatMap(({ read }) => read ?? []);
    return {
      docs: merge([own.read, ...usable], usable.length === fragments.length),
      faults: [own, ...fragments].flatMap(({ faults }) => faults),
    };
  }

  /** For showing docs, where a flaw that leaves them readable is not worth a refusal. */
  async merged(docFile: string): Promise<ModuleDoc> {
    const { docs, faults } = await this.read(docFile);
    if (docs?.complete) return docs.merged;
    const [fault] = docs ? faults.slice(-1) : faults;
    throw new RunbookError(fault?.message ?? `Could not read ${docFile}`, {
      position: fault?.position,
      hint: "Run 'runbook sanity' to see all that is wrong with the module's docs.",
    });
  }

  async #fragment(name: string, folders: readonly string[], usedAt: Position): Promise<Reading<FragmentDoc>> {
    const file = folders.map((folder) => yamlFile(join(folder, name))).find(isFile);
    if (file === undefined) {
      const known = folders.flatMap((folder) => readdirSync(folder)).map((entry) => parse(entry).name);
      const message = withHint(`There is no docs_fragments/${name}.yml`, didYouMean(name, known));
      return { faults: [faultAt('missing-doc-fragment', usedAt, message)] };
    }
    const reading = this.#fragments.get(file) ?? readDocFile<FragmentDoc>(file, FRAGMENT_SCHEMA);
    this.#fragments.set(file, reading);
    return reading;
  }
}
