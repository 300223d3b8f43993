import { join } from 'node:path';
import type { ModuleDefinition, ModuleEntry, ModuleRegistry } from '../module_utils/module.ts';
import { packageRoot } from '../module_utils/package-root.ts';
import { PLAIN_TRAITS } from '../module_utils/traits.ts';
import { builtinModules, type DeclaredTraits, helmModules, kubernetesModules, operatorModules } from './traits.ts';

interface Family {
  readonly folder: string;
  readonly collection: string;
  /** The `module_defaults` groups of one of its modules. */
  groups(name: string): readonly string[];
  readonly modules: DeclaredTraits;
  /** Each folder is spelled out in its own import, so that the bundler can find the files. */
  load(name: string): Promise<{ default: ModuleDefinition }>;
}

const families: readonly Family[] = [
  {
    folder: 'kubernetes',
    collection: 'kubernetes.core',
    groups: (name) => (name === 'kubeconfig' ? [] : ['kubernetes.core.k8s']),
    modules: kubernetesModules,
    load: (name) => import(`./kubernetes/${name}.ts`),
  },
  {
    folder: 'kubernetes',
    collection: 'operator_sdk.util',
    groups: () => [],
    modules: operatorModules,
    load: (name) => import(`./kubernetes/${name}.ts`),
  },
  {
    folder: 'helm',
    collection: 'kubernetes.core',
    groups: (name) => (['helm', 'helm_info', 'helm_repository'].includes(name) ? ['kubernetes.core.helm'] : []),
    modules: helmModules,
    load: (name) => import(`./helm/${name}.ts`),
  },
  {
    folder: 'builtin',
    collection: 'ansible.builtin',
    groups: () => [],
    modules: builtinModules,
    load: (name) => import(`./builtin/${name}.ts`),
  },
];

function entryOf(family: Family, name: string, traits: DeclaredTraits[string]): ModuleEntry {
  // Every task asks for its module, and even an import of a loaded file takes a while.
  let loading: Promise<ModuleDefinition> | undefined;
  return {
    name,
    collection: family.collection,
    groups: family.groups(name),
    traits: { ...PLAIN_TRAITS, ...traits },
    docFile: join(packageRoot, 'modules', family.folder, `${name}.yml`),
    load: () => (loading ??= family.load(name).then((file) => file.default)),
  };
}

const entries: readonly ModuleEntry[] = families.flatMap((family) =>
  Object.entries(family.modules).map(([name, traits]) => entryOf(family, name, traits)),
);

/** Other collection names that Ansible routes to the same modules. */
const collectionAliases: Readonly<Record<string, readonly string[]>> = {
  'ansible.builtin': ['ansible.legacy'],
  'kubernetes.core': ['community.kubernetes', 'ansible.builtin', 'ansible.legacy'],
};

const formerNames: Readonly<Record<string, readonly string[]>> = { k8s_info: ['k8s_facts'], setup: ['gather_facts'] };

/** The shipped modules, and a user's own, which win a short name as they do in Ansible. */
export function createRegistry(userModules: readonly ModuleEntry[] = []): ModuleRegistry {
  const all = [...entries, ...userModules];
  const byName = new Map<string, ModuleEntry>();
  for (const entry of all) {
    for (const name of [entry.name, ...(formerNames[entry.name] ?? [])]) {
      byName.set(name, entry);
      for (const collection of [entry.collection, ...(collectionAliases[entry.collection] ?? [])]) {
        byName.set(`${collection}.${name}`, entry);
      }
    }
  }
  return { entries: all, find: (name) => byName.get(name) };
}
