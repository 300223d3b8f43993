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
import { defineModule } from '../../module_utils/module.ts';
import { compileRegex } from '../../module_utils/python/regex.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(editSpec, {
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  block: { type: 'str', default: '', aliases: ['content'] },
  marker: { type: 'str', default: '# {mark} ANSIBLE MANAGED BLOCK' },
  marker_begin: { type: 'str', default: 'BEGIN' },
  marker_end: { type: 'str', default: 'END' },
  insertafter: { type: 'str' },
  insertbefore: { type: 'str' },
  prepend_newline: { type: 'bool', default: false },
  append_newline: { type: 'bool', default: false },
  create: { type: 'bool', default: false },
});

type BlockParams = Params<typeof spec>;

/** The line before which a new block goes. */
async function insertionPoint(
  lines: readonly string[],
  { insertafter, insertbefore }: BlockParams,
  signal: AbortSignal,
): Promise<number> {
  if (insertbefore === 'BOF') return 0;
  const anchor = insertbefore ?? insertafter ?? 'EOF';
  if (anchor === 'EOF') return lines.length;
  const regex = compileRegex(anchor, { signal });
  const step = insertbefore === undefined ? 1 : 0;
  if (!/^\(\?\w*m\w*\)/.test(anchor)) {
    const index = (await regex.testEach(lines)).lastIndexOf(true);
    return index === -1 ? lines.length : index + step;
  }
  // With the multiline flag the pattern may span lines.
  const text = lines.join('');
  const match = await regex.search(text);
  return match ? text.slice(0, step ? match.end : match.start).split('\n').length - 1 + step : lines.length;
}

async function withBlock(text: string, wanted: boolean, params: BlockParams, signal: AbortSignal): Promise<string> {
  const marker = (mark: string): string => endLine(params.marker.split('{mark}').join(mark));
  const [begin, end] = [marker(params.marker_begin), marker(params.marker_end)];
  const lines = splitLines(text);
  const found = [begin, end].map((mark) => lines.findLastIndex((line) => endLine(line) === mark));
  const [first, last] = [Math.min(...found), Math.max(...found)];
  const others = first === -1 ? lines : lines.toSpliced(first, last - first + 1);
  if (!wanted) return others.join('');
  const index = first === -1 ? await insertionPoint(others, params, signal) : first;
  const gap = (asked: boolean, neighbour: string | undefined): string[] =>
    asked && neighbour && neighbour !== '\n' ? ['\n'] : [];
  const block = [begin, endLine(params.block.replaceAll('\r\n', '\n')), end];
  return insertLines(others, index, [
    ...gap(params.prepend_newline, others[index - 1]),
    ...block,
    ...gap(params.append_newline, others[index]),
  ]);
}

export default defineModule({
  name: 'blockinfile',
  spec,
  mutuallyExclusive: [['insertbefore', 'insertafter']],
  checkMode: 'full',
  run: fileTask(async (params, context) => {
    const file = openForEdit(params, context);
    if (!file.exists && !params.create) throw missingFile('Path', params);
    if (!file.exists && params.state === 'absent') return { changed: false, msg: `File ${params.path} not present` };
    const wanted = params.state === 'present' && params.block !== '';
    const msg = !file.exists ? 'File created' : wanted ? 'Block inserted' : 'Block removed';
    const { backup, ...outcome } = await saveEdit(
      file,
      { text: await withBlock(file.text, wanted, params, context.signal), msg },
      params,
      context,
    );
    return { ...outcome, backup_file: backup };
  }),
});
