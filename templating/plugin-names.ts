/** The plugins that live in another collection than ansible.builtin. */
const COLLECTIONS = new Map([
  ...'cartesian dict dict_kv filetree flattened groupby_as_dict json_query lists_mergeby random_string version_sort'
    .split(' ')
    .map((name): [string, string[]] => [name, ['community.general']]),
  ['index_of', ['ansible.utils']],
  ['k8s_config_resource_name', ['kubernetes.core', 'community.kubernetes']],
  ['k8s', ['kubernetes.core', 'community.kubernetes']],
  ['kustomize', ['kubernetes.core', 'community.kubernetes']],
]);

/** The name without its collection, if that is the right one. */
export function shortName(name: string): string {
  const dot = name.lastIndexOf('.');
  if (dot < 0) return name;
  const short = name.slice(dot + 1);
  const homes = ['ansible.builtin', 'ansible.legacy', ...(COLLECTIONS.get(short) ?? [])];
  return homes.includes(name.slice(0, dot)) ? short : name;
}
