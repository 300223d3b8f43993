/** Ansible's magic variables. Each is worked out when it is read. */
import { isIP } from 'node:net';
import { basename } from 'node:path';
import { remoteConnection } from '../../loader/local-hosts.ts';
import { DEFAULT_ANSIBLE_VERSION, hasOlderRules } from '../../loader/ansible-version.ts';
import { findProgram } from '../../module_utils/process.ts';
import { type Dict, dictFrom } from '../../module_utils/values.ts';
import { assembled, type OlderRules, ScopeView, type Source, type SourceDict } from '../../templating/index.ts';
import { type Host, hostNamed, type Run } from '../model.ts';
import type { Scope } from './scope.ts';

export type Magic = Readonly<Record<string, (scope: Scope) => Source | undefined>>;

export const DEFAULT_FORKS = 5;

const optionsOf = (scope: Scope): Scope['batch']['run']['options'] => scope.batch.run.options;
const python = (scope: Scope): string =>
  optionsOf(scope).worker?.python ?? findProgram('python3', optionsOf(scope).env) ?? '/usr/bin/python3';
const standing = (hosts: readonly Host[]): string[] =>
  hosts.filter(({ lost, unreachable }) => !lost && !unreachable).map(({ name }) => name);

/** The settings that templates follow, and that the `config` lookup can tell. */
export function settingsOf({ project, options }: Run): Dict {
  return {
    ...options.language,
    COLLECTIONS_PATHS: [...project.options.collectionsPath],
    CONFIG_FILE: options.configFile ?? null,
    DEFAULT_FORKS: options.forks ?? DEFAULT_FORKS,
    DEFAULT_ROLES_PATH: [...project.options.rolesPath],
  };
}

/** Set when the run follows ansible-core 2.18 or before. */
export function olderRulesOf({ options }: Run): OlderRules | undefined {
  if (!hasOlderRules(options.ansibleVersion)) return undefined;
  return options.language?.DEFAULT_JINJA2_NATIVE ? 'native' : 'literals';
}

function ansibleVersion(scope: Scope): Dict {
  const { minor, revision } = optionsOf(scope).ansibleVersion ?? DEFAULT_ANSIBLE_VERSION;
  const full = `2.${minor}.${revision}`;
  return { string: full, full, major: 2, minor, revision };
}

function facts({ host }: Scope): SourceDict | undefined {
  if (!host) return undefined;
  const short = (name: string): string => (name === 'ansible_local' ? name : name.replace(/^ansible_/, ''));
  return assembled(dictFrom([...host.facts].map(([name, value]) => [short(name), value])));
}

function hostvars(scope: Scope): SourceDict {
  const { batch } = scope;
  const view = (name: string): ScopeView => new ScopeView(() => scope.ofHost(hostNamed(batch.run, name)));
  const listed = new Set(batch.run.options.inventory.hostNames());
  const names = ['localhost', ...batch.hosts.map(({ name }) => name)];
  const views: SourceDict = assembled(dictFrom([...listed, ...names].map((name) => [name, view(name)])));
  // The implicit localhost can be asked for by any of its names, but is not listed.
  for (const name of names) Object.defineProperty(views, name, { enumerable: listed.has(name) });
  return views;
}

/** Also in `hostvars`. */
export const HOST_MAGIC: Magic = {
  inventory_hostname: ({ host }) => host?.name,
  inventory_hostname_short: ({ host }) => (host && isIP(host.name) ? host.name : host?.name.split('.')[0]),
  group_names: (scope) => scope.host && optionsOf(scope).inventory.groupNamesOf(scope.host.name),
  groups: (scope) => optionsOf(scope).inventory.groups(),
  ansible_facts: facts,
  playbook_dir: ({ batch }) => batch.play.folder,
  ansible_playbook_python: python,
  ansible_config_file: (scope) => optionsOf(scope).configFile ?? null,
  ansible_version: ansibleVersion,
  ansible_check_mode: ({ batch }) => batch.context.checkMode,
  ansible_diff_mode: (scope) => optionsOf(scope).diff ?? false,
  ansible_forks: (scope) => optionsOf(scope).forks ?? DEFAULT_FORKS,
  ansible_inventory_sources: (scope) => [...optionsOf(scope).inventory.sources],
  ansible_limit: (scope) => optionsOf(scope).limit,
  ansible_run_tags: (scope) => (optionsOf(scope).tags?.length ? [...(optionsOf(scope).tags ?? [])] : ['all']),
  ansible_skip_tags: (scope) => [...(optionsOf(scope).skipTags ?? [])],
  ansible_verbosity: (scope) => optionsOf(scope).verbosity ?? 0,
};

const parentRoles = ({ frame }: Scope, part: 'name' | 'path'): string[] | undefined =>
  frame && frame.roles.length > 1 && frame.roles[0]?.role.usedBy !== 'roles'
    ? frame.roles.slice(1).map(({ role }) => role[part])
    : undefined;

export const PLAY_MAGIC: Magic = {
  hostvars,
  ansible_play_name: ({ batch }) => batch.name,
  ansible_play_hosts_all: ({ batch }) => batch.allHosts.map(({ name }) => name),
  ansible_play_hosts: ({ batch }) => standing(batch.allHosts),
  ansible_play_batch: ({ batch }) => standing(batch.hosts),
  play_hosts: ({ batch }) => standing(batch.hosts),
  ansible_search_path: (scope) => [...scope.searchPath()],
  role_names: ({ batch }) => [...batch.roleNames.direct],
  ansible_play_role_names: ({ batch }) => [...batch.roleNames.direct],
  ansible_dependent_role_names: ({ batch }) => [...batch.roleNames.dependencies],
  ansible_role_names: ({ batch }) => [...new Set([...batch.roleNames.direct, ...batch.roleNames.dependencies])],
  role_name: ({ frame }) => {
    const role = frame?.roles[0]?.role;
    return role && (role.collection === undefined ? role.name : basename(role.path));
  },
  role_path: ({ frame }) => frame?.roles[0]?.role.path,
  ansible_role_name: ({ frame }) => frame?.roles[0]?.role.name,
  ansible_collection_name: ({ frame }) => frame?.roles[0] && (frame.roles[0].role.collection ?? null),
  ansible_parent_role_names: (scope) => parentRoles(scope, 'name'),
  ansible_parent_role_paths: (scope) => parentRoles(scope, 'path'),
};

function isRemote(scope: Scope, { name }: Host): boolean {
  const named =
    scope.declared('ansible_connection') ?? scope.frame?.keywords.connection?.value ?? optionsOf(scope).connection;
  return remoteConnection({ name, connection: typeof named === 'string' ? named : undefined }) !== undefined;
}

/** What Ansible supplies when the user has not. */
export const FALLBACKS: Magic = {
  ansible_host: ({ host }) => (host?.name === 'localhost' ? '127.0.0.1' : host?.name),
  ansible_connection: (scope) =>
    scope.frame?.keywords.connection?.value ??
    optionsOf(scope).connection ??
    optionsOf(scope).language?.DEFAULT_TRANSPORT,
  ansible_user: (scope) => scope.frame?.keywords.remote_user?.value ?? optionsOf(scope).connections?.user,
  ansible_python_interpreter: (scope) => (scope.host && isRemote(scope, scope.host) ? undefined : python(scope)),
  ansible_shell_executable: (scope) => optionsOf(scope).language?.DEFAULT_EXECUTABLE ?? '/bin/sh',
  environment: ({ frame }) => frame && assembled(frame.environments.map(({ value }) => value)),
};
