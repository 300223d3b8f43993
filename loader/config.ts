import { dirname, join, resolve } from 'node:path';
import { type Position, RunbookError } from '../module_utils/errors.ts';
import { type Environment, expandPath, homeFolder, isFile, isFolder, readText } from '../module_utils/files.ts';
import { limits } from '../module_utils/limits.ts';
import { convert } from '../module_utils/spec/convert.ts';
import { type ConnectionSettings, readConnectionSettings } from './connection-settings.ts';
import type { FactCacheSettings } from './fact-cache.ts';
import { UNIMPLEMENTED_SETTINGS } from './unimplemented-settings.ts';

/** What runbook takes from ansible.cfg and the ANSIBLE_ variables. Paths are absolute. */
export interface Config {
  readonly file: string | undefined;
  readonly inventory: readonly string[];
  readonly rolesPath: readonly string[];
  readonly collectionsPath: readonly string[];
  /** The folders of Python modules. */
  readonly modulePath: readonly string[];
  readonly connections: ConnectionSettings;
  readonly vaultPasswordFile: string | undefined;
  /** As for `--vault-id`. */
  readonly vaultIds: readonly string[];
  readonly askVaultPass: boolean;
  readonly forks: number | undefined;
  readonly forceHandlers: boolean;
  readonly diff: boolean;
  readonly tags: readonly string[];
  readonly skipTags: readonly string[];
  readonly verbosity: number;
  readonly factCache: FactCacheSettings | undefined;
  readonly logPath: string | undefined;
  readonly language: LanguageSettings;
  /** Of the settings that would change a run under Ansible, and do nothing here. */
  readonly warnings: readonly { readonly message: string; readonly position: Position | undefined }[];
}

/** Settings that change what a playbook means, under the names that the `config` lookup has for them. */
export interface LanguageSettings {
  readonly ALLOW_BROKEN_CONDITIONALS: boolean;
  readonly ANY_ERRORS_FATAL: boolean;
  readonly DEFAULT_BECOME: boolean;
  readonly DEFAULT_BECOME_USER: string;
  readonly DEFAULT_EXECUTABLE: string;
  readonly DEFAULT_GATHERING: string;
  readonly DEFAULT_HASH_BEHAVIOUR: string;
  readonly DEFAULT_JINJA2_NATIVE: boolean;
  readonly DEFAULT_MANAGED_STR: string | null;
  readonly DEFAULT_NO_LOG: boolean;
  readonly DEFAULT_PRIVATE_ROLE_VARS: boolean;
  readonly DEFAULT_REMOTE_USER: string | null;
  readonly DEFAULT_STRATEGY: string;
  readonly DEFAULT_TRANSPORT: string;
  readonly ERROR_ON_MISSING_HANDLER: boolean;
  readonly INJECT_FACTS_AS_VARS: boolean;
  readonly PLAYBOOK_VARS_ROOT: string;
  readonly SHOW_CUSTOM_STATS: boolean;
  readonly TASK_TIMEOUT: number;
}

interface Setting {
  readonly text: string;
  /** The folder that a relative path in it starts from. */
  readonly base: string;
  readonly line?: number;
}

/** Settings that change what a playbook does, with the one value that runbook implements. */
const fixedSettings = [
  ['defaults.precedence', 'ANSIBLE_PRECEDENCE', /^$/],
  // Jinja's own extensions only add tags, and one that runbook lacks is refused where it is used.
  ['defaults.jinja2_extensions', 'ANSIBLE_JINJA2_EXTENSIONS', /^(?:jinja2\.ext\.\w+\b|[\s,])*$/],
] as const;

const SECONDS_IN_A_DAY = 86_400;

function findConfigFile(cwd: string, env: Environment): string | undefined {
  const named = env.ANSIBLE_CONFIG ? resolve(cwd, expandPath(env.ANSIBLE_CONFIG, env)) : undefined;
  return [
    ...(named === undefined ? [] : [isFolder(named) ? join(named, 'ansible.cfg') : named]),
    join(cwd, 'ansible.cfg'),
    join(homeFolder(env), '.ansible.cfg'),
    '/etc/ansible/ansible.cfg',
  ].find(isFile);
}

