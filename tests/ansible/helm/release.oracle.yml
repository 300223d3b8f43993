varies:
  - {task: Install, paths: [stdout, stdout_lines]}
  - {task: Upgrade with reused values, paths: [stdout, stdout_lines]}
differences:
  - {task: Install, paths: [command], row: '`command` of the Helm modules'}
  - {task: Upgrade with reused values, paths: [command], row: '`command` of the Helm modules'}
  - {task: Uninstall and keep the history, paths: [command], row: '`command` of the Helm modules'}
  - {task: Render, paths: [command], row: '`command` of the Helm modules'}
  - {task: Install, paths: [workloads, drift], row: Extra results of `helm`}
  - {task: Install again, paths: [workloads, drift], row: Extra results of `helm`}
  - {task: Upgrade with reused values, paths: [workloads, drift], row: Extra results of `helm`}
  - {task: Uninstall and keep the history, paths: [kept], row: Extra results of `helm`}
