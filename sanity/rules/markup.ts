/** The rule that markup is closed, and that what it names exists. */
import type { ModuleRegistry } from '../../module_utils/module.ts';
import { dictGet } from '../../module_utils/values.ts';
import type { ModuleDocs } from '../docs/library.ts';
import { parseMarkup, type Span } from '../docs/markup.ts';
import type { ModuleDoc, OptionDocs, ReturnDocs } from '../docs/types.ts';
import type { Faults, Path } from '../finding.ts';
import { COMMON_RESULT_KEYS } from '../results.ts';

const PROSE_KEYS = ['short_description', 'description', 'notes', 'requirements', 'details', 'returned'];
const NAMED_ENTRIES = ['options', 'suboptions', 'returns', 'contains', 'attributes'];

function children(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}

function* textsIn(value: unknown, path: Path): Iterable<[Path, string]> {
  if (typeof value === 'string') yield [path, value];
  for (const [key, item] of children(value)) yield* textsIn(item, [...path, key]);
}

function* proseIn(entry: unknown, path: Path): Iterable<[Path, string]> {
  for (const [key, value] of children(entry)) {
    if (PROSE_KEYS.includes(key) || (key === 'choices' && !Array.isArray(value))) yield* textsIn(value, [...path, key]);
    if (!NAMED_ENTRIES.includes(key)) continue;
    for (const [name, item] of children(value)) yield* proseIn(item, [...path, key, name]);
  }
}

/** `a[].b=value` names `b` under `a`. */
function namesIn(reference: string): string[] {
  return reference.replace(/=.*|\[[^\]]*\]/gs, '').split('.');
}

function hasOption(options: OptionDocs | undefined, [name, ...rest]: Path): boolean {
  if (name === undefined) return true;
  const found = Object.entries(options ?? {}).find(([key, { aliases }]) => key === name || aliases?.includes(name));
  return found !== undefined && hasOption(found[1].suboptions, rest);
}

function hasReturn(returns: ReturnDocs | undefined, [name, ...rest]: Path): boolean {
  if (name === undefined) return true;
  const found = dictGet(returns ?? {}, name);
  return found !== undefined && hasReturn(found.contains, rest);
}

function flawOf({ mark, text, unclosed }: Span, doc: ModuleDoc, registry: ModuleRegistry): string | undefined {
  if (unclosed) return `${mark}( is never closed`;
  const written = `${mark}(${text})`;
  if (mark === 'O' && !hasOption(doc.options, namesIn(text))) return `${written} names no option of ${doc.module}`;
  if (
    mark === 'RV' &&
    !hasReturn(doc.returns, namesIn(text)) &&
    !COMMON_RESULT_KEYS.includes(namesIn(text).join('.'))
  ) {
    return `${written} names no return value of ${doc.module}`;
  }
  if (mark === 'M' && !registry.find(text)) return `${written} names no module`;
  if (mark === 'L' && !text.includes(',')) return `${written} needs a text, a comma and a URL`;
  return undefined;
}

export function* checkMarkup({ merged, files }: ModuleDocs, registry: ModuleRegistry): Faults {
  for (const { doc, yaml } of files) {
    for (const [path, text] of proseIn(doc, [])) {
      const [section, name = ''] = path;
      const replaced =
        section === 'options' && dictGet(merged.options ?? {}, name) !== dictGet(doc.options ?? {}, name);
      for (const span of replaced ? [] : parseMarkup(text)) {
        const message = flawOf(span, merged, registry);
        if (message) yield { code: 'invalid-documentation-markup', in: 'docs', path, position: yaml.at(path), message };
      }
    }
  }
}
