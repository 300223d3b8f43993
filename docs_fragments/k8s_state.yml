options:
  state:
    description: With V(present) the object is created or updated; with V(absent) it is deleted.
    type: str
    default: present
    choices: [absent, present]
  force:
    description: Replace an existing object with the definition, in place of patching it.
    type: bool
    default: false
