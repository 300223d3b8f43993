module: async_status
short_description: Check on a background task
description:
  - Tells whether a task started with C(async) and C(poll=0) has finished and, once it has, gives its result.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  jid:
    description: The C(ansible_job_id) in the result of the task that started it, in this run.
    type: str
    required: true
  mode:
    description: V(cleanup) forgets the result. It does not stop the task.
    type: str
    choices: [cleanup, status]
    default: status
examples: |
  - name: Wait for the migration
    async_status:
      jid: "{{ migration.ansible_job_id }}"
    register: job
    until: job is finished
    retries: 60
returns:
  ansible_job_id: {description: The id of the task., returned: always, type: str}
  started: {description: Whether it has started., returned: always, type: bool}
  finished: {description: Whether it has ended., returned: always, type: bool}
  erased: {description: The id that was forgotten., returned: with O(mode=cleanup), type: str}
  <key>: {description: Each key of the result of the task itself., returned: when it has finished, type: raw}
