/** Rules that compare a spec with its docs. */
import { isDeepStrictEqual } from 'node:util';
import type { Spec } from '../../module_utils/spec/types.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import type { Declaration } from '../declaration.ts';
import { documentedChoices, type ModuleDoc, type OptionDoc, type OptionDocs } from '../docs/types.ts';
import { extra, type Fault, type Faults, type Path, quoted, type SanityCode, withHint } from '../finding.ts';
import {
  asChoice,
  asOptionValue,
  choiceType,
  docPath,
  isReserved,
  optionsOf,
  type SpecOption,
  show,
  specFault,
  spellings,
} from '../options.ts';

/** An option with its entry in the docs, which may stand under one of its aliases. */
interface Pair extends SpecOption {
  readonly doc: OptionDoc;
  readonly docNames: Path;
}

function docFault(
  code: SanityCode,
  where: Pick<Pair, 'names' | 'docNames'>,
  key: keyof OptionDoc | '',
  says: string,
): Fault {
  const option = where.names.join('.');
  return { code, in: 'docs', path: [...docPath(where.docNames), key], option, message: `Option '${option}' ${says}` };
}

function differs(what: string, inSpec: unknown, inDocs: unknown): string {
  return `has ${what} ${show(inSpec)} in the spec, but ${show(inDocs)} in the docs`;
}

function* sameType(pair: Pair): Faults {
  const [declared, documented] = [pair.spec.type, pair.doc.type];
  const { typeFunction, python } = pair.spec;
  // ansible-test asks no type of a hidden option, such as `_raw_params`.
  if (python && pair.name.startsWith('_') && declared !== undefined && documented === undefined) return;
  if (typeFunction !== undefined) {
    const code = documented === undefined ? 'parameter-type-not-in-doc' : 'doc-type-does-not-match-spec';
    const says = `has the function ${typeFunction} as its type, and docs cannot name a function. Make it 'raw' in both, and call the function in the module`;
    yield docFault(code, pair, 'type', says);
  } else if (documented === undefined) {
    yield declared === undefined
      ? docFault('doc-missing-type', pair, '', "has no type in the docs; write 'type: str'")
      : docFault('parameter-type-not-in-doc', pair, '', differs('the type', declared, documented));
  } else if (declared === undefined && documented !== 'str') {
    const says = `has no type in the spec, which means "str", but ${show(documented)} in the docs`;
    yield docFault('implied-parameter-type-mismatch', pair, 'type', says);
  } else if (declared !== undefined && declared !== documented) {
    yield docFault('doc-type-does-not-match-spec', pair, 'type', differs('the type', declared, documented));
  }
}

function* sameElements(pair: Pair): Faults {
  if (pair.spec.elements !== pair.doc.elements) {
    yield docFault(
      'doc-elements-mismatch',
      pair,
      'elements',
      differs('elements', pair.spec.elements, pair.doc.elements),
    );
  }
}

function* sameRequired(pair: Pair): Faults {
  if (Boolean(pair.spec.required) === Boolean(pair.doc.required)) return;
  const says = pair.spec.required
    ? 'is required in the spec, but not the docs'
    : 'is required in the docs, but not the spec';
  yield docFault('doc-required-mismatch', pair, 'required', says);
}

function* sameDefault(pair: Pair): Faults {
  const { spec, doc } = pair;
  const [declared, documented] = [asOptionValue(spec, spec.default), asOptionValue(spec, doc.default)];
  if (documented === undefined) {
    const says = `is documented with the default ${show(doc.default)}, which is not a ${spec.type ?? 'str'}`;
    yield docFault('doc-default-incompatible-type', pair, 'default', says);
  } else if (declared !== undefined && !isDeepStrictEqual(declared, documented)) {
    yield docFault(
      'doc-default-does-not-match-spec',
      pair,
      'default',
      differs('the default', spec.default, doc.default),
    );
  }
}

function* sameChoices(pair: Pair): Faults {
  const { spec } = pair;
  const [declared, documented] = [spec.choices ?? [], documentedChoices(pair.doc)];
  const misfit = documented.find((choice) => asChoice(spec, choice) === undefined);
  const normal = (choices: readonly unknown[]): string[] => choices.map((one) => show(asChoice(spec, one))).sort();
  if (misfit !== undefined) {
    const says = `is documented with the choice ${show(misfit)}, which is not a ${choiceType(spec)}`;
    yield docFault('doc-choices-incompatible-type', pair, 'choices', says);
  } else if (!isDeepStrictEqual(normal(declared), normal(documented))) {
    yield docFault('doc-choices-do-not-match-spec', pair, 'choices', differs('the choices', declared, documented));
  }
}

