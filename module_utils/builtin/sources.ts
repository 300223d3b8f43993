import { statSync } from 'node:fs';
import { limits } from '../limits.ts';
import type { ModuleContext } from '../module.ts';
import type { Content } from './content.ts';

/** A file of the playbook's, decrypted if it is a vault file. One too large to be that stays on disk. */
export function localContent(path: string, context: ModuleContext): Content {
  return statSync(path).size > limits.fileBytes ? { file: path } : context.readFile(path);
}
