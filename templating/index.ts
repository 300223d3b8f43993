import type { Position } from '../module_utils/errors.ts';
import type { TemplateOptions } from '../module_utils/module.ts';
import type { Value } from '../module_utils/values.ts';
import type { Environment, Plugins } from './environment.ts';
import type { TemplateError } from './errors.ts';
import type { Source } from './source.ts';

export type { Environment, Lookup, LookupContext, Plugins, UserFunction } from './environment.ts';
export { TemplateError, UndefinedError } from './errors.ts';
export type { Source, SourceDict, TrustOptions, Variables } from './source.ts';
export { assembled, Deferred, needsRendering, ScopeView, Template, trust, trustText } from './source.ts';

/** Renders every template in a value, dropping omitted keys and items. Gives `undefined` if it is all omitted. */
export declare function render(source: Source, environment: Environment): Promise<Value | undefined>;
/** As `render`, for a value that will be a variable again (set_fact), so that a datetime stays one. */
export declare function renderVariable(source: Source, environment: Environment): Promise<Source | undefined>;
/** Evaluates a bare expression, as in `debug: var=`. The caller vouches that an author wrote it. */
export declare function evaluate(
  expression: string,
  environment: Environment,
  position?: Position,
): Promise<Value | undefined>;
/** One condition of `when`, `until` or `that`: a boolean, a string that an author wrote, or a Template. */
export declare function isTrue(condition: Source, environment: Environment, position?: Position): Promise<boolean>;
export declare function renderFile(path: string, environment: Environment, options?: TemplateOptions): Promise<string>;
/** The items of `with_NAME: terms`. */
export declare function loopItems(
  lookup: string,
  terms: Source,
  environment: Environment,
  position?: Position,
): Promise<Value[]>;

export interface Reference {
  readonly kind: 'filter' | 'test' | 'lookup' | 'variable';
  readonly name: string;
  /** Counted from 1 within the text. */
  readonly line: number;
  /** For a variable, whether it is a global such as `range`. */
  readonly known: boolean;
  readonly nearest?: string | undefined;
}
export interface Inspection {
  readonly error?: TemplateError | undefined;
  readonly references: readonly Reference[];
}
/** Parses without running. */
export declare function inspect(
  text: string,
  kind: 'template' | 'condition' | 'file',
  options?: { position?: Position | undefined; plugins?: Plugins | undefined; template?: TemplateOptions | undefined },
): Inspection;
export declare function hasLookup(name: string, plugins?: Plugins): boolean;
