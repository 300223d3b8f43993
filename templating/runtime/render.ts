import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { TemplateOptions } from '../../module_utils/module.ts';
import { readSourceFile } from '../lookups/search.ts';
import type { Conversion } from '../older/output.ts';
import { DateTime } from '../python/datetime.ts';
import { isScalar, toText } from '../python/protocols.ts';
import { strftime } from '../python/time-format.ts';
import { Deferred, type Template } from '../source.ts';
import { copyingFor } from '../syntax/copying.ts';
import { type Form, parse } from '../syntax/parse.ts';
import { after, type Awaitable } from '../waiting.ts';
import { runFile } from './composition.ts';
import { type Compiler, outputFor, type Program, TypedOutput } from './frame.ts';
import { locate, type Origin } from './locate.ts';
import { overlay, type Scope } from './scope.ts';
import { compileBody } from './statements.ts';

/** A program depends on its text alone, so all runs share them. The characters bound what large files take. */
const CACHED_PROGRAMS = 5000;
const CACHED_CHARACTERS = 4_000_000;
const programs = new Map<string, Map<string, Program>>();
const cached = { programs: 0, characters: 0 };

function keep(variant: string, text: string, program: Program): void {
  if (cached.programs >= CACHED_PROGRAMS || cached.characters >= CACHED_CHARACTERS) {
    programs.clear();
    cached.programs = cached.characters = 0;
  }
  cached.programs++;
  cached.characters += text.length;
  programs.set(variant, (programs.get(variant) ?? new Map<string, Program>()).set(text, program));
}

function compile(text: string, form: Form, origin: Origin, options?: TemplateOptions): Program {
  const variant = options ? form + JSON.stringify(options) : form;
  let program = programs.get(variant)?.get(text);
  if (program) return program;
  try {
    const parsed = parse(text, form, options);
    const compiler: Compiler = {
      blocks: new Map(),
      body: (inner) => compileBody(inner, compiler),
      file: compileFile,
    };
    program = {
      execute: compiler.body(parsed.body),
      blocks: compiler.blocks,
      newline: parsed.newline,
      copying: copyingFor(text, parsed),
    };
  } catch (error) {
    throw locate(error, origin, { line: 1, source: text });
  }
  keep(variant, text, program);
  return program;
}

const compileFile: Compiler['file'] = (text, path, options) => compile(text, 'file', path, options);

function trailingNewlines(text: string): number {
  let count = 0;
  for (let end = text.length; text[end - 1] === '\n'; end -= text[end - 2] === '\r' ? 2 : 1) count++;
  return count;
}

/** Under the older rules, `{{ name }}` keeps the type of a number, boolean or null that is not itself a template's. */
function loneScalar(text: string, scope: Scope): unknown {
  const name = scope.older?.conversion === 'text' ? undefined : /^\{\{\s*(\w+)\s*\}\}\n?$/.exec(text)?.[1];
  const source = name === undefined ? undefined : scope.sourceOf(name);
  const value = source instanceof Deferred ? scope.open(source) : source;
  return isScalar(value) && typeof value !== 'string' ? value : undefined;
}

/** `scope` must be a new one. Like the two below, this gives a promise if the template has to wait. */
export function renderText(text: string, form: Form, origin: Origin, scope: Scope): unknown {
  const program = compile(text, form, origin, scope.options);
  const isBare = form === 'expression' || form === 'condition';
  const output = isBare ? new TypedOutput() : outputFor(scope);
  const unconverted = scope.older && !isBare ? loneScalar(text, scope) : undefined;
  if (unconverted !== undefined) return unconverted;
  if (scope.copying === 'none') scope.copying = program.copying;
  return after(runFile(scope, { program, origin }, output), () => {
    const result = output.result();
    scope.older?.handOver(result);
    if (typeof result !== 'string' || isBare) return result;
    // Jinja drops a last newline, and Ansible puts it back.
    return result + program.newline.repeat(Math.max(trailingNewlines(text) - trailingNewlines(result), 0));
  });
}

export function renderTemplate(template: Template, scope: Scope): unknown {
  return renderText(template.text, 'template', template.position, scope);
}

export function renderTemplateFile(
  path: string,
  outer: Scope,
  { variables, ...options }: TemplateOptions = {},
  conversion: Conversion = 'text',
): unknown {
  const { evaluation } = outer;
  const { context } = evaluation.environment;
  const extra: Scope['variables'] = overlay(outer.variables, {
    ansible_managed:
      outer.variables.get('ansible_managed') ??
      new Deferred(() => managedText(path, outer.inner(extra, dirname(path), {}))),
    template_path: path,
    template_fullpath: path,
    template_destpath: null,
    template_host: new Deferred(hostName),
    template_uid: new Deferred(() => ownerOf(path)),
    template_mtime: new Deferred(() => DateTime.at(statSync(path).mtimeMs / 1000, false)),
    template_run_date: new Deferred(() => DateTime.at(context.clock.now() / 1000, false)),
    ...variables,
  });
  const read = readSourceFile(path, evaluation);
  const text = outer.older ? withQuotedFlagsOn(read) : read;
  return text === ''
    ? ''
    : evaluation.descend(() => renderText(text, 'file', path, outer.inner(extra, dirname(path), options, conversion)));
}

/** Under the older rules, a quoted value of a flag on the `#jinja2:` line is text, and so true even if it says "false". */
function withQuotedFlagsOn(text: string): string {
  return text.replace(/^#jinja2:.*/, (line) => line.replace(/(?<=(?:_blocks|_newline)\s*:\s*)(["'])\w+\1/g, 'True'));
}

const hostName = (): string => process.getBuiltinModule('node:os').hostname();

/** The setting is a Python format string, where a doubled brace is a brace, and what that gives is a template. */
const MANAGED_FIELDS: Readonly<Record<string, string>> = {
  '{{': '{',
  '}}': '}',
  '{file}': '{{ template_path }}',
  '{host}': '{{ template_host }}',
  '{uid}': '{{ template_uid }}',
};

function managedText(path: string, scope: Scope): Awaitable<string> {
  const format = scope.evaluation.environment.settings?.().DEFAULT_MANAGED_STR;
  if (typeof format !== 'string') return 'Ansible managed';
  const text = format.replace(/\{\{|\}\}|\{\w+\}/g, (field) => MANAGED_FIELDS[field] ?? field);
  const dated = strftime(DateTime.at(statSync(path).mtimeMs / 1000, false), text);
  return after(
    scope.evaluation.descend(() => renderText(dated, 'template', undefined, scope)),
    toText,
  );
}

function ownerOf(path: string): string | number {
  const { uid } = statSync(path);
  return uid === process.getuid?.() ? process.getBuiltinModule('node:os').userInfo().username : uid;
}
