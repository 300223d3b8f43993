/** Loads what a dynamic include names. */
import { fileStamp } from '../module_utils/files.ts';
import { compactJson } from '../module_utils/json.ts';
import { pythonStr } from '../module_utils/python/repr.ts';
import type { Dict } from '../module_utils/values.ts';
import { type SourceDict, WrittenTexts } from '../templating/source.ts';
import type { IncludeAction, Problem, Step, Task } from './playbook.ts';
import { loadRole, roleRequest } from './roles.ts';
import { findTaskFile } from './search.ts';
import { reportError, type Site } from './site.ts';
import { readTaskFile } from './tasks.ts';

export interface Included {
  /** The file's path, or the role's name. */
  readonly target: string;
  /** The same list each time that the same thing is included from the same kind of place. */
  readonly steps: readonly Step[];
  readonly problems: readonly Problem[];
  /** Only a run that includes these steps may trust their texts. */
  readonly written: WrittenTexts;
}

/** What the imports and tags inside an include may use. */
interface Known {
  /** Strongest first. */
  readonly variables?: readonly SourceDict[];
  readonly extraVars?: SourceDict | undefined;
}

/** `options` are the include's arguments, rendered. */
export async function loadInclude(
  task: Task,
  action: IncludeAction,
  options: Dict,
  { variables = [], extraVars = action.site.extraVars }: Known = {},
): Promise<Included> {
  const site: Site = {
    ...action.site,
    problems: [],
    written: new WrittenTexts(),
    importing: [],
    extraVars,
    variables: [...variables, ...action.site.variables],
  };
  const { loading, problems, written } = site;
  const { position } = task;
  let target = '';
  try {
    const request = action.type === 'include_role' ? roleRequest(options, 'include_role') : undefined;
    target = request?.name ?? findTaskFile(pythonStr(options.file), site);
    const place = [site.playFolder, site.role?.path, site.collections, site.folders.toSorted(), site.inHandlers];
    const key = compactJson([request ?? target, place]);
    const known = loading.includes.get(key);
    // A task may have written the file since.
    if (known && (request || loading.files.get(target)?.stamp === fileStamp(target)))
      return { target, ...known, problems };

    const { templatedImports } = loading;
    loading.steps = 0;
    const steps = request
      ? [(await loadRole({ ...request, keywords: { when: [], tags: [] }, position }, site, readTaskFile)) ?? []].flat()
      : await readTaskFile(target, site, position);
    const isSound = problems.every(({ severity, neededBy }) => severity !== 'error' || neededBy);
    if (isSound && loading.templatedImports === templatedImports) loading.includes.set(key, { steps, written });
    return { target, steps, problems, written };
  } catch (error) {
    reportError(site, 'file-not-found', error, position);
    return { target, steps: [], problems, written };
  }
}
