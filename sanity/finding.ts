import { errorMessage, type Position, RunbookError } from '../module_utils/errors.ts';

export interface Finding {
  readonly code: string;
  readonly severity: 'error' | 'warning';
  readonly position: Position;
  readonly message: string;
}

/** Every code of `runbook sanity`. */
export const SANITY_CODES = [
  'ansible-module-not-initialized',
  'attributes-check-mode',
  'attributes-check-mode-details',
  'bad-return-value-key',
  'doc-choices-do-not-match-spec',
  'doc-choices-incompatible-type',
  'doc-default-does-not-match-spec',
  'doc-default-incompatible-type',
  'doc-elements-invalid',
  'doc-elements-mismatch',
  'doc-fragment-error',
  'doc-missing-type',
  'doc-required-mismatch',
  'doc-type-does-not-match-spec',
  'documentation-error',
  'documentation-syntax-error',
  'implied-parameter-type-mismatch',
  'import-error',
  'incompatible-choices',
  'incompatible-default-type',
  'invalid-ansiblemodule-schema',
  'invalid-argument-name',
  'invalid-argument-spec',
  'invalid-documentation',
  'invalid-documentation-markup',
  'invalid-documentation-options',
  'invalid-examples',
  'invalid-ignore',
  'missing-doc-fragment',
  'missing-documentation',
  'missing-examples',
  'missing-return',
  'missing-return-legacy',
  'missing-suboption-docs',
  'mutually_exclusive-collision',
  'mutually_exclusive-type',
  'mutually_exclusive-unknown',
  'no-default-for-required-parameter',
  'no-log-needed',
  'no-modules',
  'nonexistent-parameter-documented',
  'option-equal-up-to-casing',
  'parameter-alias-repeated',
  'parameter-alias-self',
  'parameter-documented-aliases-differ',
  'parameter-documented-multiple-times',
  'parameter-invalid',
  'parameter-invalid-elements',
  'parameter-list-no-elements',
  'parameter-state-invalid-choice',
  'parameter-type-not-in-doc',
  'python-syntax-error',
  'required_by-collision',
  'required_by-unknown',
  'required_if-is_one_of-type',
  'required_if-key-in-requirements',
  'required_if-requirements-collision',
  'required_if-requirements-type',
  'required_if-requirements-unknown',
  'required_if-unknown-key',
  'required_if-value-type',
  'required_one_of-collision',
  'required_one_of-type',
  'required_one_of-unknown',
  'required_together-collision',
  'required_together-type',
  'required_together-unknown',
  'return-fragment-error',
  'return-syntax-error',
  'stale-ignore',
  'undocumented-parameter',
] as const;

export type SanityCode = (typeof SANITY_CODES)[number];

/** The keys and indexes that lead to a value. */
export type Path = readonly string[];

/** What a rule found. Its path starts at the root of the module's declaration, or of its docs. */
export interface Fault {
  readonly code: SanityCode;
  readonly in: 'spec' | 'docs';
  readonly path: Path;
  readonly message: string;
  /** The dotted name of the option at fault, which an ignore entry may give. */
  readonly option?: string | undefined;
  /** Given when it is more exact than the path. */
  readonly position?: Position | undefined;
  /** An error, unless it is given. */
  readonly severity?: Finding['severity'];
  /** ansible-test would not raise it, so a Python module gets it only with `--strict`. */
  readonly extra?: boolean;
}

export type Faults = Iterable<Fault>;

export function extra(fault: Fault, isExtra = true): Fault {
  return { ...fault, extra: isExtra };
}

export function startOf(file: string): Position {
  return { file, line: 1, column: 1 };
}

/** In order of file and line, without repeats: a file that is included twice is checked twice. */
export function tidy(findings: readonly Finding[]): Finding[] {
  const unique = new Map(findings.map((one) => [JSON.stringify([one.code, one.position, one.message]), one]));
  return [...unique.values()].sort(
    ({ position: a }, { position: b }) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
  );
}

export function withHint(message: string, hint: string | undefined): string {
  return hint ? `${message.replace(/\.$/, '')}. ${hint}` : message;
}

export function quoted(names: readonly string[]): string {
  return names.map((name) => `'${name}'`).join(', ');
}

/** What an error says, with its remedy. */
export function explain(error: unknown): string {
  return withHint(errorMessage(error), error instanceof RunbookError ? error.hint : undefined);
}

export function positionIn(error: unknown): Position | undefined {
  return error instanceof RunbookError ? error.position : undefined;
}