/** Settings by `section.key`. */
function readSettings(file: string): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  let section: string | undefined;
  let last: { name: string; indent: number } | undefined;
  for (const [index, written] of readText(file, limits.settingsBytes)
    .split(/\r\n?|\n/)
    .entries()) {
    const line = written.replace(/(?:^|\s)[;#].*/, '').trim();
    if (line === '') continue;
    const indent = written.search(/\S/);
    const continued = last && indent > last.indent ? settings.get(last.name) : undefined;
    const header = /^\[([^\]]+)\]/.exec(line);
    const sign = line.search(/[=:]/);
    if (last && continued) settings.set(last.name, { ...continued, text: `${continued.text}\n${line}` });
    else if (header) [section, last] = [header[1], undefined];
    else if (sign > 0 && section !== undefined) {
      last = { name: `${section}.${line.slice(0, sign).trim().toLowerCase()}`, indent };
      const text = line
        .slice(sign + 1)
        .trim()
        .replace(/^(["'])(.*)\1$/, '$2');
      settings.set(last.name, { text, base: dirname(file), line: index + 1 });
    } else {
      throw new RunbookError(section === undefined ? 'Expected a section such as [defaults]' : 'Expected key = value', {
        position: { file, line: index + 1, column: indent + 1 },
      });
    }
  }
  return settings;
}

export function readConfig(cwd: string, env: Environment): Config {
  const file = findConfigFile(cwd, env);
  const settings = file === undefined ? new Map<string, Setting>() : readSettings(file);

  function read<T>(
    name: string,
    variable: string,
    parse: (text: string, toPath: (path: string) => string) => T,
  ): T | undefined {
    const fromEnv = env[variable];
    const setting = fromEnv ? { text: fromEnv, base: cwd } : settings.get(name);
    if (!setting?.text) return undefined;
    try {
      return parse(setting.text, (path) => resolve(setting.base, expandPath(path, env)));
    } catch (cause) {
      if (!(cause instanceof RunbookError)) throw cause;
      const position = file !== undefined && setting.line ? { file, line: setting.line, column: 1 } : undefined;
      throw new RunbookError(`${position ? name.replace(/.*\./, '') : variable}: ${cause.message}`, {
        position,
        cause,
      });
    }
  }
  const split = (text: string, at: string): string[] =>
    text
      .split(at)
      .map((part) => part.trim())
      .filter(Boolean);
  const paths = (name: string, variable: string, at: string): string[] | undefined =>
    read(name, variable, (text, toPath) => split(text, at).map(toPath));
  const flag = (name: string, variable: string, fallback = false): boolean =>
    read(name, variable, (text) => convert('bool', text)) ?? fallback;

  const word = (name: string, variable: string, implemented = /.+/): string | undefined =>
    read(name, variable, (text) => {
      const [found] = implemented.exec(text) ?? [];
      if (found === undefined) throw new RunbookError(`runbook does not support the value '${text}'`);
      return found;
    });

  function factCache(): FactCacheSettings | undefined {
    if (!word('defaults.fact_caching', 'ANSIBLE_CACHE_PLUGIN')?.endsWith('jsonfile')) return undefined;
    const folder = read('defaults.fact_caching_connection', 'ANSIBLE_CACHE_PLUGIN_CONNECTION', (text, toPath) =>
      toPath(text),
    );
    if (folder === undefined)
      throw new RunbookError('fact_caching = jsonfile needs a folder in fact_caching_connection');
    const timeout = read('defaults.fact_caching_timeout', 'ANSIBLE_CACHE_PLUGIN_TIMEOUT', (text) =>
      convert('int', text),
    );
    const prefix = word('defaults.fact_caching_prefix', 'ANSIBLE_CACHE_PLUGIN_PREFIX') ?? '';
    return { folder, prefix, timeoutSeconds: timeout ?? SECONDS_IN_A_DAY };
  }

  for (const [name, variable, implemented] of fixedSettings) word(name, variable, implemented);
  const home = env.ANSIBLE_HOME ?? join(homeFolder(env), '.ansible');
  return {
    file,
    inventory: paths('defaults.inventory', 'ANSIBLE_INVENTORY', ',') ?? ['/etc/ansible/hosts'].filter(isFile),
    rolesPath: paths('defaults.roles_path', 'ANSIBLE_ROLES_PATH', ':') ?? [
      join(home, 'roles'),
      '/usr/share/ansible/roles',
      '/etc/ansible/roles',
    ],
    collectionsPath: paths('defaults.collections_path', 'ANSIBLE_COLLECTIONS_PATH', ':') ??
      paths('defaults.collections_paths', 'ANSIBLE_COLLECTIONS_PATHS', ':') ?? [
        join(home, 'collections'),
        '/usr/share/ansible/collections',
      ],
    modulePath: paths('defaults.library', 'ANSIBLE_LIBRARY', ':') ?? [
      join(home, 'plugins/modules'),
      '/usr/share/ansible/plugins/modules',
    ],
    connections: readConnectionSettings(read),
    vaultPasswordFile: read('defaults.vault_password_file', 'ANSIBLE_VAULT_PASSWORD_FILE', (text, toPath) =>
      toPath(text),
    ),
    vaultIds: read('defaults.vault_identity_list', 'ANSIBLE_VAULT_IDENTITY_LIST', (text) => split(text, ',')) ?? [],
    askVaultPass: flag('defaults.ask_vault_pass', 'ANSIBLE_ASK_VAULT_PASS'),
    forks: read('defaults.forks', 'ANSIBLE_FORKS', (text) => convert('int', text)),
    forceHandlers: flag('defaults.force_handlers', 'ANSIBLE_FORCE_HANDLERS'),
    diff: flag('diff.always', 'ANSIBLE_DIFF_ALWAYS'),
    tags: read('tags.run', 'ANSIBLE_RUN_TAGS', (text) => split(text, ',')) ?? [],
    skipTags: read('tags.skip', 'ANSIBLE_SKIP_TAGS', (text) => split(text, ',')) ?? [],
    verbosity: read('defaults.verbosity', 'ANSIBLE_VERBOSITY', (text) => convert('int', text)) ?? 0,
    factCache: factCache(),
    logPath: read('defaults.log_path', 'ANSIBLE_LOG_PATH', (text, toPath) => toPath(text)),
    warnings: UNIMPLEMENTED_SETTINGS.flatMap(([name, variable, harmless]) => {
      const text = word(name, variable);
      if (text === undefined || harmless.test(text)) return [];
      const line = env[variable] ? undefined : settings.get(name)?.line;
      const position = file !== undefined && line ? { file, line, column: 1 } : undefined;
      return {
        message: `${position ? name.replace(/.*\./, '') : variable} = ${text} has no effect in runbook`,
        position,
      };
    }),
    language: {
      ALLOW_BROKEN_CONDITIONALS: flag('defaults.allow_broken_conditionals', 'ANSIBLE_ALLOW_BROKEN_CONDITIONALS'),
      ANY_ERRORS_FATAL: flag('defaults.any_errors_fatal', 'ANSIBLE_ANY_ERRORS_FATAL'),
      DEFAULT_BECOME: flag('privilege_escalation.become', 'ANSIBLE_BECOME'),
      DEFAULT_BECOME_USER: word('privilege_escalation.become_user', 'ANSIBLE_BECOME_USER') ?? 'root',
      DEFAULT_EXECUTABLE: word('defaults.executable', 'ANSIBLE_EXECUTABLE') ?? '/bin/sh',
      DEFAULT_GATHERING: word('defaults.gathering', 'ANSIBLE_GATHERING', /^(?:implicit|explicit|smart)$/) ?? 'implicit',
      DEFAULT_HASH_BEHAVIOUR:
        word('defaults.hash_behaviour', 'ANSIBLE_HASH_BEHAVIOUR', /^(?:replace|merge)$/) ?? 'replace',
      DEFAULT_JINJA2_NATIVE: flag('defaults.jinja2_native', 'ANSIBLE_JINJA2_NATIVE'),
      DEFAULT_MANAGED_STR: settings.get('defaults.ansible_managed')?.text ?? null,
      DEFAULT_NO_LOG: flag('defaults.no_log', 'ANSIBLE_NO_LOG'),
      DEFAULT_PRIVATE_ROLE_VARS: flag('defaults.private_role_vars', 'ANSIBLE_PRIVATE_ROLE_VARS'),
      DEFAULT_REMOTE_USER: word('defaults.remote_user', 'ANSIBLE_REMOTE_USER') ?? null,
      // Mitogen's strategies, such as mitogen_linear, differ from these only in how they connect.
      DEFAULT_STRATEGY: word('defaults.strategy', 'ANSIBLE_STRATEGY', /(?:linear|free|host_pinned)$/) ?? 'linear',
      DEFAULT_TRANSPORT: word('defaults.transport', 'ANSIBLE_TRANSPORT') ?? 'ssh',
      ERROR_ON_MISSING_HANDLER: flag('defaults.error_on_missing_handler', 'ANSIBLE_ERROR_ON_MISSING_HANDLER', true),
      INJECT_FACTS_AS_VARS: flag('defaults.inject_facts_as_vars', 'ANSIBLE_INJECT_FACT_VARS', true),
      PLAYBOOK_VARS_ROOT:
        word('defaults.playbook_vars_root', 'ANSIBLE_PLAYBOOK_VARS_ROOT', /^(?:top|bottom|all)$/) ?? 'top',
      SHOW_CUSTOM_STATS: flag('defaults.show_custom_stats', 'ANSIBLE_SHOW_CUSTOM_STATS'),
      TASK_TIMEOUT: read('defaults.task_timeout', 'ANSIBLE_TASK_TIMEOUT', (text) => convert('int', text)) ?? 0,
    },
  };
}
