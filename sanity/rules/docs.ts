/** Rules on docs alone. Their shape is checked as they are read. */
import { isDict } from '../../module_utils/values.ts';
import type { ModuleDocs } from '../docs/library.ts';
import { isPlaceholder, type ModuleDoc, type OptionDocs, type ReturnDocs } from '../docs/types.ts';
import type { Fault, Faults, Path, SanityCode } from '../finding.ts';
import { docPath, spellings } from '../options.ts';

/** In a template, `result.items` is the method and not the key. */
const DICT_METHODS = 'clear copy fromkeys get items keys pop popitem setdefault update values'.split(' ');

function fault(code: SanityCode, path: Path, message: string): Fault {
  return { code, in: 'docs', path, message };
}

function* namedAfterFile({ module }: ModuleDoc, name: string): Faults {
  if (module !== undefined && module !== name) {
    yield fault('invalid-documentation', ['module'], `'module' is '${module}', but the file is ${name}`);
  }
}

function* partialSupportIsExplained({ attributes = {} }: ModuleDoc): Faults {
  for (const [name, { support = '', details }] of Object.entries(attributes)) {
    if (!['partial', 'N/A'].includes(support) || details !== undefined) continue;
    const code = name === 'check_mode' ? 'attributes-check-mode-details' : 'invalid-documentation';
    yield fault(code, ['attributes', name], `The support for ${name} is ${support}, so it needs 'details'`);
  }
}

function* namesDifferBeyondCase(options: OptionDocs = {}, parents: Path = []): Faults {
  const seen = new Map<string, string>();
  for (const [name, doc] of Object.entries(options)) {
    const names = [...parents, name];
    for (const spelling of spellings(name, doc)) {
      const twin = seen.get(spelling.toLowerCase()) ?? spelling;
      seen.set(spelling.toLowerCase(), spelling);
      if (twin === spelling) continue;
      const message = `The options '${twin}' and '${spelling}' differ only in case`;
      yield { ...fault('option-equal-up-to-casing', docPath(names), message), option: names.join('.') };
    }
    yield* namesDifferBeyondCase(doc.suboptions, names);
  }
}

/** Judged on the file as written: a section of the wrong type is reported for that, and is not also missing. */
function* sectionsArePresent(written: unknown): Faults {
  if (!isDict(written)) return;
  const { examples = '', returns } = written;
  if (typeof examples === 'string' && examples.trim() === '') {
    yield fault('missing-examples', ['examples'], "The docs have no 'examples'");
  }
  if (returns === undefined) {
    yield fault('missing-return', [], "The docs have no 'returns'; write 'returns: {}' if the module adds no key");
  }
}

function* returnsAreUsable(returns: ReturnDocs = {}, parent: Path = ['returns']): Faults {
  for (const [key, { type, contains }] of Object.entries(returns)) {
    const path = [...parent, key];
    if (DICT_METHODS.includes(key) || !(/^[a-z_]\w*$/i.test(key) || isPlaceholder(key))) {
      yield fault('bad-return-value-key', path, `A template cannot reach the return value '${key}' with a dot`);
    }
    if (type === 'complex' && contains === undefined) {
      yield fault('return-syntax-error', path, `The return value '${key}' is complex, so it needs 'contains'`);
    }
    yield* returnsAreUsable(contains, [...path, 'contains']);
  }
}

export function* checkDocs({ merged, files: [own] }: ModuleDocs, name: string): Faults {
  yield* namedAfterFile(merged, name);
  yield* partialSupportIsExplained(merged);
  yield* namesDifferBeyondCase(merged.options);
  yield* sectionsArePresent(own.yaml.value);
  yield* returnsAreUsable(merged.returns);
}
