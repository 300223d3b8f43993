/** The type of each playbook keyword, and the line that an editor shows for it. */

export type KeywordType =
  | 'any'
  | 'bool'
  | 'conditions'
  | 'dict'
  | 'dicts'
  | 'list'
  | 'loop_control'
  | 'names'
  | 'number'
  | 'roles'
  | 'str'
  | 'tasks';

const REMOTE = 'Concerns SSH or a change of user, so it has no effect on a local host.';

export const KEYWORD_HELP: Readonly<Record<string, readonly [KeywordType, string]>> = {
  action: ['any', 'The module and its arguments, as one value.'],
  allow_duplicates: ['bool', 'Let the role run again with the same parameters.'],
  always: ['tasks', 'Tasks that run after the block, whether or not it failed.'],
  any_errors_fatal: ['bool', 'End the play for every host when one fails.'],
  apply: ['dict', 'Keywords for the included tasks.'],
  args: ['dict', "More of the module's options."],
  async: ['number', 'The seconds that the task may run in the background.'],
  become: ['bool', 'Run as another user. Accepted only when that is the current user.'],
  become_exe: ['str', REMOTE],
  become_flags: ['str', REMOTE],
  become_method: ['str', REMOTE],
  become_user: ['str', 'The user for `become`.'],
  block: ['tasks', 'Tasks that share keywords and error handling.'],
  break_when: ['conditions', 'End the loop after an item for which this holds.'],
  changed_when: ['conditions', 'Decides whether the task counts as changed.'],
  check_mode: ['bool', 'Force check mode on or off.'],
  collections: ['names', 'Collections in which short names are sought.'],
  connection: ['str', 'How the host is reached. Only `local` can run.'],
  debugger: ['any', "When Ansible's task debugger starts."],
  defaults_from: ['str', "The file to read from the role's defaults/."],
  delay: ['number', 'The seconds between retries.'],
  delegate_facts: ['bool', 'Give facts to the `delegate_to` host.'],
  delegate_to: ['str', 'The host that runs the task in place of the current one.'],
  depends_on: ['names', 'The ids of the tasks to wait for. The task runs side by side with the others.'],
  diff: ['bool', 'Force diffs on or off.'],
  environment: ['dicts', 'Environment variables for modules and the programs that they start.'],
  extended: ['bool', 'Set `ansible_loop` to facts about the loop.'],
  extended_allitems: ['bool', 'Include the whole list in `ansible_loop`.'],
  fact_path: ['str', 'The folder of custom facts.'],
  failed_when: ['conditions', 'Decides whether the task counts as failed.'],
  file: ['str', 'The file of tasks.'],
  force_handlers: ['bool', 'Run notified handlers even after a failure.'],
  gather_facts: ['bool', "Make the host's facts available."],
  gather_subset: ['names', 'The groups of facts to gather.'],
  gather_timeout: ['number', 'The seconds allowed for gathering facts.'],
  handlers: ['tasks', 'Tasks that run once, at the end, if a changed task notified them.'],
  handlers_from: ['str', "The file to read from the role's handlers/."],
  hosts: ['names', 'The hosts of the play, as a pattern or a list.'],
  id: ['names', 'A name by which `depends_on` can refer to this task.'],
  ignore_errors: ['bool', 'Go on after a failure.'],
  ignore_unreachable: ['bool', REMOTE],
  index_var: ['str', "The variable that holds the item's index."],
  label: ['any', 'What is shown for each item.'],
  listen: ['names', 'More names by which the handler can be notified.'],
  local_action: ['any', 'As `action`, delegated to localhost.'],
  loop: ['list', 'Run the task once for each item.'],
  loop_control: ['loop_control', 'Settings of the loop.'],
  loop_var: ['str', 'The variable that holds the item, in place of `item`.'],
  max_fail_percentage: ['number', 'End the play when more than this share of a batch has failed.'],
  module_defaults: ['dicts', 'Default options, by module or by `group/NAME`.'],
  name: ['any', 'The name.'],
  no_log: ['bool', "Hide the task's arguments and result."],
  notify: ['names', 'The handlers to run if the task changes something.'],
  order: ['str', 'The order of the hosts.'],
  pause: ['number', 'The seconds between items.'],
  poll: ['number', 'The seconds between checks on an `async` task.'],
  port: ['number', REMOTE],
  post_tasks: ['tasks', 'Tasks that run last.'],
  pre_tasks: ['tasks', 'Tasks that run before the roles.'],
  public: ['bool', "Show the role's variables to the rest of the play."],
  register: ['str', 'The variable that receives the result.'],
  remote_user: ['str', REMOTE],
  rescue: ['tasks', 'Tasks that run when the block fails.'],
  retries: ['number', 'How many times to try again.'],
  role: ['str', "The role's name or path."],
  roles: ['roles', 'The roles of the play.'],
  rolespec_validate: ['bool', "Check the role's arguments against its meta/argument_specs.yml."],
  run_once: ['bool', 'Run for one host, and give the result to all.'],
  serial: ['any', 'The size of each batch of hosts.'],
  strategy: ['str', 'How hosts move through the tasks.'],
  tags: ['names', 'Labels for `--tags` and `--skip-tags`.'],
  tasks: ['tasks', 'Tasks that run after the roles.'],
  tasks_from: ['str', "The file to read from the role's tasks/."],
  throttle: ['number', 'The most hosts that run the task at once.'],
  timeout: ['number', 'The seconds after which the task fails.'],
  until: ['conditions', 'Retry until this holds.'],
  user: ['str', REMOTE],
  validate_argspec: [
    'any',
    "Checks the play's variables against this spec of PLAYBOOK.meta.yml; true means the play's name.",
  ],
  vars: ['dicts', 'Variables.'],
  vars_files: ['names', 'Files of variables.'],
  vars_from: ['str', "The file to read from the role's vars/."],
  vars_prompt: ['dicts', 'Variables to ask for before the play.'],
  when: ['conditions', 'Run only if this holds. Each item of a list must hold.'],
};
