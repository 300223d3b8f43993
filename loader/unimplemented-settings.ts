const ON = /^(?:true|yes|on|y|t|1)$/i;
const OFF = /^(?:false|no|off|n|f|0)$/i;
const NEVER = /^$/;

/**
 * Ansible's settings that change what a run does and that runbook does not implement, each with its variable and the
 * values that mean what runbook does anyway. Those that only change the look of the output, or tune speed, are not here.
 */
export const UNIMPLEMENTED_SETTINGS: readonly (readonly [name: string, variable: string, harmless: RegExp])[] = [
  ['defaults.allow_embedded_templates', 'ANSIBLE_ALLOW_EMBEDDED_TEMPLATES', ON],
  ['defaults.allow_unsafe_lookups', 'ANSIBLE_ALLOW_UNSAFE_LOOKUPS', OFF],
  [
    'defaults.callback_whitelist',
    'ANSIBLE_CALLBACK_WHITELIST',
    /^(?:(?:ansible\.posix\.)?(?:profile_\w+|timer)|[\s,])*$/,
  ],
  [
    'defaults.callbacks_enabled',
    'ANSIBLE_CALLBACKS_ENABLED',
    /^(?:(?:ansible\.posix\.)?(?:profile_\w+|timer)|[\s,])*$/,
  ],
  ['defaults.duplicate_dict_key', 'ANSIBLE_DUPLICATE_YAML_DICT_KEY', /^(?:warn|ignore)$/],
  ['defaults.enable_task_debugger', 'ANSIBLE_ENABLE_TASK_DEBUGGER', OFF],
  ['defaults.error_on_undefined_vars', 'ANSIBLE_ERROR_ON_UNDEFINED_VARS', ON],
  ['defaults.fact_caching', 'ANSIBLE_CACHE_PLUGIN', /^(?:ansible\.builtin\.)?(?:memory|jsonfile)$/],
  ['defaults.facts_modules', 'ANSIBLE_FACTS_MODULES', /^(?:smart|(?:ansible\.\w+\.)?setup)$/],
  ['defaults.force_valid_group_names', 'ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS', /^(?:never|ignore)$/],
  ['defaults.invalid_task_attribute_failed', 'ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED', ON],
  ['defaults.null_representation', 'ANSIBLE_NULL_REPRESENTATION', NEVER],
  ['defaults.plugin_filters_cfg', 'ANSIBLE_PLUGIN_FILTERS_CFG', NEVER],
  ['defaults.poll_interval', 'ANSIBLE_POLL_INTERVAL', /^[1-9]\d*$/],
  ['defaults.retry_files_enabled', 'ANSIBLE_RETRY_FILES_ENABLED', OFF],
  ['defaults.vars_plugins_enabled', 'ANSIBLE_VARS_ENABLED', /^(?:ansible\.builtin\.)?host_group_vars$/],
  ['defaults.vault_id_match', 'ANSIBLE_VAULT_ID_MATCH', OFF],
  ['defaults.yaml_valid_extensions', 'ANSIBLE_YAML_FILENAME_EXT', NEVER],
  ['inventory.host_pattern_mismatch', 'ANSIBLE_HOST_PATTERN_MISMATCH', /^(?:warning|ignore)$/],
  ['inventory.ignore_extensions', 'ANSIBLE_INVENTORY_IGNORE', NEVER],
  ['inventory.ignore_patterns', 'ANSIBLE_INVENTORY_IGNORE_REGEX', NEVER],
  ['defaults.inventory_ignore_extensions', 'ANSIBLE_INVENTORY_IGNORE', NEVER],
  ['defaults.inventory_ignore_patterns', 'ANSIBLE_INVENTORY_IGNORE_REGEX', NEVER],
  ['jinja2.dont_type_filters', 'ANSIBLE_STRING_TYPE_FILTERS', NEVER],
];
