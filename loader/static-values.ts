/** Renders what must be known before the run, such as the name of an import. No host's variables exist yet. */
import { basename } from 'node:path';
import { systemClock } from '../module_utils/clock.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { dictGet, type Value } from '../module_utils/values.ts';
import { type Environment, needsRendering, render, type SourceDict, UndefinedError } from '../templating/index.ts';
import type { Field } from './playbook.ts';
import { report, reportError, type Site } from './site.ts';

export function earlyEnvironment(site: Site): Environment {
  const { env = {}, plugins, vault } = site.loading.options;
  const role: SourceDict = site.role ? { role_path: site.role.path, role_name: basename(site.role.path) } : {};
  const layers = [{ playbook_dir: site.playFolder, ...role }, site.extraVars, ...site.variables];
  return {
    variables: {
      get(name) {
        site.loading.earlyNames.add(name);
        return layers.map((layer) => dictGet(layer, name)).find((value) => value !== undefined);
      },
      names: () => layers.flatMap((layer) => Object.keys(layer)),
    },
    searchPath: [...site.folders, site.playFolder],
    plugins,
    onRead(kind, name) {
      if (kind === 'env') site.loading.earlyEnvNames.add(name);
    },
    context: {
      checkMode: true,
      signal: new AbortController().signal,
      clock: systemClock,
      env,
      cwd: site.playFolder,
      shared() {
        throw new RunbookError('This lookup cannot be used before the run starts');
      },
      warn: () => undefined,
      secret: (text) => vault?.secret(text),
    },
  };
}

/** Gives `undefined` after reporting a problem. */
export async function renderEarly(field: Field, site: Site): Promise<Value | undefined> {
  if (!needsRendering(field.value)) return field.value as Value;
  site.loading.templatedImports++;
  try {
    return await render(field.value, earlyEnvironment(site));
  } catch (error) {
    if (!(error instanceof UndefinedError)) return reportError(site, 'invalid-playbook', error, field.position);
    const hint = 'Only vars, vars_files, role variables and -e are known this early. A dynamic include sees them all.';
    return report(site, 'early-variable', error.message, field.position, hint);
  }
}
