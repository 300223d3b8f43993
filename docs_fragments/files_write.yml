options:
  backup:
    description: Keep the old content beside the file, under a name that holds the time.
    type: bool
    default: false
  validate:
    description:
      - A command that must accept the new content before it replaces the old. C(%s) stands for a file that holds it.
      - No shell is involved.
    type: str
