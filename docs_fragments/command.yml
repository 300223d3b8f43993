options:
  cmd: {description: The command. It may also follow the module's name directly., type: str}
  argv: {description: "The program and its arguments as a list, so that nothing needs quoting.", type: list, elements: str}
  chdir: {description: The folder to run in. By default it is the playbook's., type: path}
  creates: {description: Do not run if this path or wildcard pattern exists., type: path}
  removes: {description: Run only if this path or wildcard pattern exists., type: path}
  stdin: {description: Text for the command's standard input., type: str}
  stdin_add_newline: {description: End O(stdin) with a newline., type: bool, default: true}
  strip_empty_ends: {description: Drop the line ends that close the output., type: bool, default: true}
notes:
  - Output lines are reported as they come. An interrupt stops the command and everything that it started.
