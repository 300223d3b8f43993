import { filesSpec, fileTask } from '../../module_utils/builtin/attributes.ts';
import { placeFile, type Source } from '../../module_utils/builtin/copy.ts';
import { placeRemoteFile } from '../../module_utils/builtin/remote-copy.ts';
import { writeSpec } from '../../module_utils/builtin/write.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import { encodeText } from '../../module_utils/python/encodings.ts';
import { joinSpecs, type Params } from '../../module_utils/spec/types.ts';

const spec = joinSpecs(filesSpec, writeSpec, {
  src: { type: 'path', required: true },
  dest: { type: 'path', required: true },
  force: { type: 'bool', default: true },
  follow: { type: 'bool', default: false },
  output_encoding: { type: 'str', default: 'utf-8' },
  newline_sequence: { type: 'str', default: '\\n' },
  trim_blocks: { type: 'bool', default: true },
  lstrip_blocks: { type: 'bool', default: false },
  variable_start_string: { type: 'str', default: '{{' },
  variable_end_string: { type: 'str', default: '}}' },
  block_start_string: { type: 'str', default: '{%' },
  block_end_string: { type: 'str', default: '%}' },
  comment_start_string: { type: 'str', default: '{#' },
  comment_end_string: { type: 'str', default: '#}' },
});

async function rendered(params: Params<typeof spec>, context: ModuleContext): Promise<Source> {
  if (params.dest === '') throw new ModuleError('dest is required');
  // YAML gives the characters in double quotes, and their escapes in single quotes.
  const newline = params.newline_sequence.replace('\\r', '\r').replace('\\n', '\n');
  if (!['\n', '\r', '\r\n'].includes(newline))
    throw new ModuleError('newline_sequence needs to be one of: \\n, \\r or \\r\\n');
  const path = context.findFile(params.src, 'templates');
  const text = await context.renderFile(path, {
    ...params,
    newline_sequence: newline,
    variables: { template_path: params.src, template_destpath: params.dest },
  });
  return { path, content: encodeText(text, params.output_encoding || 'utf-8') };
}

export default defineModule({
  name: 'template',
  spec,
  checkMode: 'full',
  run: fileTask(async (params, context) => placeFile(await rendered(params, context), params, context)),
  remote: {
    run: async ({ local, onHost }, context, host) =>
      placeRemoteFile(await rendered({ ...local, dest: onHost.dest }, context), onHost, context, host),
  },
});
