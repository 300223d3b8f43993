/** Checks Python modules. Python takes their specs and docs out, and the rules for our own modules judge them. */
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { ModuleCall, SourceReader } from '../../loader/python-source.ts';
import { errorMessage } from '../../module_utils/errors.ts';
import { readText } from '../../module_utils/files.ts';
import type { ModuleDoc } from '../docs/types.ts';
import type { Fault, SanityCode } from '../finding.ts';
import { applyVersionedIgnores, type ModuleFinding } from '../ignore.ts';
import { checkDocs } from '../rules/docs.ts';
import { checkDocumentedOptions } from '../rules/documented-options.ts';
import { checkGroups } from '../rules/groups.ts';
import { compareOptions, sameCheckMode } from '../rules/match.ts';
import { checkOptions } from '../rules/spec.ts';
import { readCall } from './declaration.ts';
import type { PythonFile, PythonProject } from './discover.ts';
import { readSections } from './docs.ts';
import { lineInDocs, lineInSpec } from './locate.ts';

export interface PythonOptions {
  readonly reader: SourceReader;
  /** Also raises the rules that ansible-test lacks. */
  readonly strict: boolean;
  /** How long one module may take to load. */
  readonly timeoutSeconds: number;
}

/** Gives the reason as text when Python hangs or dies. */
async function within<T>(seconds: number, request: (signal: AbortSignal) => Promise<T>): Promise<T | string> {
  const signal = AbortSignal.timeout(seconds * 1000);
  try {
    return await request(signal);
  } catch (error) {
    return signal.aborted ? `it takes more than ${seconds} seconds` : errorMessage(error);
  }
}

function faultAt(code: SanityCode, file: string, line: number, message: string): Fault {
  return { code, in: 'spec', path: [], position: { file, line, column: 1 }, message };
}

async function checkCall({ file, name }: PythonFile, call: ModuleCall, doc: ModuleDoc | undefined): Promise<Fault[]> {
  if (call.importError !== undefined) {
    return [faultAt('import-error', file, call.line, `The module does not load: ${call.importError}`)];
  }
  if (!call.arguments) {
    return [faultAt('ansible-module-not-initialized', file, 1, 'The module ends without calling AnsibleModule()')];
  }
  const { declaration, faults } = await readCall(call.arguments, name);
  const compared = [...compareOptions(declaration.spec ?? {}, doc?.options ?? {})];
  return [
    ...faults,
    ...checkOptions(declaration.spec),
    ...checkGroups(declaration),
    // Docs that are missing as a whole have their own finding.
    ...compared.filter(({ code, option = '' }) => doc || code !== 'undocumented-parameter' || option.includes('.')),
    ...sameCheckMode(declaration, doc ?? {}),
  ];
}

/** Every fault has its position. */
async function checkModule(module: PythonFile, { reader, timeoutSeconds }: PythonOptions): Promise<Fault[]> {
  const { file, name, importName, sidecar } = module;
  const source = await within(timeoutSeconds, (signal) => reader.docs(file, sidecar && readText(sidecar), signal));
  if (typeof source === 'string')
    return [faultAt('documentation-error', file, 1, `The docs cannot be read: ${source}`)];
  if ('syntaxError' in source) {
    const { line, message } = source.syntaxError;
    return [faultAt('python-syntax-error', file, line, `The module is not valid Python: ${message}`)];
  }
  const { doc, faults } = await readSections(source.sections, file);
  if (doc) faults.push(...checkDocs(doc, name, true), ...checkDocumentedOptions(doc.options));
  let callLine = 1;
  if (!source.onlyDocs) {
    const answer = await within(timeoutSeconds, (signal) => reader.call(file, importName, signal));
    const call = typeof answer === 'string' ? { importError: answer, line: 1 } : answer;
    callLine = call.line;
    faults.push(...(await checkCall(module, call, doc)));
  }
  const code = faults.length > 0 ? readFileSync(file, 'utf8') : '';
  return faults.map((fault) => {
    if (fault.position) return fault;
    const line = fault.in === 'docs' ? lineInDocs(source.sections, fault.path) : lineInSpec(code, fault.path, callLine);
    return { ...fault, position: { file, line, column: 1 } };
  });
}

export async function checkPython(project: PythonProject, options: PythonOptions): Promise<ModuleFinding[]> {
  const version = await options.reader.prepare(project.root, project.collection);
  const findings: ModuleFinding[] = [];
  const waiting = project.modules.values();
  const work = async (): Promise<void> => {
    for (const module of waiting) {
      for (const { code, severity = 'error', position, message, option, extra } of await checkModule(module, options)) {
        if (position && (options.strict || !extra))
          findings.push({ code, severity, position, message, option, moduleFiles: [] });
      }
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() + 1 }, work));
  return applyVersionedIgnores(findings, project.root, version);
}
