namePrefix: blue-
configMapGenerator:
  - {name: settings, literals: [colour=blue]}
