import type { Scalar } from '../../module_utils/values.ts';

export interface Arguments {
  readonly positional: readonly Expression[];
  readonly keywords: readonly (readonly [string, Expression])[];
  readonly spread?: Expression | undefined;
  readonly spreadKeywords?: Expression | undefined;
}

export interface FilterCall {
  readonly name: string;
  readonly args: Arguments;
}

export type BinaryOperator = '+' | '-' | '*' | '/' | '//' | '%' | '**' | '~';
export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export type Expression =
  | { readonly kind: 'constant'; readonly value: Scalar }
  /** A string literal that holds a template, where Ansible renders it: in a condition or a lookup's arguments. */
  | { readonly kind: 'embedded'; readonly text: string; readonly place: 'condition' | 'term' | 'part of a term' }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'list' | 'tuple'; readonly items: readonly Expression[] }
  | { readonly kind: 'dict'; readonly pairs: readonly (readonly [Expression, Expression])[] }
  | { readonly kind: 'attribute'; readonly target: Expression; readonly name: string }
  | { readonly kind: 'item'; readonly target: Expression; readonly key: Expression }
  | { readonly kind: 'slice'; readonly target: Expression; readonly bounds: readonly Expression[] }
  | { readonly kind: 'call'; readonly target: Expression; readonly args: Arguments }
  | ({ readonly kind: 'filter' | 'test'; readonly target: Expression } & FilterCall)
  | { readonly kind: 'unary'; readonly operator: '-' | '+' | 'not'; readonly operand: Expression }
  | {
      readonly kind: 'binary';
      readonly operator: BinaryOperator | 'and' | 'or';
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: 'compare';
      readonly first: Expression;
      readonly rest: readonly (readonly [Comparison, Expression])[];
    }
  | {
      readonly kind: 'choice';
      readonly test: Expression;
      readonly chosen: Expression;
      readonly otherwise: Expression | undefined;
    };

/** What `set` and `for` assign to. */
export type Target = string | { readonly namespace: string; readonly attribute: string } | Target[];

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: readonly (readonly [string, Expression | undefined])[];
  readonly body: Body;
  /** The names that the body reads. A macro takes extra arguments only if it reads `varargs` or `kwargs`. */
  readonly reads: ReadonlySet<string>;
}

export interface ForLoop {
  readonly kind: 'for';
  readonly target: Target;
  readonly items: Expression;
  readonly test: Expression | undefined;
  readonly recursive: boolean;
  readonly body: Body;
  readonly otherwise: Body;
}

export type Composition =
  | {
      readonly kind: 'block';
      readonly name: string;
      readonly scoped: boolean;
      readonly required: boolean;
      readonly body: Body;
    }
  | { readonly kind: 'extends'; readonly file: Expression }
  | {
      readonly kind: 'include';
      readonly file: Expression;
      readonly ignoreMissing: boolean;
      readonly withContext: boolean;
    }
  | {
      readonly kind: 'import';
      readonly file: Expression;
      /** One name for the whole module, or pairs of an exported name and its local name. */
      readonly names: string | readonly (readonly [string, string])[];
      readonly withContext: boolean;
    };

export type Action =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'output'; readonly value: Expression }
  | { readonly kind: 'if'; readonly test: Expression; readonly body: Body; readonly otherwise: Body }
  | { readonly kind: 'set'; readonly target: Target; readonly value: Expression }
  /** A `set` block, or with no target a `filter` block. */
  | { readonly kind: 'capture'; readonly target?: Target; readonly filters: readonly FilterCall[]; readonly body: Body }
  | { readonly kind: 'with'; readonly bindings: readonly (readonly [Target, Expression])[]; readonly body: Body }
  | { readonly kind: 'macro'; readonly macro: MacroDefinition }
  | { readonly kind: 'call'; readonly target: Expression; readonly args: Arguments; readonly caller: MacroDefinition }
  | { readonly kind: 'do'; readonly value: Expression }
  | { readonly kind: 'break' | 'continue' }
  | ForLoop
  | Composition;

/** The tag as written, for error messages. */
export interface Tag {
  readonly line: number;
  readonly source: string;
}

export type Statement = Action & { readonly tag: Tag };
export type Body = readonly Statement[];

export interface Mention {
  readonly kind: 'filter' | 'test' | 'lookup' | 'variable';
  readonly name: string;
  readonly line: number;
  /** It is in a branch, loop or macro, so a rendering may never meet it. */
  avoidable?: boolean;
}
