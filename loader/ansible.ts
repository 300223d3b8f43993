/** What the loader asks of the user's installed Ansible. `executors/python/` answers. */
import type { PythonModule } from '../module_utils/module.ts';
import type { SourceValue } from '../module_utils/yaml/parse.ts';

export type PluginKind = 'filter' | 'test' | 'lookup';

export interface Missing {
  /** The name that was sought last, since a short name may stand for one in a collection. */
  readonly missing: string;
  /** Ansible's own words, if it says more than that the name is unknown. */
  readonly reason?: string;
}

type Variables = Readonly<Record<string, SourceValue>>;

export interface InventoryData {
  readonly hosts: readonly { readonly name: string; readonly vars: Variables }[];
  readonly groups: readonly {
    readonly name: string;
    readonly vars: Variables;
    readonly priority: number;
    readonly hosts: readonly string[];
    readonly children: readonly string[];
  }[];
}

/** Only the methods that give a promise start Python. */
export interface Ansible {
  readonly isInstalled: boolean;
  /** Where its Python keeps libraries, and so the collections that came with it. */
  libraryFolders(): readonly string[];
  /** Makes the `library` and `*_plugins` of a playbook's folder or a role known. */
  addFolder(folder: string): void;
  findModule(name: string): Promise<PythonModule | Missing>;
  findPlugin(kind: PluginKind, name: string): Promise<{ readonly path: string } | Missing>;
  groupMembers(group: string): Promise<readonly string[]>;
  /** Its `DOCUMENTATION` with fragments merged, and its `examples` and `returns`. */
  moduleDocs(module: PythonModule): Promise<unknown>;
}

/** The message and remedy for something that needs an Ansible which is not there. */
export function withoutAnsible(subject: string): { message: string; hint: string } {
  return {
    message: `${subject} needs Ansible, which is not installed`,
    hint: 'Install it with `pip install ansible-core`, or set RUNBOOK_PYTHON to the Python that has it.',
  };
}

/** The message and remedy for a name that the installed Ansible lacks. */
export function notInstalled(
  what: string,
  { missing, reason }: Missing,
): { message: string; hint: string | undefined } {
  const [, collection] = /^(?!ansible\.(?:builtin|legacy)\.)(\w+\.\w+)\./.exec(missing) ?? [];
  return {
    message: `The ${what} is not installed${reason ? `: ${reason}` : ''}`,
    hint: collection && `Install its collection with: ansible-galaxy collection install ${collection}`,
  };
}
