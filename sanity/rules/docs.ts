/** Rules on docs alone. Their shape is checked as they are read. */
import { isDict } from '../../module_utils/values.ts';
import { isPlaceholder, type ModuleDoc, type OptionDocs, type ReturnDocs } from '../docs/types.ts';
import { extra, type Fault, type Faults, type Path, type SanityCode } from '../finding.ts';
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
    const message = `The support for ${name} is ${support}, so it needs 'details'`;
    yield extra(fault(code, ['attributes', name], message), name !== 'check_mode');
  }
}

function* namesDifferBeyondCase(options: OptionDocs | undefined, python: boolean, parents: Path = []): Faults {
  const seen = new Map<string, readonly [spelling: string, owner: string]>();
  for (const [name, doc] of Object.entries(options ?? {})) {
    const names = [...parents, name];
    for (const spelling of spellings(name, doc)) {
      const [twin, owner] = seen.get(spelling.toLowerCase()) ?? [spelling, name];
      seen.set(spelling.toLowerCase(), [spelling, name]);
      if (twin === spelling && (owner === name || !python)) continue;
      const message =
        twin === spelling
          ? `The options '${owner}' and '${name}' both go by '${spelling}'`
          : `The options '${twin}' and '${spelling}' differ only in case`;
      const found = fault('option-equal-up-to-casing', docPath(names), message);
      yield extra({ ...found, option: names.join('.') }, owner === name);
    }
    yield* namesDifferBeyondCase(doc.suboptions, python, names);
  }
}

/** Judged on the file as written: a section of the wrong type is reported for that, and is not also missing. */
export function* sectionsArePresent(written: unknown): Faults {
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
      yield extra(fault('bad-return-value-key', path, `A template cannot reach the return value '${key}' with a dot`));
    }
    if (type === 'complex' && contains === undefined) {
      yield fault('return-syntax-error', path, `The return value '${key}' is complex, so it needs 'contains'`);
    }
    yield* returnsAreUsable(contains, [...path, 'contains']);
  }
}

export function* checkDocs(merged: ModuleDoc, name: string, python = false): Faults {
  yield* namedAfterFile(merged, name);
  yield* partialSupportIsExplained(merged);
  yield* namesDifferBeyondCase(merged.options, python);
  yield* returnsAreUsable(merged.returns);
}
