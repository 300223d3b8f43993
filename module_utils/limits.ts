const MEBIBYTE = 1024 * 1024;

/** Bounds on input, far above real use. docs/limits.md states them. */
export const limits = {
  /** A playbook, vars file, template, manifest, inventory or kubeconfig. */
  fileBytes: 64 * MEBIBYTE,
  /** Levels of nesting in YAML, JSON or a template. */
  nesting: 200,
  /** Lines and commas in one YAML text: a quick measure of the memory that its values will take. */
  yamlSeparators: 2_000_000,
  /** Roughly the bytes that aliases may add to one YAML text. */
  aliasExpansionBytes: 32 * MEBIBYTE,
  /** The stdout, or the stderr, of a program. */
  processOutputLength: 128 * MEBIBYTE,
  includeDepth: 100,
  /** Variables defined through one another, and macro calls. */
  variableDepth: 200,
  rangeLength: 1_000_000,
  /** Hosts that one name with ranges, such as `web[01:20]`, stands for. */
  hostRange: 10_000,
  templateOutputLength: 64 * MEBIBYTE,
} as const;
