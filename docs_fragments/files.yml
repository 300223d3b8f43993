options:
  mode:
    description:
      - The permissions, in octal such as V("0644") or as clauses of chmod such as V(u=rw,go=r). Quote an octal mode.
      - Without it, an existing file keeps its mode and a new one follows the umask.
    type: raw
  owner: {description: "The owning user, by name or number.", type: str}
  group: {description: "The owning group, by name or number.", type: str}
  unsafe_writes:
    description:
      - Overwrite a file in place when it cannot be replaced in one step, as with a file mounted into a container.
      - Also read from C(ANSIBLE_UNSAFE_WRITES).
    type: bool
    default: false
  attributes: {description: Not supported. A task that gives it fails., type: str, aliases: [attr]}
  selevel: {description: Not supported. A task that gives it fails., type: str}
  serole: {description: Not supported. A task that gives it fails., type: str}
  setype: {description: Not supported. A task that gives it fails., type: str}
  seuser: {description: Not supported. A task that gives it fails., type: str}
