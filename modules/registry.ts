import { join } from 'node:path';
import type { ModuleDefinition, ModuleEntry, ModuleRegistry } from '../module_utils/module.ts';
import { packageRoot } from '../module_utils/package-root.ts';

interface Family {
  readonly folder: string;
  readonly collection: string;
  /** The `module_defaults` groups of one of its modules. */
  groups(name: string): readonly string[];
  readonly names: string;
  /** Each folder is spelled out in its own import, so that the bundler can find the files. */
  load(name: string): Promise<{ default: ModuleDefinition }>;
}

const families: readonly Family[] = [
  {
    folder: 'kubernetes',
    collection: 'kubernetes.core',
    groups: () => ['kubernetes.core.k8s'],
    names: `k8s k8s_cluster_info k8s_cp k8s_drain k8s_exec k8s_info k8s_json_patch k8s_log k8s_rollback k8s_scale
      k8s_service k8s_taint`,
    load: (name) => import(`./kubernetes/${name}.ts`),
  },
  {
    folder: 'helm',
    collection: 'kubernetes.core',
    groups: (name) => (['helm', 'helm_info', 'helm_repository'].includes(name) ? ['kubernetes.core.helm'] : []),
    names: 'helm helm_info helm_plugin helm_plugin_info helm_pull helm_registry_auth helm_repository helm_template',
    load: (name) => import(`./helm/${name}.ts`),
  },
  {
    folder: 'builtin',
    collection: 'ansible.builtin',
    groups: () => [],
    names: `add_host assert async_status blockinfile command copy debug fail fetch file find get_url group_by include_vars
      lineinfile pause replace set_fact setup shell slurp stat template tempfile unarchive uri wait_for`,
    load: (name) => import(`./builtin/${name}.ts`),
  },
];

const entries: readonly ModuleEntry[] = families.flatMap((family) =>
  family.names.split(/\s+/).map((name) => ({
    name,
    collection: family.collection,
    groups: family.groups(name),
    docFile: join(packageRoot, 'modules', family.folder, `${name}.yml`),
    load: async () => (await family.load(name)).default,
  })),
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
