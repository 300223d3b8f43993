/** Reads the arguments of `AnsibleModule()` as the declaration that the rules judge. */
import type { Extracted } from '../../loader/python-source.ts';
import type { GroupRules, Spec } from '../../module_utils/spec/types.ts';
import { dictFrom } from '../../module_utils/values.ts';
import { type Declaration, shapeFault } from '../declaration.ts';
import type { Fault, Path } from '../finding.ts';
import { type CheckedOption, specPath } from '../options.ts';
import { conform } from '../shape.ts';
import { CALL_SCHEMA, isOptionType } from './schema.ts';

type Groups = readonly (readonly string[])[] | null;

interface WrittenGroups {
  readonly mutually_exclusive?: Groups;
  readonly required_together?: Groups;
  readonly required_one_of?: Groups;
  readonly required_if?: GroupRules['requiredIf'] | null;
  readonly required_by?: Readonly<Record<string, string | readonly string[]>>;
}

interface WrittenOption extends WrittenGroups, Omit<CheckedOption, 'options'> {
  readonly no_log?: boolean;
  readonly apply_defaults?: boolean;
  readonly removed_in_version?: string;
  readonly removed_at_date?: string;
  readonly options?: Readonly<Record<string, WrittenOption>>;
}

interface WrittenCall extends WrittenGroups {
  readonly argument_spec?: Readonly<Record<string, WrittenOption>>;
  readonly supports_check_mode?: boolean;
}

/** The keys under which ansible-test expects a list, and takes no set or view for one. */
const LIST_KEYS = /^(?:choices|aliases|mutually_exclusive|required_\w+)$/;

function groupsOf(written: WrittenGroups): GroupRules {
  return {
    mutuallyExclusive: written.mutually_exclusive ?? [],
    requiredTogether: written.required_together ?? [],
    requiredOneOf: written.required_one_of ?? [],
    requiredIf: (written.required_if ?? []).filter(({ length }) => length === 3 || length === 4),
    requiredBy: dictFrom(Object.entries(written.required_by ?? {}).map(([key, needed]) => [key, [needed].flat()])),
  };
}

/** What ansible-test counts as a fault of shape, though a JSON Schema would word it badly. */
function* contradictions(option: WrittenOption, hasFunction: boolean): Iterable<string> {
  if (option.type !== undefined && !hasFunction && !isOptionType(option.type)) {
    yield `has the unknown type '${option.type}'`;
  }
  if (option.required && option.default) yield 'cannot be required and have a default';
  if (option.elements && (option.type !== 'list' || hasFunction)) yield "needs type='list' to have elements";
  if (option.apply_defaults && !option.options) yield 'needs options to have apply_defaults';
}

function inSpec([first = '', ...rest]: Path): Path {
  return [first === 'argument_spec' ? 'spec' : first, ...rest];
}

export async function readCall(call: Extracted, name: string): Promise<{ declaration: Declaration; faults: Fault[] }> {
  const shaped = await conform(CALL_SCHEMA, call.value);
  const written = (shaped.value ?? {}) as WrittenCall;
  const faults = shaped.faults.map((fault) => shapeFault({ ...fault, path: inSpec(fault.path) }));
  const report = (path: Path, message: string): void => {
    faults.push({ code: 'invalid-ansiblemodule-schema', in: 'spec', path, message });
  };
  const functions = new Set<string>();
  for (const { path, kind } of call.objects) {
    if (kind === 'function') functions.add(JSON.stringify(inSpec(path)));
    else if (LIST_KEYS.test(path.at(-1) ?? ''))
      report(inSpec(path), `'${path.join('.')}' must be a list, not a ${kind}`);
  }

  function specOf(options: WrittenOption['options'], parents: Path): Spec {
    const entries = Object.entries(options ?? {}).map(([key, option]): [string, CheckedOption] => {
      const names = [...parents, key];
      const hasFunction = functions.has(JSON.stringify([...specPath(names), 'type']));
      for (const says of contradictions(option, hasFunction))
        report(specPath(names), `Option '${names.join('.')}' ${says}`);
      const { options: below, no_log: noLog, ...rest } = option;
      const checked: CheckedOption = {
        ...rest,
        ...groupsOf(option),
        ...(hasFunction && { type: 'raw', typeFunction: String(option.type) }),
        ...(noLog !== undefined && { noLog }),
        ...(below && { options: specOf(below, names) }),
        deprecated: Boolean(option.removed_in_version ?? option.removed_at_date),
        python: true,
      };
      return [key, checked];
    });
    return dictFrom(entries);
  }

  if (/_(?:info|facts)$/.test(name) && !written.supports_check_mode) {
    report(['supports_check_mode'], 'A module that only reads must state supports_check_mode=True');
  }
  const declaration: Declaration = {
    ...groupsOf(written),
    spec: specOf(written.argument_spec, []),
    checkMode: written.supports_check_mode ? 'full' : 'none',
    python: true,
  };
  return { declaration, faults };
}
