options:
  resource_definition:
    description:
      - The objects, as a map, as YAML text with any number of documents, or as a list of either.
      - Empty documents are dropped, and a C(List) stands for its items.
    type: manifests
    aliases: [definition, inline]
  src:
    description: The path or URL of a YAML or JSON file with any number of documents. It is not templated.
    type: path
