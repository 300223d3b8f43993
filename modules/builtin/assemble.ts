import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { filesSpec, fileTask } from '../../module_utils/builtin/attributes.ts';
import { checksumOf } from '../../module_utils/builtin/content.ts';
import { placeFile } from '../../module_utils/builtin/copy.ts';
import { statsOf } from '../../module_utils/builtin/paths.ts';
import { writeSpec } from '../../module_utils/builtin/write.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { readBytes } from '../../module_utils/files.ts';
import { defineModule } from '../../module_utils/module.ts';
import { compileRegex } from '../../module_utils/python/regex.ts';
import { CONTROL_ESCAPES } from '../../module_utils/python/regex-syntax.ts';
import { joinSpecs } from '../../module_utils/spec/types.ts';

const NEWLINE = Buffer.from('\n');

/** Each fragment but the last gets a line end if it lacks one. A delimiter always does. */
function joinFragments(fragments: readonly Buffer[], delimiter: string): Buffer {
  const unescaped = delimiter.replace(/\\([\\abfnrtv])/g, (_, code: string) => CONTROL_ESCAPES[code] ?? code);
  const between = Buffer.from(unescaped === '' ? '' : `${unescaped}\n`);
  return Buffer.concat(
    fragments.flatMap((fragment, index) => {
      if (index === fragments.length - 1) return [fragment];
      return fragment.at(-1) === NEWLINE[0] ? [fragment, between] : [fragment, NEWLINE, between];
    }),
  );
}

export default defineModule({
  name: 'assemble',
  spec: joinSpecs(filesSpec, writeSpec, {
    src: { type: 'path', required: true },
    dest: { type: 'path', required: true },
    delimiter: { type: 'str' },
    regexp: { type: 'str' },
    ignore_hidden: { type: 'bool', default: false },
    remote_src: { type: 'bool', default: true },
    decrypt: { type: 'bool', default: true },
  }),
  checkMode: 'full',
  run: fileTask(async (params, context) => {
    const { src, remote_src: isRemote } = params;
    const folder = isRemote ? resolve(context.cwd, src) : context.findFile(src, 'files');
    const stats = statsOf(folder, true);
    if (!stats?.isDirectory())
      throw new ModuleError(`Source (${src}) ${stats ? 'is not a directory' : 'does not exist'}`);
    const names = readdirSync(folder)
      .filter((name) => statsOf(join(folder, name), true)?.isFile() && !(params.ignore_hidden && name.startsWith('.')))
      .sort();
    const wanted = await compileRegex(params.regexp ?? '', context).testEach(names);
    const fragments = names
      .filter((_, index) => wanted[index])
      .map((name) => join(folder, name))
      .map((path) => (params.decrypt && !isRemote ? context.readFile(path) : readBytes(path)));
    const content = joinFragments(fragments, params.delimiter ?? '');
    const { path, ...result } = await placeFile({ content }, { ...params, force: true, follow: false }, context);
    return isRemote ? { ...result, src, md5sum: checksumOf(content, 'md5'), msg: 'OK' } : { ...result, path };
  }),
});
