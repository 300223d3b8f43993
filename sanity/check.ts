/** `runbook sanity`: checks the modules of one folder, as they are on disk. */
import { basename, join, relative } from 'node:path';
import { withoutAnsible } from '../loader/ansible.ts';
import { CodeLoader } from '../loader/plugins/code.ts';
import { findFilters, findLookups, findModules, type ModuleFile, type PluginFile } from '../loader/plugins/discover.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { isFile } from '../module_utils/files.ts';
import type { ModuleDefinition, ModuleEntry, ModuleRegistry } from '../module_utils/module.ts';
import { packageRoot } from '../module_utils/package-root.ts';
import { OWN_MODULE_TRAITS } from '../module_utils/traits.ts';
import { isDict } from '../module_utils/values.ts';
import type { Plugins } from '../templating/environment.ts';
import { type Declaration, locateInSource, readDeclaration } from './declaration.ts';
import { DocLibrary, type ModuleDocs } from './docs/library.ts';
import { explain, type Fault, type Finding, positionIn, type SanityCode, startOf, tidy, withHint } from './finding.ts';
import { applyIgnores, type ModuleFinding } from './ignore.ts';
import { checkPython, type PythonOptions } from './python/check.ts';
import { findPythonProject, type PythonProject } from './python/discover.ts';
import { checkDocs, sectionsArePresent } from './rules/docs.ts';
import { checkExamples } from './rules/examples.ts';
import { checkGroups } from './rules/groups.ts';
import { checkMarkup } from './rules/markup.ts';
import { compareOptions, sameCheckMode } from './rules/match.ts';
import { checkSpec } from './rules/spec.ts';

export interface SanityReport {
  readonly modules: number;
  readonly findings: readonly Finding[];
  /** Given when all modules are Python: the folder that their paths start from, as under ansible-test. */
  readonly root?: string | undefined;
}

/** Joins a folder's own modules with the shipped ones, which their docs may name and their examples may use. */
export type CreateRegistry = (own: readonly ModuleEntry[]) => ModuleRegistry;

interface Tools {
  readonly code: CodeLoader;
  readonly library: DocLibrary;
  readonly registry: ModuleRegistry;
  readonly plugins: Plugins;
}

interface LoadedSpec {
  readonly declaration?: Declaration;
  readonly faults: readonly Fault[];
}

function fileFault(code: SanityCode, file: string, message: string, position = startOf(file)): Fault {
  return { code, in: 'spec', path: [], position, message };
}

async function loadSpec({ file }: ModuleFile, code: CodeLoader): Promise<LoadedSpec> {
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

async function checkModule(module: ModuleFile, spec: LoadedSpec, tools: Tools): Promise<ModuleFinding[]> {
  const { code, library, registry, plugins } = tools;
  const { declaration, faults: specFaults } = spec;
  const { docs, faults: docFaults } = await loadDocs(module, library);
  const faults = [...specFaults, ...docFaults];
  if (declaration) faults.push(...checkSpec(declaration, module.name), ...checkGroups(declaration));
  if (docs) {
    faults.push(...checkDocs(docs.merged, module.name), ...sectionsArePresent(docs.files[0].yaml.value));
    faults.push(...(await checkExamples(docs, module.name, registry, plugins)));
  }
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

/** The modules that examples and markup can name. Those of the project are as they are on disk. */
function registryOf(
  project: string,
  specs: ReadonlyMap<ModuleFile, LoadedSpec>,
  create: CreateRegistry,
): ModuleRegistry {
  const own = [...specs].map(([{ name, docFile }, { declaration, faults }]): ModuleEntry => {
    // No task can be judged against a malformed spec, so one of those accepts anything.
    const usable =
      faults.length === 0 ? declaration : { name, spec: {}, openOptions: true, freeForm: declaration?.freeForm };
    return {
      name,
      docFile,
      collection: 'local',
      groups: [],
      traits: OWN_MODULE_TRAITS,
      load: async () => usable as ModuleDefinition,
    };
  });
  const registry = create(own);
  // In runbook's own source, `kubernetes.core.k8s` must mean the file being checked, and not the last build of it.
  const onDisk = new Map(own.map((entry) => [relative(project, entry.docFile), entry]));
  return {
    entries: registry.entries,
    find(name): ModuleEntry | undefined {
      const entry = registry.find(name);
      return entry && (onDisk.get(relative(packageRoot, entry.docFile)) ?? entry);
    },
  };
}

/** Examples are parsed and never run, so the names of the project's filters and lookups are enough. */
function pluginNames(project: string): Plugins {
  const named = (files: readonly PluginFile[]): Map<string, () => never[]> =>
    new Map(files.map(({ name }) => [name, () => []]));
  return { filters: named(findFilters(project)), lookups: named(findLookups(project)) };
}

async function checkOwnModules(
  project: string,
  modules: readonly ModuleFile[],
  createRegistry: CreateRegistry,
): Promise<ModuleFinding[]> {
  const code = await CodeLoader.create();
  const specs = new Map<ModuleFile, LoadedSpec>();
  for (const module of modules) specs.set(module, await loadSpec(module, code));
  const registry = registryOf(project, specs, createRegistry);
  const tools = { code, registry, library: new DocLibrary(), plugins: pluginNames(project) };
  const findings: ModuleFinding[] = [];
  for (const [module, spec] of specs) findings.push(...(await checkModule(module, spec, tools)));
  return findings;
}

/** Only a warning beside modules of our own kind, which can be checked without Ansible. */
function needsAnsible({ root }: PythonProject, severity: Finding['severity']): ModuleFinding {
  const { message, hint } = withoutAnsible('Checking Python modules');
  return {
    code: 'not-installed',
    severity,
    position: startOf(root),
    message: withHint(message, hint),
    moduleFiles: [],
  };
}

export async function checkProject(
  project: string,
  createRegistry: CreateRegistry,
  options?: PythonOptions,
): Promise<SanityReport> {
  const own = findModules(project);
  const python = findPythonProject(project);
  if (own.length === 0 && !python) {
    const message = `No file in ${join(project, 'modules')} calls defineModule, and there is no Python module in plugins/modules or library. 'runbook new module NAME' writes one.`;
    return { modules: 0, findings: [{ code: 'no-modules', severity: 'error', position: startOf(project), message }] };
  }
  const findings = own.length > 0 ? await checkOwnModules(project, own, createRegistry) : [];
  let modules = own.length;
  if (python && options?.reader.isInstalled) {
    findings.push(...(await checkPython(python, options)));
    modules += python.modules.length;
  } else if (python) {
    findings.push(needsAnsible(python, own.length > 0 ? 'warning' : 'error'));
  }
  return { modules, findings: tidy(applyIgnores(findings, project)), root: own.length > 0 ? undefined : project };
}
