import { fileTask } from '../../module_utils/builtin/attributes.ts';
import { editSpec, missingFile, openForEdit, saveEdit } from '../../module_utils/builtin/edit.ts';
import { defineModule } from '../../module_utils/module.ts';
import { compileRegex } from '../../module_utils/python/regex.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

/** Where the text between `after` and `before` starts and ends. */
async function findSection(
  text: string,
  after: string,
  before: string,
  signal: AbortSignal,
): Promise<readonly [number, number] | undefined> {
  if (!after && !before) return [0, text.length];
  // A match does not tell where its groups are, so `rest` measures the distance to the end of the text.
  const pattern = `${after || '\\A'}(?=(?P<rest>.*))(?P<section>.*${after && before ? '?' : ''})${before}`;
  const match = await compileRegex(pattern, { dotAll: true, signal }).search(text);
  const [rest, section] = [match?.group('rest'), match?.group('section')];
  if (rest === undefined || section === undefined) return undefined;
  return [text.length - rest.length, text.length - rest.length + section.length];
}

export default defineModule({
  name: 'replace',
  spec: joinSpecs(editSpec, {
    regexp: { type: 'str', required: true },
    replace: { type: 'str', default: '' },
    after: { type: 'str' },
    before: { type: 'str' },
  }),
  checkMode: 'full',
  run: fileTask(async (params, context) => {
    const { after = '', before = '' } = params;
    const file = openForEdit(params, context);
    if (!file.exists) throw missingFile('Path', params);
    const section = await findSection(file.text, after, before, context.signal);
    if (!section) {
      const pattern = `${after}(?P<subsection>.*${after && before ? '?' : ''})${before}`;
      return { changed: false, rc: 0, msg: `Pattern for before/after params did not match the given file: ${pattern}` };
    }
    const [start, end] = section;
    const replaced = await compileRegex(params.regexp, { multiline: true, signal: context.signal }).replace(
      file.text.slice(start, end),
      params.replace,
    );
    const text = file.text.slice(0, start) + replaced.text + file.text.slice(end);
    const { backup, diff, ...outcome } = await saveEdit(
      file,
      { text, msg: `${replaced.count} replacements made` },
      params,
      context,
    );
    return { ...outcome, rc: 0, backup_file: backup, diff: diff?.[text === file.text ? 1 : 0] };
  }),
});
