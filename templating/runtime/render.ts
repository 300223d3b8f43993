import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { TemplateOptions } from '../../module_utils/module.ts';
import { readSourceFile } from '../lookups/search.ts';
import { DateTime } from '../python/datetime.ts';
import { toText } from '../python/protocols.ts';
import { strftime } from '../python/time-format.ts';
import { Deferred, type Template } from '../source.ts';
import { type Form, parse } from '../syntax/parse.ts';
import { runFile } from './composition.ts';
import { type Block, locate, type Origin, Output, type Program } from './frame.ts';
import { overlay, Scope } from './scope.ts';
import { compileBody } from './statements.ts';

const CACHED_PROGRAMS = 5000;
const programs = new Map<string, Map<string, Program>>();

export function compile(text: string, form: Form, origin: Origin, options?: TemplateOptions): Program {
  const variant = options ? JSON.stringify(options) : form;
  const cache = programs.get(variant) ?? new Map<string, Program>();
  let program = cache.get(text);
  if (program) return program;
  try {
    const { body, newline } = parse(text, form, options);
    const blocks = new Map<string, Block>();
    program = { execute: compileBody(body, blocks), blocks, newline };
  } catch (error) {
    throw locate(error, origin, { line: 1, source: text });
  }
  if (cache.size >= CACHED_PROGRAMS) cache.clear();
  programs.set(variant, cache.set(text, program));
  return program;
}

function trailingNewlines(text: string): number {
  let count = 0;
  for (let end = text.length; text[end - 1] === '\n'; end -= text[end - 2] === '\r' ? 2 : 1) count++;
  return count;
}

export function renderText(text: string, form: Form, origin: Origin, scope: Scope): unknown {
  const program = compile(text, form, origin, scope.options);
  const output = new Output();
  runFile(scope, { program, origin }, output);
  const result = output.result();
  if (typeof result !== 'string' || form === 'expression' || form === 'condition') return result;
  // Jinja drops a last newline, and Ansible puts it back.
  return result + program.newline.repeat(Math.max(trailingNewlines(text) - trailingNewlines(result), 0));
}

export function renderTemplate(template: Template, scope: Scope): unknown {
  return renderText(template.text, 'template', template.position, scope);
}

export function renderTemplateFile(
  path: string,
  outer: Scope,
  { variables, ...options }: TemplateOptions = {},
): unknown {
  const { session } = outer;
  const { context } = session.environment;
  const extra: Scope['variables'] = overlay(outer.variables, {
    ansible_managed:
      outer.variables.get('ansible_managed') ??
      new Deferred(() => managedText(path, new Scope(session, extra, dirname(path), {}))),
    template_path: path,
    template_fullpath: path,
    template_destpath: null,
    template_host: new Deferred(hostName),
    template_uid: new Deferred(() => ownerOf(path)),
    template_mtime: new Deferred(() => DateTime.at(statSync(path).mtimeMs / 1000, false)),
    template_run_date: new Deferred(() => DateTime.at(context.clock.now() / 1000, false)),
    ...variables,
  });
  const text = readSourceFile(path, session.environment);
  return text === ''
    ? ''
    : session.descend(() => renderText(text, 'file', path, new Scope(session, extra, dirname(path), options)));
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

function managedText(path: string, scope: Scope): string {
  const format = scope.session.environment.settings?.().DEFAULT_MANAGED_STR;
  if (typeof format !== 'string') return 'Ansible managed';
  const text = format.replace(/\{\{|\}\}|\{\w+\}/g, (field) => MANAGED_FIELDS[field] ?? field);
  const dated = strftime(DateTime.at(statSync(path).mtimeMs / 1000, false), text);
  return toText(scope.session.descend(() => renderText(dated, 'template', undefined, scope)));
}

function ownerOf(path: string): string | number {
  const { uid } = statSync(path);
  return uid === process.getuid?.() ? process.getBuiltinModule('node:os').userInfo().username : uid;
}
