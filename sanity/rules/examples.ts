/** The rule that a module's examples load, use the module, and pass lint's checks of each task. */
import { dirname } from 'node:path';
import { rootSite } from '../../loader/site.ts';
import { missingPlugins } from '../../loader/support.ts';
import { readSteps } from '../../loader/tasks.ts';
import { walkTasks } from '../../loader/walk.ts';
import { type Position, RunbookError } from '../../module_utils/errors.ts';
import type { ModuleRegistry } from '../../module_utils/module.ts';
import { parseSource, type SourceValue } from '../../module_utils/yaml/parse.ts';
import type { Plugins } from '../../templating/environment.ts';
import type { ModuleDocs } from '../docs/library.ts';
import { explain, type Fault, withHint } from '../finding.ts';
import type { Lint } from '../lint/context.ts';
import { contentsOf } from '../lint/steps.ts';
import { checkStep } from '../lint/tasks.ts';

/** An example names files and roles of an imagined project. */
const IMAGINED: readonly string[] = ['file-not-found', 'role-not-found', 'early-variable'];

/** The text where it stands in its file, so that every position in it is a true one. */
function inPlace(examples: string, { line, column }: Position): string {
  return '\n'.repeat(line - 1) + examples.replace(/^(?!---|\.\.\.|$)/gm, ' '.repeat(column - 1));
}

function fault(message: string, position: Position): Fault {
  return { code: 'invalid-examples', in: 'docs', path: ['examples'], position, message };
}

async function checkTasks(
  source: SourceValue,
  name: string,
  start: Position,
  options: Lint['options'],
): Promise<Fault[]> {
  const site = rootSite(options);
  const steps = await readSteps(source, site, start);
  const lint: Lint = {
    options,
    resolver: site.loading.resolver,
    findings: [],
    foreign: [],
    checkedFiles: new Set(),
    sourceOf: () => source,
    mayBeWritten: () => true,
  };
  for (const placed of (await contentsOf(steps, options.cwd, [], lint)).steps) await checkStep(placed);
  site.problems.push(...(await missingPlugins(lint.foreign, lint.resolver)));
  const faults = [
    ...site.problems.map((each) => ({ ...each, message: withHint(each.message, each.hint) })),
    ...lint.findings,
  ]
    .filter(({ code }) => !IMAGINED.includes(code))
    .map(({ message, position }) => fault(message, position));
  const isUsed = walkTasks(steps).some(({ action }) => action.type === 'module' && action.module.name === name);
  return isUsed || faults.length > 0 ? faults : [fault(`No example uses the module ${name}`, start)];
}

export async function checkExamples(
  { merged: { examples = '' }, files: [{ yaml }] }: ModuleDocs,
  name: string,
  registry: ModuleRegistry,
  plugins: Plugins,
): Promise<Fault[]> {
  if (examples.trim() === '') return [];
  const start = yaml.blockAt('examples') ?? yaml.at(['examples']);
  try {
    const source = parseSource(inPlace(examples, start), { file: start.file });
    const options = { registry, plugins, cwd: dirname(start.file), rolesPath: [], collectionsPath: [] };
    return await checkTasks(source, name, start, options);
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    return [fault(explain(error), error.position ?? start)];
  }
}
