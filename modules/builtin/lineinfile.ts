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
type Test = (line: string) => boolean;

function matching(pattern: string): Test {
  const regex = compileRegex(pattern);
  return (line) => regex.search(line) !== undefined;
}

function equalTo(wanted: string): Test {
  return (line) => endLine(line) === endLine(wanted);
}

function selector({ regexp, search_string, line }: LineParams): Test {
  if (regexp !== undefined) return matching(regexp);
  if (search_string !== undefined) return (candidate) => candidate.includes(search_string);
  if (line !== undefined) return equalTo(line);
  throw new ModuleError('one of line, search_string, or regexp is required with state=absent');
}

function ensurePresent(lines: readonly string[], line: string, params: LineParams): { text: string; msg: string } {
  const find = (test: Test): number => (params.firstmatch ? lines.findIndex(test) : lines.findLastIndex(test));
  const selected = find(selector(params));
  const index = selected === -1 ? find(equalTo(line)) : selected;
  if (index !== -1) {
    const match = params.backrefs ? compileRegex(params.regexp ?? '').search(lines[index] ?? '') : undefined;
    return {
      text: lines.with(index, endLine(match ? expandReplacement(match, line) : line)).join(''),
      msg: 'line replaced',
    };
  }
  if (params.backrefs) return { text: lines.join(''), msg: '' };
  const anchor = params.insertbefore || params.insertafter || 'EOF';
  const anchored = anchor === 'EOF' || anchor === 'BOF' ? -1 : find(matching(anchor));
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
      const unwanted = selector(params);
      if (!file.exists) return { changed: false, msg: 'file not present' };
      const kept = lines.filter((line) => !unwanted(line));
      const found = lines.length - kept.length;
      const outcome = await saveEdit(file, { text: kept.join(''), msg: `${found} line(s) removed` }, params, context);
      return { ...outcome, found, backup: outcome.backup ?? '' };
    }
    if (params.backrefs && params.regexp === undefined) throw new ModuleError('regexp is required with backrefs=true');
    if (params.line === undefined) throw new ModuleError('line is required with state=present');
    if (!file.exists && !params.create) throw missingFile('Destination', params);
    const outcome = await saveEdit(file, ensurePresent(lines, params.line, params), params, context);
    return { ...outcome, backup: outcome.backup ?? '' };
  }),
});
