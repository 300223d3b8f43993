/** The text of `runbook doc`. */
import { plainText } from '../docs/markup.ts';
import { type ModuleDoc, paragraphs } from '../docs/types.ts';
import { byCollection, type DocumentedModule, type Item, optionItems, remarks, returnItems } from './catalogue.ts';

export interface Layout {
  readonly width: number;
  readonly bold: (text: string) => string;
}

function wrap(text: string, indent: number, width: number, lead = ''): string[] {
  const room = Math.max(width - indent - lead.length, 20);
  const words = plainText(text).replace(/\s+/g, ' ');
  const lines = words.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? [''];
  return lines.map((line, index) => ' '.repeat(indent) + (index === 0 ? lead : ' '.repeat(lead.length)) + line);
}

function itemLines({ names, type, required, description, facts }: Item, { width, bold }: Layout): string[] {
  const indent = 4 * names.length - 2;
  return [
    `${' '.repeat(indent)}${bold(names.at(-1) ?? '')} (${type}${required ? ', required' : ''})`,
    ...[...description, ...facts].flatMap((text) => wrap(text, indent + 4, width)),
  ];
}

export function explainModule({ entry, doc }: DocumentedModule, layout: Layout): string {
  return explain(`${entry.collection}.${entry.name}`, doc, layout);
}

export function explain(heading: string, doc: ModuleDoc, layout: Layout): string {
  const { width, bold } = layout;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length === 0 ? [] : ['', bold(title), ...lines];
  const items = (list: readonly Item[]): string[] => list.flatMap((item) => itemLines(item, layout));
  const examples = doc.examples?.trimEnd().split('\n') ?? [];
  return [
    bold(heading),
    ...wrap(doc.short_description ?? '', 2, width),
    ...paragraphs(doc.description).flatMap((text) => ['', ...wrap(text, 2, width)]),
    ...section('OPTIONS', items(optionItems(doc.options))),
    ...section(
      'NOTES',
      remarks(doc).flatMap((text) => wrap(text, 2, width, '- ')),
    ),
    ...section(
      'EXAMPLES',
      examples.map((line) => `  ${line}`.trimEnd()),
    ),
    ...section('RETURN VALUES', items(returnItems(doc.returns))),
  ].join('\n');
}

export function listModules(modules: readonly DocumentedModule[], { width, bold }: Layout): string {
  const column = Math.max(...modules.map(({ entry }) => entry.name.length)) + 2;
  const line = ({ entry, doc }: DocumentedModule): string[] =>
    wrap(doc.short_description ?? '', 2, width, entry.name.padEnd(column));
  return byCollection(modules)
    .map(([collection, members]) => [bold(collection), ...members.flatMap(line)].join('\n'))
    .join('\n\n');
}
