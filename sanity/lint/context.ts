import type { Keywords, Step } from '../../loader/playbook.ts';
import type { Resolver } from '../../loader/resolver.ts';
import type { LoadOptions } from '../../loader/site.ts';
import type { Use } from '../../loader/support.ts';
import type { Position } from '../../module_utils/errors.ts';
import { Deferred, Template } from '../../templating/source.ts';
import { type Finding, withHint } from '../finding.ts';

/** The codes that lint adds to the loader's. */
export type LintCode =
  | 'file-not-found'
  | 'invalid-arguments'
  | 'invalid-condition'
  | 'invalid-manifest'
  | 'invalid-module'
  | 'invalid-playbook'
  | 'syntax-error'
  | 'template-syntax-error'
  | 'unchecked-include'
  | 'unknown-handler'
  | 'unknown-option'
  | 'not-installed'
  | 'unsupported-connection';

/** What the checks of one run share. */
export interface Lint {
  readonly options: LoadOptions;
  readonly resolver: Resolver;
  readonly findings: Finding[];
  /** The filters, tests and lookups to ask Ansible about. */
  readonly foreign: Use[];
  /** The template, manifest and variable files already read. */
  readonly checkedFiles: Set<string>;
  /** Whether some task of the project may create a file of this name. */
  mayBeWritten(name: string): boolean;
  /** A file's parsed YAML, for finding the line of a nested key. */
  sourceOf(file: string): unknown;
}

/** Where in a play something is. */
export interface Scope {
  readonly lint: Lint;
  readonly playFolder: string;
  readonly rolePath?: string | undefined;
  /** The folders in which a task's files are sought. */
  readonly searchPath: readonly string[];
  /** Of the play, then of all that is around the step, then of the step itself. */
  readonly keywords: readonly Keywords[];
  /** A `rescue` or `failed_when` stands between a failure here and the end of the run. */
  readonly recovers?: boolean | undefined;
  /** A fault is only a warning where the task may fail, or may never be run. */
  readonly severity: Finding['severity'];
}

export interface Placed {
  readonly step: Step;
  readonly scope: Scope;
}

export function report(scope: Scope, code: LintCode, message: string, position: Position, hint?: string): void {
  scope.lint.findings.push({ code, severity: scope.severity, message: withHint(message, hint), position });
}

export function lenient(scope: Scope): Scope {
  return { ...scope, severity: 'warning' };
}

/** A template or an encrypted value, which only a run can know. */
export function isUnknown(value: unknown): boolean {
  return value instanceof Template || value instanceof Deferred;
}
