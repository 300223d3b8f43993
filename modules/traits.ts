/** The traits of the shipped modules. They stand apart from the modules' code, which is loaded only for a run. */
import type { ModuleTraits } from '../module_utils/traits.ts';

export type DeclaredTraits = Readonly<Record<string, Partial<ModuleTraits>>>;

const command = { opaque: true, runsCommand: true, runsWithoutAnsible: true, writes: ['creates'] } as const;

function isReadRequest({ method, dest }: Readonly<Record<string, unknown>>): boolean {
  return !dest && (typeof method !== 'string' || /^(?:GET|HEAD|OPTIONS)$/i.test(method));
}

export const builtinModules: DeclaredTraits = {
  add_host: { runsOn: 'play', runsOnce: true, barrier: true, sets: 'inventory' },
  assemble: { reads: ['src'], writes: ['dest'] },
  assert: { keepsReadAhead: true, runsOn: 'play', asserts: true, expressions: ['that'] },
  async_status: {},
  blockinfile: { writes: ['path', 'dest'] },
  command,
  copy: { reads: ['src'], writes: ['dest'], finds: { option: 'src', folder: 'files' } },
  debug: { keepsReadAhead: true, runsOn: 'play', prints: true, expressions: ['var'] },
  fail: { runsOn: 'play', asserts: true },
  fetch: { runsWithoutAnsible: true, reads: ['src'], writes: ['dest'] },
  file: { writes: ['path', 'dest'] },
  find: {},
  get_url: { writes: ['dest'] },
  group_by: { runsOn: 'play', barrier: true, sets: 'inventory' },
  include_vars: {
    keepsReadAhead: true,
    runsOn: 'play',
    barrier: true,
    sets: 'files',
    finds: { option: 'file', folder: 'vars' },
  },
  lineinfile: { writes: ['path', 'dest'] },
  pause: { runsOn: 'play', runsOnce: true, barrier: true },
  ping: { runsWithoutAnsible: true },
  raw: { ...command, writes: [] },
  replace: { writes: ['path', 'dest'] },
  script: command,
  set_fact: { keepsReadAhead: true, runsOn: 'play', barrier: true, sets: 'options' },
  set_stats: { runsOn: 'play' },
  setup: { barrier: true },
  shell: { ...command, defaultsFrom: { executable: 'ansible_shell_executable' } },
  slurp: { reads: ['src'] },
  stat: {},
  template: { reads: ['src'], writes: ['dest'], finds: { option: 'src', folder: 'templates' } },
  tempfile: { writes: ['path'] },
  unarchive: { reads: ['src'], writes: ['dest', 'creates'] },
  uri: { reads: ['src'], writes: ['dest', 'creates'], onlyReads: isReadRequest },
  validate_argument_spec: { keepsReadAhead: true, runsOn: 'play', asserts: true },
  wait_for: { onlyReads: () => true },
};

export const kubernetesModules: DeclaredTraits = {
  k8s: {
    keepsReadAhead: true,
    creates: 'manifests',
    reads: ['src'],
    finds: { option: 'template', folder: 'templates' },
  },
  k8s_cluster_info: {},
  k8s_cp: {},
  k8s_drain: {},
  k8s_exec: {},
  k8s_info: {},
  k8s_json_patch: {},
  k8s_log: {},
  k8s_restart: {},
  k8s_rollback: {},
  k8s_scale: { reads: ['src'] },
  k8s_service: { creates: 'Service', reads: ['src'] },
  k8s_taint: {},
  kubeconfig: { writes: ['path', 'dest'] },
};

export const operatorModules: DeclaredTraits = {
  k8s_event: { creates: 'Event' },
  k8s_status: {},
  osdk_metric: {},
  requeue_after: { runsOn: 'play' },
};

export const helmModules: DeclaredTraits = {
  helm: { creates: 'release', reads: ['values_files', 'chart_ref'] },
  helm_info: {},
  helm_plugin: {},
  helm_plugin_info: {},
  helm_pull: { writes: ['destination'] },
  helm_registry_auth: {},
  helm_repository: {},
  helm_template: { reads: ['values_files', 'chart_ref'], writes: ['output_dir'] },
};
