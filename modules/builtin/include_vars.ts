import { readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { ModuleError, RunbookError } from '../../module_utils/errors.ts';
import { isFolder } from '../../module_utils/files.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import { compileRegex } from '../../module_utils/python/regex.ts';
import type { Params } from '../../module_utils/spec/types.ts';

const spec = {
  file: { type: 'path' },
  dir: { type: 'path' },
  name: { type: 'str' },
  depth: { type: 'int', default: 0 },
  files_matching: { type: 'str' },
  ignore_files: { type: 'list', elements: 'str' },
  extensions: { type: 'list', elements: 'str', default: ['json', 'yaml', 'yml'] },
  ignore_unknown_extensions: { type: 'bool', default: false },
  hash_behaviour: { type: 'str', choices: ['replace', 'merge'] },
} as const;

/** A folder's own files in order, then those of its subfolders. A depth of 0 has no limit. */
function filesBelow(folder: string, depth: number): string[] {
  const paths = readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
  const deeper = depth === 1 ? [] : paths.filter(isFolder).flatMap((path) => filesBelow(path, Math.max(0, depth - 1)));
  return [...paths.filter((path) => !isFolder(path)), ...deeper];
}

async function chooseFiles(params: Params<typeof spec>, context: ModuleContext): Promise<string[]> {
  if (params.dir === undefined) {
    if (params.depth || params.files_matching || params.ignore_files || params.ignore_unknown_extensions)
      throw new ModuleError('You are mixing file only and dir only arguments, these are incompatible');
    return [context.findFile(params.file ?? '', 'vars')];
  }
  const folder = context.findFile(params.dir, 'vars');
  if (!isFolder(folder)) throw new ModuleError(`${folder} is not a directory`);
  const paths = filesBelow(folder, params.depth);
  const names = paths.map((path) => basename(path));
  const matching = async (pattern: string): Promise<boolean[]> => compileRegex(pattern, context).testEach(names);
  const wanted = await matching(params.files_matching ?? '');
  const ignored = await Promise.all(
    (params.ignore_files ?? []).flatMap((patterns) => patterns.split(' ')).map((pattern) => matching(`${pattern}$`)),
  );
  return paths.filter((path, index) => {
    if (!wanted[index] || ignored.some((matches) => matches[index])) return false;
    if (params.extensions.includes(extname(path).slice(1))) return true;
    if (params.ignore_unknown_extensions) return false;
    throw new ModuleError(`${path} does not have a valid extension: ${params.extensions.join(', ')}`, {
      hint: 'Set ignore_unknown_extensions to pass over such files.',
    });
  });
}

export default defineModule({
  name: 'include_vars',
  spec,
  mutuallyExclusive: [['file', 'dir']],
  requiredOneOf: [['file', 'dir']],
  freeForm: 'file',
  checkMode: 'full',
  async run(params, context) {
    try {
      const files = await chooseFiles(params, context);
      const variables = context.play.includeVariables(files, {
        name: params.name,
        merge: params.hash_behaviour === 'merge',
      });
      return { ansible_included_var_files: files, ansible_facts: variables };
    } catch (error) {
      if (!(error instanceof RunbookError)) throw error;
      const result = { message: error.message, ansible_included_var_files: [], ansible_facts: {} };
      throw new ModuleError(error.message, { cause: error, position: error.position, hint: error.hint, result });
    }
  },
});
