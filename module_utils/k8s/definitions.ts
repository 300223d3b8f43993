/** The objects that a task means: from `resource_definition`, `src` or `template`, completed by the naming options. */
import { resolve } from 'node:path';
import { ModuleError, RunbookError } from '../errors.ts';
import { readText } from '../files.ts';
import { toManifests } from '../manifests.ts';
import type { ModuleContext, TemplateOptions } from '../module.ts';
import { planOf } from '../plan.ts';
import type { Spec } from '../spec/types.ts';
import { validateArguments } from '../spec/validate.ts';
import { type Dict, isDict, type Value } from '../values.ts';
import { dictAt, namespaceOf, textAt, withMetadata } from './objects.ts';
import type { NameParams, ResourceParams } from './spec.ts';

const templateSpec = {
  path: { type: 'str' },
  newline_sequence: { type: 'str' },
  variable_start_string: { type: 'str' },
  variable_end_string: { type: 'str' },
  block_start_string: { type: 'str' },
  block_end_string: { type: 'str' },
  comment_start_string: { type: 'str' },
  comment_end_string: { type: 'str' },
  trim_blocks: { type: 'bool' },
  lstrip_blocks: { type: 'bool' },
} as const satisfies Spec;

function templateOptions(entry: Value): TemplateOptions & { readonly path: string } {
  if (typeof entry === 'string') return { path: entry };
  if (!isDict(entry))
    throw new ModuleError('Error while reading template file - a string or dict for template expected');
  if (!entry.path) throw new ModuleError('Please specify path for template.');
  const options = validateArguments({ name: 'k8s template', spec: templateSpec }, entry);
  const newline = options.newline_sequence?.replaceAll('\\n', '\n').replaceAll('\\r', '\r');
  if (newline !== undefined && !['\n', '\r', '\r\n'].includes(newline)) {
    throw new ModuleError('newline_sequence needs to be one of: \\n, \\r or \\r\\n');
  }
  return { ...options, path: options.path ?? '', newline_sequence: newline };
}

/** Line numbers in rendered or fetched text point at no file of the user's, so the source is named in the message. */
function manifestsFrom(source: string, text: string): Dict[] {
  try {
    return toManifests(text);
  } catch (cause) {
    if (!(cause instanceof RunbookError)) throw cause;
    throw new ModuleError(`Failed to load resource definition from ${source}: ${cause.message}`, {
      cause,
      hint: cause.hint,
    });
  }
}

async function renderTemplates(template: Value, context: ModuleContext): Promise<Dict[]> {
  const rendered: Dict[][] = [];
  for (const { path, ...options } of (Array.isArray(template) ? template : [template]).map(templateOptions)) {
    const file = context.findFile(path, 'templates');
    rendered.push(manifestsFrom(`the output of ${file}`, await context.renderFile(file, options)));
  }
  return rendered.flat();
}

async function readSource(src: string, context: ModuleContext): Promise<Dict[]> {
  if (/^\w+:\/\//.test(src)) {
    const { displayUrl, fetchText } = await import('../http/client.ts');
    return manifestsFrom(displayUrl(src), await fetchText({ url: src }, context));
  }
  const previewed = planOf(context)?.files.get(resolve(context.cwd, src));
  if (previewed) return manifestsFrom(`what would be written to ${src}`, previewed.toString());
  const file = context.findFile(src, 'files');
  const stored = readText(file);
  const text = stored.startsWith('$ANSIBLE_VAULT') ? new TextDecoder().decode(context.readFile(file)) : stored;
  return toManifests(text, { file, warn: (message) => context.warn(message) });
}

/** The documents that a task gives; `undefined` when it gives no source of them. */
export async function readDocuments(
  params: ResourceParams & { readonly template?: Value | undefined },
  context: ModuleContext,
): Promise<Dict[] | undefined> {
  if (params.template !== undefined) return renderTemplates(params.template, context);
  return params.src ? readSource(params.src, context) : params.resource_definition;
}

type Naming = NameParams & { readonly generate_name?: string | undefined };

function completeDefinition(document: Dict, params: Naming): Dict {
  const kind = textAt(document, 'kind') || params.kind;
  if (!kind) {
    throw new ModuleError('The object has no kind', { hint: 'Give each definition a kind, or set the kind option.' });
  }
  if (document.metadata && !isDict(document.metadata)) throw new ModuleError(`The metadata of a ${kind} must be a map`);
  const metadata = { ...dictAt(document, 'metadata') };
  if (params.namespace) metadata.namespace ||= params.namespace;
  if (params.name) metadata.name ||= params.name;
  if (params.generate_name && !metadata.name) metadata.generateName ||= params.generate_name;
  for (const field of ['name', 'namespace']) {
    if (typeof (metadata[field] ?? '') !== 'string') {
      throw new ModuleError(`The metadata.${field} of a ${kind} must be text`, { hint: 'Put it in quotes.' });
    }
  }
  return { ...document, apiVersion: textAt(document, 'apiVersion') || params.api_version, kind, metadata };
}

/** Fills in what the documents leave out from the task's options. A document wins. */
export function completeDefinitions(documents: readonly Dict[], params: Naming): Dict[] {
  // Only now may a document turn out to be a list, through the `kind` option.
  const expand = (document: Dict): Dict[] =>
    document.kind || !document.items ? [document] : toManifests(completeDefinition(document, params));
  return documents
    .flatMap(expand)
    .filter(({ kind, items }) => kind !== 'List' || items)
    .map((document) => completeDefinition(document, params));
}

export function withDefaultNamespace(definitions: readonly Dict[], namespace: string | undefined): Dict[] {
  return definitions.map((each) => (namespace && !namespaceOf(each) ? withMetadata(each, { namespace }) : each));
}
