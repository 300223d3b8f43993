/** Rules on a spec alone. */
import type { Spec } from '../../module_utils/spec/types.ts';
import type { Declaration } from '../declaration.ts';
import { extra, type Fault, type Faults, quoted } from '../finding.ts';
import {
  allOptions,
  asChoice,
  asOptionValue,
  choiceType,
  isReserved,
  type SpecOption,
  show,
  specFault,
  spellings,
} from '../options.ts';

const SECRET_NAME = /pass(?!ive)|secret|token|key/i;
const HARMLESS_NAME =
  /_(?:alg|algorithm|bits|comment|count|file|filename|id|identifier|name|period|timeout|type)$|pub(?:lic)?_?key|key_?(?:server|service|size|usage)|keyboard|secretary/i;

function* nameIsUsable(option: SpecOption): Faults {
  const { python, reservedName, deprecated } = option.spec;
  const mayBeReserved = reservedName || (option.names.length > 1 && !python);
  for (const name of spellings(option.name, option.spec)) {
    if (isReserved(name) && !mayBeReserved) {
      yield specFault('invalid-argument-name', option, '', `uses the reserved name '${name}'`);
    }
    const isAlias = name !== option.name;
    if (/^[a-z_]\w*$/i.test(name) || deprecated || (isAlias && !python)) continue;
    const says = isAlias ? `has the alias '${name}', which is not an identifier` : 'is not an identifier';
    yield specFault('parameter-invalid', option, '', `${says}; use letters, digits and underscores`);
  }
}

function* aliasesAreDistinct(option: SpecOption): Faults {
  const { aliases = [] } = option.spec;
  if (aliases.includes(option.name)) yield specFault('parameter-alias-self', option, 'aliases', 'is its own alias');
  const taken = Object.entries(option.siblings).flatMap(([name, spec]) =>
    name === option.name ? [] : spellings(name, spec),
  );
  const repeated = aliases.filter((alias, index) => aliases.indexOf(alias) < index || taken.includes(alias));
  if (repeated.length > 0) {
    const says = `has an alias already in use: ${quoted(repeated)}`;
    yield extra(
      specFault('parameter-alias-repeated', option, 'aliases', says),
      new Set(aliases).size === aliases.length,
    );
  }
}

function* defaultFits(option: SpecOption): Faults {
  const { spec } = option;
  if (spec.default === undefined || (spec.default === null && !spec.python)) return;
  if (spec.required) yield specFault('no-default-for-required-parameter', option, '', 'is required and has a default');
  if (spec.default === null) return;
  const value = asOptionValue(spec, spec.default);
  const choices = spec.choices?.flatMap((choice) => [asChoice(spec, choice)].flat()).map(show);
  const has = `has the default ${show(spec.default)}`;
  if (value === undefined) {
    yield specFault('incompatible-default-type', option, 'default', `${has}, which is not a ${spec.type ?? 'str'}`);
  } else if (choices && [value].flat().some((item) => !choices.includes(show(item)))) {
    yield extra(specFault('incompatible-choices', option, 'default', `${has}, which is not one of its choices`));
  }
}

function* choicesFit(option: SpecOption): Faults {
  for (const choice of option.spec.choices ?? []) {
    if (asChoice(option.spec, choice) !== undefined) continue;
    const says = `has the choice ${show(choice)}, which is not a ${choiceType(option.spec)}`;
    yield specFault('incompatible-choices', option, 'choices', says);
  }
}

function* elementsGoWithLists(option: SpecOption): Faults {
  const { type = 'str', elements } = option.spec;
  if (type === 'list' && elements === undefined) {
    yield specFault('parameter-list-no-elements', option, '', "is a list and does not state its 'elements'");
  }
  if (type !== 'list' && elements !== undefined) {
    yield specFault('parameter-invalid-elements', option, 'elements', `has 'elements' but is a ${type}, not a list`);
  }
}

function* suboptionsGoWithDicts(option: SpecOption): Faults {
  if (option.spec.options && choiceType(option.spec) !== 'dict') {
    const says = 'has sub-options but is neither a dict nor a list of dicts';
    yield extra(specFault('invalid-ansiblemodule-schema', option, 'options', says));
  }
}

function* stateIsAState(option: SpecOption): Faults {
  if (option.names.join('.') !== 'state') return;
  const queries = ['get', 'list', 'info'].filter((query) => option.spec.choices?.includes(query));
  if (queries.length > 0) {
    const says = `offers ${quoted(queries)}; reading belongs in a module of its own, named NAME_info`;
    yield specFault('parameter-state-invalid-choice', option, 'choices', says);
  }
}

function* secretsAreMarked(option: SpecOption): Faults {
  const { name, spec } = option;
  const type = spec.python ? spec.type : choiceType(spec);
  if (spec.noLog !== undefined || spec.choices || type === 'path' || type === 'bool') return;
  if (SECRET_NAME.test(name) && !HARMLESS_NAME.test(name)) {
    const remedy = spec.python ? 'no_log=True, or no_log=False' : "'noLog: true', or 'noLog: false'";
    yield specFault('no-log-needed', option, '', `may hold a secret; state ${remedy} if not`);
  }
}

const OPTION_RULES = [
  nameIsUsable,
  aliasesAreDistinct,
  defaultFits,
  choicesFit,
  elementsGoWithLists,
  suboptionsGoWithDicts,
  stateIsAState,
  secretsAreMarked,
];

function* declarationHoldsTogether({ name, run, freeForm, spec = {} }: Declaration, fileName: string): Faults {
  const fault = (key: string, message: string): Fault => ({
    code: 'invalid-ansiblemodule-schema',
    in: 'spec',
    path: [key],
    message,
  });
  if (name !== undefined && name !== fileName) yield fault('name', `'name' is '${name}', but the file is ${fileName}`);
  if (typeof run !== 'function') yield fault('run', "'run' must be a function");
  if (freeForm !== undefined && !Object.hasOwn(spec, freeForm)) {
    yield fault('freeForm', `'freeForm' names '${freeForm}', which is not an option`);
  }
}

export function* checkOptions(spec: Spec | undefined): Faults {
  for (const option of allOptions(spec)) {
    for (const rule of OPTION_RULES) yield* rule(option);
  }
}

export function* checkSpec(declaration: Declaration, fileName: string): Faults {
  yield* declarationHoldsTogether(declaration, fileName);
  yield* checkOptions(declaration.spec);
}
