/** What lint can know of a Python module: the options that its docs list. */
import type { Ansible } from '../../loader/ansible.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import type { ModuleDefinition, PythonModule } from '../../module_utils/module.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { OptionSpec, Spec } from '../../module_utils/spec/types.ts';
import { dictFrom } from '../../module_utils/values.ts';
import { documentedChoices, type ModuleDoc, type OptionDoc, type OptionDocs } from '../docs/types.ts';

/** The types that Ansible and runbook convert alike. */
const SHARED_TYPES = ['bool', 'dict', 'float', 'int', 'list', 'str'] as const;

function toOption(doc: OptionDoc): OptionSpec {
  const type = SHARED_TYPES.find((each) => each === doc.type) ?? 'raw';
  const choices = type === 'str' ? documentedChoices(doc).map(pythonStr) : [];
  const hasSuboptions = doc.suboptions && (type === 'dict' || doc.elements === 'dict');
  return {
    type,
    required: doc.required === true,
    aliases: doc.aliases,
    // YAML reads `yes` and `on` as booleans, which Ansible matches to such choices by rules of its own.
    choices:
      choices.length > 0 && !choices.some((choice) => /^(?:true|false|yes|no|on|off)$/i.test(choice))
        ? choices
        : undefined,
    ...(hasSuboptions && { options: toSpec(doc.suboptions), ...(type === 'list' && { elements: 'dict' }) }),
  };
}

function toSpec(options: OptionDocs): Spec {
  return dictFrom(Object.entries(options).map(([name, doc]) => [name, toOption(doc ?? {})]));
}

/** Gives `undefined` when the docs cannot say which options are right. */
export async function documentedModule(
  definition: ModuleDefinition,
  python: PythonModule,
  ansible: Ansible | undefined,
): Promise<ModuleDefinition | undefined> {
  const docs = await ansible?.moduleDocs(python).catch((error: unknown) => {
    if (!(error instanceof RunbookError)) throw error;
  });
  const { options } = (docs ?? {}) as ModuleDoc;
  if (!options || definition.freeForm !== undefined || 'free_form' in options) return undefined;
  // An action plugin may take options of its own, or hand unknown ones on, as `package` does.
  return { ...definition, spec: toSpec(options), openOptions: python.hasAction };
}
