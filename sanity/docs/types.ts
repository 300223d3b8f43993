/** Module docs as read. Every key is optional, since docs that lack one are still compared and shown. */
import type { Dict, Value } from '../../module_utils/values.ts';

/** One paragraph, or several. */
export type Prose = string | readonly string[];

export interface OptionDoc {
  readonly description?: Prose;
  readonly type?: string;
  readonly elements?: string;
  readonly required?: boolean;
  readonly default?: Value;
  /** A list, or a map from each choice to its description. */
  readonly choices?: readonly Value[] | Dict;
  readonly aliases?: readonly string[];
  readonly suboptions?: OptionDocs;
  readonly version_added?: string;
}

export type OptionDocs = Readonly<Record<string, OptionDoc>>;

export interface ReturnDoc {
  readonly description?: Prose;
  readonly returned?: string;
  readonly type?: string;
  readonly elements?: string;
  readonly sample?: Value;
  readonly contains?: ReturnDocs;
  readonly version_added?: string;
}

export type ReturnDocs = Readonly<Record<string, ReturnDoc>>;

export interface AttributeDoc {
  readonly support?: string;
  readonly details?: Prose;
  readonly description?: Prose;
}

export interface FragmentDoc {
  readonly options?: OptionDocs;
  readonly notes?: Prose;
  readonly requirements?: Prose;
  readonly attributes?: Readonly<Record<string, AttributeDoc>>;
}

export interface ModuleDoc extends FragmentDoc {
  readonly module?: string;
  readonly short_description?: string;
  readonly description?: Prose;
  readonly author?: Prose;
  readonly version_added?: string;
  readonly extends_documentation_fragment?: string | readonly string[];
  readonly examples?: string;
  readonly returns?: ReturnDocs;
}

export function paragraphs(prose: Prose | undefined): readonly string[] {
  return typeof prose === 'string' ? [prose] : (prose ?? []);
}

export function documentedChoices({ choices = [] }: OptionDoc): readonly Value[] {
  return Array.isArray(choices) ? choices : Object.keys(choices);
}

/** A return key such as `<header>` stands for keys whose names are only known at run time. */
export function isPlaceholder(key: string): boolean {
  return /^<.+>$/.test(key);
}
