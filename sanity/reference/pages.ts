/** The module reference in docs/modules. */
import { markdown } from '../docs/markup.ts';
import { paragraphs } from '../docs/types.ts';
import { byCollection, type DocumentedModule, type Item, optionItems, remarks, returnItems } from './catalogue.ts';

const BANNER = '<!-- Generated from modules/ and docs_fragments/ by `npm run docs`. Edit those, not this. -->';

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const cell = (text: string): string =>
    text
      .replaceAll('|', '\\|')
      .replace(/\s*\n\s*/g, ' ')
      .trim();
  return [header, header.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

function itemTable(title: string, noun: string, items: readonly Item[]): string[] {
  const rows = items.map(({ names, type, required, description, facts }) => [
    `\`${names.join('.')}\``,
    required ? `${type}, **required**` : type,
    [...description, ...facts].map(markdown).join('<br>'),
  ]);
  return rows.length === 0 ? [] : [`## ${title}`, table([noun, 'Type', 'Description'], rows)];
}

function page(blocks: readonly string[]): string {
  return `${[BANNER, ...blocks].filter((block) => block !== '').join('\n\n')}\n`;
}

function modulePage({ entry, doc }: DocumentedModule): string {
  return page([
    `# ${entry.name}`,
    `${markdown(doc.short_description ?? '')}. Full name: \`${entry.collection}.${entry.name}\`.`,
    ...paragraphs(doc.description).map((text) => markdown(text).trim()),
    remarks(doc)
      .map((text) => `- ${markdown(text).trim()}`)
      .join('\n'),
    '## Examples',
    `\`\`\`yaml\n${doc.examples?.trimEnd()}\n\`\`\``,
    ...itemTable('Options', 'Option', optionItems(doc.options)),
    ...itemTable('Return values', 'Key', returnItems(doc.returns)),
  ]);
}

function indexPage(modules: readonly DocumentedModule[]): string {
  const row = ({ entry, doc }: DocumentedModule): string[] => [
    `[${entry.name}](${entry.name}.md)`,
    markdown(doc.short_description ?? ''),
  ];
  return page([
    '# Modules',
    'A task may use the short name, or put the collection before it. `runbook doc NAME` shows the same pages.',
    ...byCollection(modules).flatMap(([name, members]) => [
      `## ${name}`,
      table(['Module', 'Purpose'], members.map(row)),
    ]),
  ]);
}

/** The text of each page, by file name. */
export function referencePages(modules: readonly DocumentedModule[]): Map<string, string> {
  const pages = modules.map((module) => [`${module.entry.name}.md`, modulePage(module)] as const);
  return new Map([['README.md', indexPage(modules)], ...pages]);
}
