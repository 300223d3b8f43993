import { RunbookError } from './errors.ts';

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
  /** The same measure for JSON, which takes less: its commas and brackets. */
  jsonSeparators: 5_000_000,
  /** A file that is edited or searched line by line. */
  fileLines: 2_000_000,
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

/** Counts without splitting, since it is the pieces that would exhaust the memory. `separator` has the `g` flag. */
export function hasMoreThan(most: number, separator: RegExp, text: string): boolean {
  if (text.length <= most) return false;
  for (let count = 0; count <= most; count++) if (!separator.test(text)) return false;
  return true;
}

export function refuseTooManyLines(text: string): void {
  if (!hasMoreThan(limits.fileLines, /\r\n?|\n/g, text)) return;
  throw new RunbookError(`The file has more than the limit of ${limits.fileLines.toLocaleString('en-US')} lines`);
}
