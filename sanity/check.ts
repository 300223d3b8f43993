/** `runbook sanity`: checks the modules of one folder, as they are on disk. */
import { basename, join } from 'node:path';
import { CodeLoader } from '../loader/plugins/code.ts';
import { findModules, type ModuleFile } from '../loader/plugins/discover.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { isFile } from '../module_utils/files.ts';
import type { ModuleDefinition, ModuleEntry, ModuleRegistry } from '../module_utils/module.ts';
import { isDict } from '../module_utils/values.ts';
import { type Declaration, locateInSource, readDeclaration } from './declaration.ts';
import { DocLibrary, type ModuleDocs } from './docs/library.ts';
import { explain, type Fault, type Finding, positionIn, type SanityCode, startOf, tidy } from './finding.ts';
import { applyIgnores, type ModuleFinding } from './ignore.ts';
import { checkDocs } from './rules/docs.ts';
import { checkGroups } from './rules/groups.ts';
import { checkMarkup } from './rules/markup.ts';
import { compareOptions, sameCheckMode } from './rules/match.ts';
import { checkSpec } from './rules/spec.ts';

export interface SanityReport {
  readonly modules: number;
  readonly findings: readonly Finding[];
}

/** Joins a folder's own modules with the shipped ones, which their docs may name and their examples may use. */
export type CreateRegistry = (own: readonly ModuleEntry[]) => ModuleRegistry;

interface Tools {
  readonly code: CodeLoader;
  readonly library: DocLibrary;
  readonly registry: ModuleRegistry;
}

function fileFault(code: SanityCode, file: string, message: string, position = startOf(file)): Fault {
  return { code, in: 'spec', path: [], position, message };
}

async function loadSpec(
  { file }: ModuleFile,
  code: CodeLoader,
): Promise<{ declaration?: Declaration; faults: Fault[] }> {
  try {
    const exported = code.defaultExport(file);
    if (isDict(exported) && ('spec' in exported || 'run' in exported)) return await readDeclaration(exported);
    const message = "The file has no 'export default defineModule(...)'; start the name of a helper file with '_'";
    return { faults: [fileFault('import-error', file, message)] };
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    return {
      faults: [fileFault('import-error', file, `The module does not load: ${explain(error)}`, positionIn(error))],
    };
  }
}

async function loadDocs(
  { file, docFile }: ModuleFile,
  library: DocLibrary,
): Promise<{ docs?: ModuleDocs; faults: Fault[] }> {
  if (isFile(docFile)) return library.read(docFile);
  return { faults: [fileFault('missing-documentation', file, `There is no ${basename(docFile)} beside the module`)] };
}

async function checkModule(module: ModuleFile, { code, library, registry }: Tools): Promise<ModuleFinding[]> {
  const { declaration, faults: specFaults } = await loadSpec(module, code);
  const { docs, faults: docFaults } = await loadDocs(module, library);
  const faults = [...specFaults, ...docFaults];
  if (declaration) faults.push(...checkSpec(declaration, module.name), ...checkGroups(declaration));
  if (docs) faults.push(...checkDocs(docs, module.name));
  // Without all of its fragments, every option that they hold would be reported as well.
  if (docs?.complete) faults.push(...checkMarkup(docs, registry));
  if (docs?.complete && declaration?.spec) {
    faults.push(
      ...compareOptions(declaration.spec, docs.merged.options ?? {}),
      ...sameCheckMode(declaration, docs.merged),
    );
  }

  const moduleFiles = [module.file, module.docFile];
  return faults.map((fault) => {
    const position =
      fault.position ??
      (docs && fault.in === 'docs' ? docs.at(fault.path) : locateInSource(code.sourcesOf(module.file), fault.path));
    // A fragment or a spec piece serves several modules, and may be wrong for only one.
    const shared = fault.option !== undefined && !moduleFiles.includes(position.file);
    const message = shared ? `${fault.message} (module ${module.name})` : fault.message;
    return { code: fault.code, severity: 'error', position, message, option: fault.option, moduleFiles };
  });
}

export async function checkProject(project: string, createRegistry: CreateRegistry): Promise<SanityReport> {
  const modules = findModules(project);
  if (modules.length === 0) {
    const message = `No file in ${join(project, 'modules')} calls defineModule. 'runbook new module NAME' writes one.`;
    return { modules: 0, findings: [{ code: 'no-modules', severity: 'error', position: startOf(project), message }] };
  }
  const code = await CodeLoader.create();
  const registry = createRegistry(
    modules.map(({ name, file, docFile }) => ({
      name,
      docFile,
      collection: 'local',
      groups: [],
      load: async () => code.defaultExport(file) as ModuleDefinition,
    })),
  );
  const tools = { code, registry, library: new DocLibrary() };
  const findings: ModuleFinding[] = [];
  for (const module of modules) findings.push(...(await checkModule(module, tools)));
  return { modules: modules.length, findings: tidy(applyIgnores(findings, project)) };
}
