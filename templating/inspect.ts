import type { Position } from '../module_utils/errors.ts';
import type { TemplateOptions } from '../module_utils/module.ts';
import { nearest } from '../module_utils/suggest.ts';
import type { PluginSources } from './environment.ts';
import { TemplateError } from './errors.ts';
import { hasLookup, lookupNames } from './lookups/index.ts';
import { findPlugin, pluginNames } from './plugins.ts';
import { locate } from './runtime/locate.ts';
import { isGlobal } from './runtime/globals.ts';
import type { Mention } from './syntax/ast.ts';
import { parse } from './syntax/parse.ts';

export interface Reference {
  readonly kind: Mention['kind'];
  readonly name: string;
  /** Counted from 1 within the text. */
  readonly line: number;
  /** It is in a branch, loop or macro, so a rendering may never meet it. */
  readonly avoidable?: boolean | undefined;
  /** For a variable, whether it is a global such as `range`. */
  readonly known: boolean;
  readonly nearest?: string | undefined;
}

export interface Inspection {
  readonly error?: TemplateError | undefined;
  /** Without the variables that the template sets itself. */
  readonly references: readonly Reference[];
}

export interface InspectOptions extends PluginSources {
  readonly position?: Position | undefined;
  readonly template?: TemplateOptions | undefined;
}

function toReference(mention: Mention, sources: PluginSources): Reference {
  const { kind, name } = mention;
  if (kind === 'variable') return { ...mention, known: isGlobal(name) };
  if (kind === 'lookup' ? hasLookup(name, sources.plugins, sources.external) : findPlugin(kind, name, sources))
    return { ...mention, known: true };
  const names = kind === 'lookup' ? lookupNames(sources.plugins) : pluginNames(kind, sources.plugins);
  return { ...mention, known: false, nearest: nearest(name, names) };
}

/** Whether a condition is a template that gives the condition, and not an expression itself. */
export function isWrapped(condition: string): boolean {
  return /^(?:\{[{%]|#jinja2:)/.test(condition.trimStart()) && /[%}]\}$/.test(condition.trimEnd());
}

const FILE_LOOKUP = /\b(?:lookup|query|q)\(\s*['"](?:ansible\.\w+\.)?(template|file)['"]\s*,\s*['"]([^'"{]+)['"]\s*\)/g;
const INCLUDED_TEMPLATE = /\{%[-+]?\s*(?:include|import|from|extends)\s+['"]([^'"]+)['"]/g;

/** The files that a text reads by a fixed name, with no option that could change how they are read. */
export function filesNamedIn(text: string): { readonly by: string; readonly name: string }[] {
  if (!/template|file|\{%/.test(text)) return [];
  return [
    ...[...text.matchAll(FILE_LOOKUP)].map(([, by = '', name = '']) => ({ by, name })),
    ...[...text.matchAll(INCLUDED_TEMPLATE)].map(([, name = '']) => ({ by: 'include', name })),
  ];
}

/** Parses without running. */
export function inspect(
  text: string,
  kind: 'template' | 'condition' | 'file',
  options: InspectOptions = {},
): Inspection {
  try {
    const form = kind === 'condition' && isWrapped(text) ? 'template' : kind;
    const { mentions, declared } = parse(text, form, options.template);
    const free = mentions.filter((mention) => mention.kind !== 'variable' || !declared.has(mention.name));
    return { references: free.map((mention) => toReference(mention, options)) };
  } catch (thrown) {
    const error = locate(thrown, kind === 'file' ? options.position?.file : options.position, {
      line: 1,
      source: text,
    });
    if (error instanceof TemplateError) return { error, references: [] };
    throw error;
  }
}
