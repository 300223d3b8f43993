const MEBIBYTE = 1024 * 1024;

/** Bounds on input, far above real use. docs/limits.md states them. */
export const limits = {
  /** A file that is read whole. */
  fileBytes: 64 * MEBIBYTE,
  /** A file of settings or docs, whose parser needs far more memory than its size. */
  settingsBytes: MEBIBYTE,
  /** Names, literals, operators and tags in one template. */
  templateTokens: 500_000,
  /** Levels of nesting in YAML, JSON or a template, and of groups in an inventory. */
  nesting: 200,
  /** Lines, commas and brackets in one YAML text: a quick measure of the memory that its values will take. */
  yamlSeparators: 500_000,
  /** Roughly the bytes that aliases may add to one YAML text. */
  aliasExpansionBytes: 32 * MEBIBYTE,
  /** The stdout, or the stderr, of a program. */
  processOutputLength: 128 * MEBIBYTE,
  processOutputLines: 5_000_000,
  includeDepth: 100,
  /** Variables defined through one another, and macro calls. */
  variableDepth: 200,
  rangeLength: 1_000_000,
  /** Hosts that one name with ranges, such as `web[01:20]`, stands for. */
  hostRange: 10_000,
  inventoryHosts: 100_000,
  templateOutputLength: 64 * MEBIBYTE,
} as const;
