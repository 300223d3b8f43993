/** A play's `vars_files`. */
import { resolve } from 'node:path';
import { RunbookError } from '../module_utils/errors.ts';
import { expandPath, isFile } from '../module_utils/files.ts';
import { pythonStr } from '../module_utils/python/repr.ts';
import { type Environment, needsRendering, render, type SourceDict, UndefinedError } from '../templating/index.ts';
import { isMapping, trustData } from './data.ts';
import type { Field } from './playbook.ts';
import { readFile, reportError, type Site } from './site.ts';
import { earlyEnvironment } from './static-values.ts';

/** The first of an entry's files that exists, or `undefined` while its name needs a variable that is not yet set. */
export async function findVarsFile(entry: Field, environment: Environment): Promise<string | undefined> {
  const { cwd, env } = environment.context;
  const names: string[] = [];
  for (const source of Array.isArray(entry.value) ? entry.value : [entry.value]) {
    try {
      names.push(...[await render(source, environment)].flat().map(pythonStr));
    } catch (error) {
      if (error instanceof UndefinedError) return undefined;
      throw error;
    }
    const places = names.flatMap((name) => ['vars', ''].map((folder) => resolve(cwd, folder, expandPath(name, env))));
    const found = places.find(isFile);
    if (found !== undefined) return found;
  }
  throw new RunbookError(`Could not find the vars file ${names.join(' or ')}`, { position: entry.position });
}

/** The variables of those files that can be named before the run, strongest first. */
export async function earlyVarsFiles(entries: readonly Field[], site: Site): Promise<SourceDict[]> {
  const layers: SourceDict[] = [];
  for (const entry of entries) {
    try {
      const file = await findVarsFile(entry, earlyEnvironment({ ...site, variables: [...layers, ...site.variables] }));
      const value = file === undefined ? undefined : readFile(site, file, entry.position);
      if (isMapping(value))
        layers.unshift(trustData(value, site.loading.options.vault, undefined, site.written) as SourceDict);
    } catch (error) {
      // An earlier play may write the file, and a host's variables may give it another name.
      if (needsRendering(entry.value) && error instanceof RunbookError) continue;
      const problems: Site['problems'] = [];
      reportError({ ...site, problems }, 'file-not-found', error, entry.position);
      site.problems.push(...problems.map((problem) => ({ ...problem, severity: 'warning' as const })));
    }
  }
  return layers;
}
