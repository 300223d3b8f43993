/** Finds and reads the files that tasks name. */
import { readdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { asWritten } from '../../loader/data.ts';
import type { Task } from '../../loader/playbook.ts';
import { findFile } from '../../loader/search.ts';
import { isVaultText } from '../../loader/vault.ts';
import { type Position, RunbookError } from '../../module_utils/errors.ts';
import { isFile, isFolder, readText } from '../../module_utils/files.ts';
import { compactJson } from '../../module_utils/json.ts';
import { looksLikeTemplate, type Source, Template } from '../../templating/source.ts';
import { type LintCode, lenient, report, type Scope } from './context.ts';

export type Folder = 'files' | 'templates' | 'vars';

export function filesBelow(folder: string, pattern: RegExp): string[] {
  const names = isFolder(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/** The text by which a task may name a file that it creates. */
export function outputsOf({ action }: Task): string {
  if (action.type !== 'module') return '';
  const { values } = action.args;
  const { runsCommand, writes } = action.module.traits;
  return compactJson(asWritten(runsCommand ? values : writes.map((name) => values[name] ?? null)));
}

/** Runs a check, and reports its failure. */
export function attempt<T>(scope: Scope, code: LintCode, position: Position, check: () => T): T | undefined {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    report(scope, code, error.message, error.position ?? position, error.hint);
    return undefined;
  }
}

/** A name as written, or with the two folder variables that are known before a run. */
function fixedName(name: Source | undefined, { playFolder, rolePath }: Scope): string | undefined {
  if (!(name instanceof Template)) return typeof name === 'string' ? name : undefined;
  const text = name.text
    .replace(/^\{\{\s*playbook_dir\s*\}\}/, () => playFolder)
    .replace(/^\{\{\s*role_path\s*\}\}/, (written) => rolePath ?? written);
  return looksLikeTemplate(text) ? undefined : text;
}

/** Gives the file if it is there, and says nothing if not. */
export function seek(name: Source | undefined, folder: Folder, scope: Scope): string | undefined {
  const fixed = fixedName(name, scope);
  try {
    const found = fixed && findFile(fixed, folder, scope.searchPath, scope.lint.options.env ?? {});
    return found && isFile(found) ? found : undefined;
  } catch (error) {
    if (error instanceof RunbookError) return undefined;
    throw error;
  }
}

/** A task behind a condition, or one that may fail, can be there for a file that is optional. */
export function isOptional({ keywords, recovers = false }: Scope): boolean {
  return recovers || keywords.some(({ when, ignore_errors }) => when.length > 0 || ignore_errors !== undefined);
}

/** As `seek`, and reports a file that should be in the project and is not. */
export function need(name: Source | undefined, folder: Folder, scope: Scope, position: Position): string | undefined {
  // Any other name depends on the machine, or on the run.
  if (typeof name === 'string' && !isAbsolute(name) && !/^~|\$|:\/\//.test(name) && !scope.lint.mayBeWritten(name)) {
    const judged = isOptional(scope) ? lenient(scope) : scope;
    attempt(judged, 'file-not-found', position, () => findFile(name, folder, scope.searchPath, {}));
  }
  return seek(name, folder, scope);
}

/** The text of a file, the first time that it is asked for. An encrypted file has none. */
export function readOnce(file: string | undefined, scope: Scope): string | undefined {
  if (file === undefined || scope.lint.checkedFiles.has(file)) return undefined;
  scope.lint.checkedFiles.add(file);
  const text = attempt(scope, 'syntax-error', { file, line: 1, column: 1 }, () => readText(file));
  return text === undefined || isVaultText(text) ? undefined : text;
}
