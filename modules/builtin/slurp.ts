import { resolve } from 'node:path';
import { errorCode, errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { readBytes } from '../../module_utils/files.ts';
import { defineModule } from '../../module_utils/module.ts';

const reasons: Readonly<Record<string, string>> = {
  ENOENT: 'File not found',
  EACCES: 'File is not readable',
  EISDIR: 'Source is a directory and must be a file',
};

export default defineModule({
  name: 'slurp',
  spec: { src: { type: 'path', required: true, aliases: ['path'] } },
  checkMode: 'full',
  run({ src }, context) {
    const path = resolve(context.cwd, src);
    try {
      return { content: readBytes(path).toString('base64'), source: src, encoding: 'base64' };
    } catch (cause) {
      const reason = reasons[errorCode(cause) ?? ''] ?? `Unable to slurp file (${errorMessage(cause)})`;
      throw new ModuleError(`${reason}: ${src}`, { cause });
    }
  },
});
