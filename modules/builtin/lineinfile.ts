import { fileTask } from '../../module_utils/builtin/attributes.ts';
import {
  editSpec,
  endLine,
  insertLines,
  missingFile,
  openForEdit,
  saveEdit,
  splitLines,
} from '../../module_utils/builtin/edit.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule } from '../../module_utils/module.ts';
import { compileRegex, expandReplacement } from '../../module_utils/python/regex.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(editSpec, {
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  line: { type: 'str', aliases: ['value'] },
  regexp: { type: 'str', aliases: ['regex'] },
  search_string: { type: 'str' },
  backrefs: { type: 'bool', default: false },
  insertafter: { type: 'str' },
  insertbefore: { type: 'str' },
  firstmatch: { type: 'bool', default: false },
  create: { type: 'bool', default: false },
});

type LineParams = Params<typeof spec>;
/** Tells for each line whether it is one of those sought. */
type Test = (lines: readonly string[]) => boolean[] | Promise<boolean[]>;

function matching(pattern: string, signal: AbortSignal): Test {
  const regex = compileRegex(pattern, { signal });
  return (lines) => regex.testEach(lines);
}

function equalTo(wanted: string): Test {
  return (lines) => lines.map((line) => endLine(line) === endLine(wanted));
}

function selector({ regexp, search_string, line }: LineParams, signal: AbortSignal): Test {
  if (regexp !== undefined) return matching(regexp, signal);
  if (search_string !== undefined) return (lines) => lines.map((candidate) => candidate.includes(search_string));
  if (line !== undefined) return equalTo(line);
  throw new ModuleError('one of line, search_string, or regexp is required with state=absent');
}

async function ensurePresent(
  lines: readonly string[],
  line: string,
  params: LineParams,
  signal: AbortSignal,
): Promise<{ text: string; msg: string }> {
  const find = async (test: Test): Promise<number> => {
    const matches = await test(lines);
    return params.firstmatch ? matches.indexOf(true) : matches.lastIndexOf(true);
  };
  const selected = await find(selector(params, signal));
  const index = selected === -1 ? await find(equalTo(line)) : selected;
  if (index !== -1) {
    const match = params.backrefs
      ? await compileRegex(params.regexp ?? '', { signal }).search(lines[index] ?? '')
      : undefined;
    return {
      text: lines.with(index, endLine(match ? expandReplacement(match, line) : line)).join(''),
      msg: 'line replaced',
    };
  }
  if (params.backrefs) return { text: lines.join(''), msg: '' };
  const anchor = params.insertbefore || params.insertafter || 'EOF';
  const anchored = anchor === 'EOF' || anchor === 'BOF' ? -1 : await find(matching(anchor, signal));
  const position = anchor === 'BOF' ? 0 : anchored === -1 ? lines.length : anchored + (params.insertbefore ? 0 : 1);
  return { text: insertLines(lines, position, [endLine(line)]), msg: 'line added' };
}

export default defineModule({
  name: 'lineinfile',
  spec,
  mutuallyExclusive: [
    ['insertbefore', 'insertafter'],
    ['regexp', 'search_string'],
  ],
  checkMode: 'full',
  run: fileTask(async (params, context) => {
    if (params.regexp === '' || params.search_string === '')
      context.warn('An empty regexp or search_string matches every line.');
    const file = openForEdit(params, context);
    const lines = splitLines(file.text);
    if (params.state === 'absent') {
      const unwanted = await selector(params, context.signal)(lines);
      if (!file.exists) return { changed: false, msg: 'file not present' };
      const kept = lines.filter((_, index) => !unwanted[index]);
      const found = lines.length - kept.length;
      const outcome = await saveEdit(file, { text: kept.join(''), msg: `${found} line(s) removed` }, params, context);
      return { ...outcome, found, backup: outcome.backup ?? '' };
    }
    if (params.backrefs && params.regexp === undefined) throw new ModuleError('regexp is required with backrefs=true');
    if (params.line === undefined) throw new ModuleError('line is required with state=present');
    if (!file.exists && !params.create) throw missingFile('Destination', params);
    const outcome = await saveEdit(
      file,
      await ensurePresent(lines, params.line, params, context.signal),
      params,
      context,
    );
    return { ...outcome, backup: outcome.backup ?? '' };
  }),
});
