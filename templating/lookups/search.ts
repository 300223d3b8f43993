import { basename, dirname, resolve } from 'node:path';
import { isFile, readBytes, readText } from '../../module_utils/files.ts';
import type { Environment } from '../environment.ts';
import { fail } from '../errors.ts';
import type { Evaluation } from '../runtime/evaluation.ts';

export const VAULT_HEADER = '$ANSIBLE_VAULT;';

/** A task in a folder under `tasks` also sees what is named from `tasks` itself. */
export function candidatesIn(folders: readonly string[], subfolder: string, name: string): string[] {
  return folders.flatMap((folder) => [
    resolve(folder, subfolder, name),
    resolve(folder, name),
    ...(name !== '' && basename(dirname(folder)) === 'tasks' ? [resolve(folder, '..', name)] : []),
  ]);
}

export function findIn(
  folders: readonly string[],
  subfolder: string,
  name: string,
  evaluation: Evaluation,
): string | undefined {
  return candidatesIn(folders, subfolder, name).find((path) => {
    evaluation.beforeRead('file', path);
    return isFile(path);
  });
}

export function decrypt(text: string, environment: Environment, secret?: string): string {
  if (!text.startsWith(VAULT_HEADER)) return text;
  return environment.decrypt?.(text, secret) ?? fail('Attempting to decrypt but no vault secrets found');
}

/** Reads a file of the project, which may be encrypted. Without `decode`, it must be UTF-8. */
export function readSourceFile(path: string, evaluation: Evaluation, decode?: (bytes: Buffer) => string): string {
  const previewed = evaluation.environment.previewedFiles?.get(path);
  if (previewed) evaluation.beforeRead('run-time', `${basename(path)}, which the run writes`);
  else evaluation.beforeRead('file', path);
  const text =
    decode && isFile(path) ? decode(previewed ?? readBytes(path)) : (previewed?.toString() ?? readText(path));
  return decrypt(text, evaluation.environment);
}
