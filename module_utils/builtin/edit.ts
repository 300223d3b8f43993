import { dirname, resolve } from 'node:path';
import { ModuleError } from '../errors.ts';
import type { ModuleContext } from '../module.ts';
import { encodeText } from '../python/encodings.ts';
import type { Diff } from '../resources.ts';
import { joinSpecs, type Params } from '../spec/types.ts';
import { applyAttributes, filesSpec, hasChanges, makeFolders, noChanges } from './attributes.ts';
import { decodeFile } from './content.ts';
import { followLink, statsOf } from './paths.ts';
import { RejectedContent, writeFile, writeSpec } from './write.ts';
import { refuseTooManyLines } from '../limits.ts';

/** Documented in docs_fragments/files_edit.yml, with the two fragments for the other pieces. */
export const editSpec = joinSpecs(filesSpec, writeSpec, {
  path: { type: 'path', required: true, aliases: ['dest', 'destfile', 'name'] },
  encoding: { type: 'str', default: 'utf-8' },
});

type EditParams = Params<typeof editSpec>;

export interface EditableFile {
  readonly path: string;
  readonly exists: boolean;
  /** With plain line ends and no byte order mark, so that patterns work however the file was saved. */
  readonly text: string;
  /** Puts both back. */
  restore(text: string): string;
}

export interface EditOutcome {
  readonly changed: boolean;
  readonly msg: string;
  readonly backup: string | undefined;
  readonly diff: readonly Diff[] | undefined;
}

export function openForEdit(params: EditParams, context: ModuleContext): EditableFile {
  const path = followLink(resolve(context.cwd, params.path));
  const stats = statsOf(path);
  if (stats?.isDirectory()) throw new ModuleError(`Path ${params.path} is a directory !`, { result: { rc: 256 } });
  const saved = stats ? decodeFile(path, params.encoding) : '';
  const mark = saved.startsWith('\ufeff') ? '\ufeff' : '';
  const lineEnd = /^[^\n]*\r\n/.test(saved) ? '\r\n' : '\n';
  return {
    path,
    exists: stats !== undefined,
    text: saved.slice(mark.length).replaceAll('\r\n', '\n'),
    restore: (text) => mark + (lineEnd === '\n' ? text : text.replace(/\r?\n/g, lineEnd)),
  };
}

export function missingFile(subject: 'Path' | 'Destination', params: EditParams): ModuleError {
  return new ModuleError(`${subject} ${params.path} does not exist !`, { result: { rc: 257 } });
}

/** Each line with its line end; the last may have none. */
export function splitLines(text: string): string[] {
  refuseTooManyLines(text);
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function endLine(line: string): string {
  return line.endsWith('\n') ? line : `${line}\n`;
}

/** Inserts whole lines, first ending the line before them if it is the file's unfinished last. */
export function insertLines(lines: readonly string[], index: number, added: readonly string[]): string {
  return [...lines.slice(0, index).map(endLine), ...added, ...lines.slice(index)].join('');
}

/** Writes the text if it is new, and sets the file's attributes. `msg` says what changed in the text. */
export async function saveEdit(
  file: EditableFile,
  edit: { readonly text: string; readonly msg: string },
  params: EditParams,
  context: ModuleContext,
): Promise<EditOutcome> {
  const edited = edit.text !== file.text;
  const changes = file.exists ? applyAttributes(file.path, params, edited || context.checkMode) : noChanges();
  let backup: string | undefined;
  if (edited && !context.checkMode) {
    makeFolders(dirname(file.path));
    backup = await writeFile(file.path, encodeText(file.restore(edit.text), params.encoding), params, context).catch(
      (error) => {
        if (!(error instanceof RejectedContent)) throw error;
        throw new ModuleError(`${error.message}: rc:${error.outcome.code} error:${error.outcome.stderr}`);
      },
    );
  }
  const messages = [edited && edit.msg, hasChanges(changes) && 'ownership, perms or SE linux context changed'];
  const headers = (part: string): Diff => ({
    before_header: `${params.path} (${part})`,
    after_header: `${params.path} (${part})`,
  });
  const diff = [
    { before: file.text, after: edit.text, ...headers('content') },
    { ...(hasChanges(changes) && changes), ...headers('file attributes') },
  ];
  return {
    changed: edited || hasChanges(changes),
    msg: messages.filter(Boolean).join(' and '),
    backup,
    diff: context.diffMode ? diff : undefined,
  };
}
