/** What the terminal view, the Markdown pages and the editor schema all say about a module. */
import type { ModuleEntry } from '../../module_utils/module.ts';
import { DocLibrary } from '../docs/library.ts';
import {
  documentedChoices,
  type ModuleDoc,
  type OptionDoc,
  type OptionDocs,
  type Prose,
  paragraphs,
  type ReturnDocs,
} from '../docs/types.ts';
import { show } from '../options.ts';

export interface DocumentedModule {
  readonly entry: ModuleEntry;
  readonly doc: ModuleDoc;
}

/** An option or a return value. Its texts may hold markup. */
export interface Item {
  /** The names of its parents, then its own. */
  readonly names: readonly string[];
  readonly type: string;
  readonly required: boolean;
  readonly description: readonly string[];
  /** Short statements, such as its default. */
  readonly facts: readonly string[];
}

/** In order of collection and name. */
export async function documentModules(entries: readonly ModuleEntry[]): Promise<DocumentedModule[]> {
  const library = new DocLibrary();
  const sorted = entries.toSorted(
    (a, b) => a.collection.localeCompare(b.collection, 'en') || a.name.localeCompare(b.name, 'en'),
  );
  return Promise.all(sorted.map(async (entry) => ({ entry, doc: await library.merged(entry.docFile) })));
}

export function byCollection(modules: readonly DocumentedModule[]): [string, DocumentedModule[]][] {
  const collections = new Set(modules.map(({ entry }) => entry.collection));
  return [...collections].map((name) => [name, modules.filter(({ entry }) => entry.collection === name)]);
}

function code(value: unknown): string {
  const text = typeof value === 'string' && /^\S(?:.*\S)?$/.test(value) ? value : show(value);
  return `V(${text.replace(/[()\\]/g, '\\$&')})`;
}

function typeOf({ type = 'str', elements }: Pick<OptionDoc, 'type' | 'elements'>): string {
  return elements === undefined ? type : `${type} of ${elements}`;
}

export function optionFacts(option: OptionDoc): string[] {
  const { aliases = [], choices = [] } = option;
  const listed = (label: string, values: readonly unknown[]): string[] =>
    values.length === 0 ? [] : [`${label}: ${values.map(code).join(', ')}.`];
  return [
    ...(Array.isArray(choices)
      ? listed('Choices', documentedChoices(option))
      : Object.entries(choices).map(([choice, text]) => `${code(choice)}: ${paragraphs(text as Prose).join(' ')}`)),
    ...listed('Default', option.default === undefined || option.default === null ? [] : [option.default]),
    ...listed('Aliases', aliases),
  ];
}

export function optionItems(options: OptionDocs = {}, parents: readonly string[] = []): Item[] {
  return Object.entries(options).flatMap(([name, option]) => [
    {
      names: [...parents, name],
      type: typeOf(option),
      required: option.required === true,
      description: paragraphs(option.description),
      facts: optionFacts(option),
    },
    ...optionItems(option.suboptions, [...parents, name]),
  ]);
}

export function returnItems(returns: ReturnDocs = {}, parents: readonly string[] = []): Item[] {
  return Object.entries(returns).flatMap(([name, value]) => [
    {
      names: [...parents, name],
      type: typeOf(value),
      required: false,
      description: paragraphs(value.description),
      facts: [
        ...(value.returned === undefined ? [] : [`Returned: ${value.returned.replace(/\.$/, '')}.`]),
        ...(value.sample === undefined ? [] : [`Sample: ${code(value.sample)}.`]),
      ],
    },
    ...returnItems(value.contains, [...parents, name]),
  ]);
}

/** Check mode, diff, requirements and notes, one statement each. */
export function remarks({ attributes = {}, requirements, notes }: ModuleDoc): string[] {
  const labels: Readonly<Record<string, string>> = { check_mode: 'Check mode', diff_mode: 'Diff' };
  return [
    ...Object.entries(attributes).map(([name, { support, details }]) =>
      [`${labels[name] ?? name} support: ${support}.`, ...paragraphs(details)].join(' '),
    ),
    ...paragraphs(requirements).map((requirement) => `Requires: ${requirement}`),
    ...paragraphs(notes),
  ];
}
