import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorCode, errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { limits } from '../../module_utils/limits.ts';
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
      if (statSync(path).size > limits.fileBytes) throw new Error(`it is over ${limits.fileBytes / 2 ** 20} MiB`);
      return { content: readFileSync(path, 'base64'), source: src, encoding: 'base64' };
    } catch (cause) {
      const reason = reasons[errorCode(cause) ?? ''] ?? `Unable to slurp file (${errorMessage(cause)})`;
      throw new ModuleError(`${reason}: ${src}`, { cause });
    }
  },
});
