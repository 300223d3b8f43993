/** Ansible's keywords, by where each may be written. */

/** Handed down from plays, roles, blocks and imports to tasks. */
export const INHERITED_KEYWORDS = [
  'any_errors_fatal',
  'become',
  'become_exe',
  'become_flags',
  'become_method',
  'become_user',
  'check_mode',
  'connection',
  'delegate_facts',
  'delegate_to',
  'diff',
  'environment',
  'ignore_errors',
  'ignore_unreachable',
  'module_defaults',
  'no_log',
  'notify',
  'port',
  'remote_user',
  'run_once',
  'throttle',
  'timeout',
] as const;

export type InheritedKeyword = (typeof INHERITED_KEYWORDS)[number];

const COMMON = [...INHERITED_KEYWORDS, 'collections', 'debugger', 'name', 'tags', 'vars'];

export const PLAY_KEYWORDS: readonly string[] = [
  ...COMMON.filter((name) => !['delegate_facts', 'delegate_to', 'notify'].includes(name)),
  'fact_path',
  'force_handlers',
  'gather_facts',
  'gather_subset',
  'gather_timeout',
  'handlers',
  'hosts',
  'max_fail_percentage',
  'order',
  'post_tasks',
  'pre_tasks',
  'roles',
  'serial',
  'strategy',
  'tasks',
  'user',
  'validate_argspec',
  'vars_files',
  'vars_prompt',
];

export const ROLE_KEYWORDS: readonly string[] = [...COMMON.filter((name) => name !== 'notify'), 'role', 'when'];

export const BLOCK_KEYWORDS: readonly string[] = [...COMMON, 'always', 'block', 'rescue', 'when'];

export const TASK_KEYWORDS: readonly string[] = [
  ...COMMON,
  'action',
  'args',
  'async',
  'changed_when',
  'delay',
  'depends_on',
  'failed_when',
  'id',
  'local_action',
  'loop',
  'loop_control',
  'poll',
  'register',
  'retries',
  'until',
  'when',
];

export const HANDLER_KEYWORDS: readonly string[] = [...TASK_KEYWORDS, 'listen'];

/** A dynamic include takes only these; the others go under its `apply`. */
export const INCLUDE_KEYWORDS: readonly string[] = [
  'action',
  'args',
  'collections',
  'debugger',
  'id',
  'depends_on',
  'ignore_errors',
  'listen',
  'loop',
  'loop_control',
  'name',
  'no_log',
  'register',
  'run_once',
  'tags',
  'timeout',
  'vars',
  'when',
];

export const LOOP_CONTROL_KEYWORDS = [
  'break_when',
  'extended',
  'extended_allitems',
  'index_var',
  'label',
  'loop_var',
  'pause',
] as const;

export const META_ACTIONS = [
  'clear_facts',
  'clear_host_errors',
  'end_batch',
  'end_host',
  'end_play',
  'end_role',
  'flush_handlers',
  'noop',
  'refresh_inventory',
  'reset_connection',
] as const;

export type MetaAction = (typeof META_ACTIONS)[number];

const ROLE_OPTIONS = [
  'allow_duplicates',
  'defaults_from',
  'handlers_from',
  'name',
  'public',
  'role',
  'rolespec_validate',
  'tasks_from',
  'vars_from',
];

/** The actions that are part of the language, with their options. */
export const STRUCTURE_OPTIONS = {
  import_tasks: ['file'],
  include_tasks: ['file', 'apply'],
  import_role: ROLE_OPTIONS,
  include_role: [...ROLE_OPTIONS, 'apply'],
  meta: ['action'],
} as const satisfies Record<string, readonly string[]>;

export const STRATEGIES: readonly string[] = ['linear', 'free', 'host_pinned'];