function* sameAliases(pair: Pair): Faults {
  const declared = [...new Set(spellings(pair.name, pair.spec))].sort();
  const documented = [...new Set(spellings(pair.docNames.at(-1) ?? '', pair.doc))].sort();
  if (!isDeepStrictEqual(declared, documented)) {
    yield docFault('parameter-documented-aliases-differ', pair, 'aliases', differs('the names', declared, documented));
  }
}

function* sameSuboptions(pair: Pair): Faults {
  const { options = {} } = pair.spec;
  const { suboptions = {} } = pair.doc;
  if (Object.keys(options).length > 0 && Object.keys(suboptions).length === 0) {
    yield docFault('missing-suboption-docs', pair, '', "has sub-options, but no 'suboptions' in the docs");
    if (pair.spec.python) yield* compareOptions(options, suboptions, pair);
  } else {
    // ansible-test lets the docs describe the keys of a dict that the spec leaves open.
    const isOpen = Object.keys(options).length === 0;
    for (const fault of compareOptions(options, suboptions, pair)) yield isOpen ? extra(fault) : fault;
  }
}

const PAIR_RULES = [sameType, sameElements, sameRequired, sameDefault, sameChoices, sameAliases, sameSuboptions];

/** ansible-test compares an undocumented option too, and stops at a value that is not of the option's type. */
function* compareAsAnsibleTest(option: SpecOption, documented: Pair | undefined, docNames: Path): Faults {
  if (asOptionValue(option.spec, option.spec.default) === undefined) return;
  if (documented) yield* sameAliases(documented);
  for (const rule of [sameDefault, sameType, sameChoices, sameRequired, sameElements, sameSuboptions]) {
    if (rule === sameChoices && option.spec.choices?.some((one) => asChoice(option.spec, one) === undefined)) return;
    const faults = [...rule(documented ?? { ...option, doc: {}, docNames })];
    yield* faults;
    if (faults.some(({ code }) => code.endsWith('-incompatible-type'))) return;
  }
}

function* everyNameIsDocumented(option: SpecOption, documented: readonly string[]): Faults {
  const missing = spellings(option.name, option.spec).filter((name) => !documented.includes(name));
  if (missing.length === 0 || option.spec.deprecated) return;
  const says = missing.includes(option.name) ? 'is not in the docs' : `has an undocumented alias: ${quoted(missing)}`;
  yield specFault('undocumented-parameter', option, '', says);
}

/** Compares one level of options, and all below it. */
export function* compareOptions(spec: Spec, docs: OptionDocs, parent?: Pair): Faults {
  // To ansible-test, an option with a reserved name is not in the spec.
  const options = optionsOf(spec, parent?.names).filter((option) => !(option.spec.python && isReserved(option.name)));
  const entries = Object.entries(docs);
  const declared = options.flatMap((option) => spellings(option.name, option.spec));
  const documented = entries.flatMap(([name, doc]) => spellings(name, doc));
  const below = (name: string): Path => [...(parent?.docNames ?? []), name];

  for (const [name, doc] of entries) {
    const where = { names: [...(parent?.names ?? []), name], docNames: below(name) };
    const unknown = spellings(name, doc).filter((spelling) => !declared.includes(spelling));
    if (unknown.includes(name)) {
      const says = withHint('is documented, but is not in the spec', didYouMean(name, declared));
      yield docFault('nonexistent-parameter-documented', where, '', says);
    } else if (unknown.length > 0) {
      yield docFault(
        'nonexistent-parameter-documented',
        where,
        'aliases',
        `has no alias ${quoted(unknown)} in the spec`,
      );
    }
  }

  for (const option of options) {
    yield* everyNameIsDocumented(option, documented);
    const [pair, second] = entries
      .filter(([name]) => spellings(option.name, option.spec).includes(name))
      .map(([name, doc]): Pair => ({ ...option, doc, docNames: below(name) }));
    if (second) {
      const says = `is documented both as '${pair?.docNames.at(-1)}' and as '${second.docNames.at(-1)}'`;
      yield docFault('parameter-documented-multiple-times', second, '', says);
    }
    if (option.spec.python) yield* compareAsAnsibleTest(option, pair, below(option.name));
    else if (pair && !second) for (const rule of PAIR_RULES) yield* rule(pair);
  }
}

export function* sameCheckMode({ checkMode, python }: Declaration, { attributes }: ModuleDoc): Faults {
  const support = attributes?.check_mode?.support;
  if (checkMode === undefined || support === undefined) return;
  // A Python module says only whether it supports check mode, and not how far.
  const agrees = python ? (support === 'none') === (checkMode === 'none') : [checkMode, 'N/A'].includes(support);
  if (agrees) return;
  const message = `The module ${differs('check mode support', python ? checkMode !== 'none' : checkMode, support)}`;
  yield { code: 'attributes-check-mode', in: 'docs', path: ['attributes', 'check_mode', 'support'], message };
}
