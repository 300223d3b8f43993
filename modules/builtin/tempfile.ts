import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describePath, fileTask } from '../../module_utils/builtin/attributes.ts';
import { temporaryRoot } from '../../module_utils/builtin/paths.ts';
import { defineModule } from '../../module_utils/module.ts';

export default defineModule({
  name: 'tempfile',
  spec: {
    state: { type: 'str', default: 'file', choices: ['directory', 'file'] },
    path: { type: 'path' },
    prefix: { type: 'str', default: 'ansible.' },
    suffix: { type: 'str', default: '' },
  },
  checkMode: 'none',
  run: fileTask((params, context) => {
    const name = params.prefix + randomBytes(4).toString('hex') + params.suffix;
    const path = resolve(context.cwd, params.path ?? temporaryRoot(context), name);
    if (params.state === 'directory') mkdirSync(path, { mode: 0o700 });
    else writeFileSync(path, '', { mode: 0o600, flag: 'wx' });
    return { changed: true, path, ...describePath(path) };
  }),
});
