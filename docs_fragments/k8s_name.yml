options:
  api_version:
    description:
      - The API version, such as V(apps/v1). One without a group is sought in every group, the core one first.
      - A definition's own C(apiVersion) wins.
    type: str
    default: v1
    aliases: [api, version]
  kind:
    description: The kind, or its plural, singular or short name. A definition's own C(kind) wins.
    type: str
  name:
    description: The name of the object. A definition's own C(metadata.name) wins.
    type: str
  namespace:
    description: The namespace of the object. A definition's own C(metadata.namespace) wins.
    type: str
