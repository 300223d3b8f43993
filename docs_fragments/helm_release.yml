options:
  release_name:
    description: The name of the release.
    type: str
    required: true
    aliases: [name]
  release_namespace:
    description: The namespace that the release lives in.
    type: str
    required: true
    aliases: [namespace]
