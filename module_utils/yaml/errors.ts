import type { YAMLException } from 'js-yaml';
import { type ErrorDetails, type Position, RunbookError } from '../errors.ts';
import { limits } from '../limits.ts';
import type { SourceText } from './positions.ts';

export const UNQUOTED_TEMPLATE_HINT = 'A value that starts with {{ must be quoted whole: "{{ name }}".';
export const NO_BREAK_SLIP = {
  reason: 'found a no-break space, as in text copied from a web page',
  hint: 'Replace it with an ordinary space.',
} as const;

/** The message never quotes the text, which may hold a secret. */
export class YamlError extends RunbookError {
  readonly reason: string;
  declare readonly position: Position;

  constructor(reason: string, details: ErrorDetails & { readonly position: Position }) {
    super(`YAML parsing failed: ${reason}`, details);
    this.reason = reason;
  }
}

interface Slip {
  /** What the line that the parser stopped at looks like. */
  readonly line?: RegExp;
  /** The same for the line above it, which the parser took to be unfinished. */
  readonly above?: RegExp;
  /** What the parser said. */
  readonly effect?: RegExp;
  readonly reason: string;
  readonly hint: string;
}

const QUOTE_WHOLE = 'Quote the whole value.';
const NO_BREAK_SPACE = /^(?:[ -]*|[^"'#:]*:)[\u00a0\u2007\u202f]/;
const FENCE = /^```/;

/** The common slips, which the parser reports only by their effect. The first that fits is named. */
const slips: readonly Slip[] = [
  { line: /^[ -]*\t/, reason: 'a tab is used for indentation', hint: 'Indent with spaces.' },
  {
    line: NO_BREAK_SPACE,
    above: NO_BREAK_SPACE,
    ...NO_BREAK_SLIP,
  },
  {
    line: /^(?:<{7}|={7}|>{7})/,
    above: /^<{7}/,
    reason: 'found a merge conflict marker',
    hint: 'Resolve the conflict.',
  },
  { line: FENCE, above: FENCE, reason: 'found a Markdown code fence', hint: 'Remove the ``` lines.' },
  { line: /^\s*\/[/*]/, above: /^\s*\/[/*]/, reason: 'found a // or /* comment', hint: 'A comment starts with #.' },
  {
    line: /^[\s-]*(?:[^\s"'#][^:"']*:\s+)?\{\{/,
    reason: 'found an unquoted {{ }}, which YAML reads as a map',
    hint: UNQUOTED_TEMPLATE_HINT,
  },
  {
    line: /^[\s-]*(?:[^\s"'#][^:"']*:\s+)?\{%/,
    reason: 'found an unquoted {% %}',
    hint: 'Quote the whole value. Only a template may have {% %} around its YAML.',
  },
  {
    effect: /^(?:unknown escape|expected hexadecimal)/,
    reason: 'found a backslash that is no escape inside double quotes',
    hint: 'Use single quotes, or double the backslash.',
  },
  {
    effect: /within a \w+ quoted scalar/,
    reason: 'a quote above this line is never closed',
    hint: 'Close the quote.',
  },
  {
    effect: /^(?:expected valid JSON character|the stream contains non-printable|null byte)/,
    reason: 'found a control character',
    hint: 'Remove it, and save the file as UTF-8.',
  },
  {
    line: /^[\s-]*(?:[\w.-]+:\s+|- )(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?!'))\s*[^\s#:,\]}]/,
    reason: 'a value goes on after its closing quote',
    hint: 'Quote the whole value, with the other kind of quote.',
  },
  // The parser's own words for these would show the value, which is often a password.
  {
    effect: /^(?:unidentified alias|name of an alias)/,
    reason: 'a value starts with *, but no anchor above has that name',
    hint: 'If it is text, quote it. If it is an alias used as a key, put a space before the colon.',
  },
  {
    effect: /^(?:unknown tag|tag \w+ (?:cannot|is malformed)|undeclared tag|named tag)/,
    reason: 'a value starts with !, but is no tag that is known here',
    hint: 'If it is text, quote it.',
  },
  { line: /^[\s-]*(?:[\w.-]+:\s+|- )[@`%]/, reason: 'an unquoted value starts with @, ` or %', hint: QUOTE_WHOLE },
  {
    line: /^[\s-]*[\w.-]+:\s+[^\s"'[{|>#][^#]*:(?:\s|$)/,
    reason: 'found a colon and a space inside an unquoted value',
    hint: QUOTE_WHOLE,
  },
  {
    above: /^[\s-]*[\w.-]+:[^\s:]+$/,
    reason: 'a key has no space after its colon',
    hint: 'Write key: value.',
  },
];

export function explainYamlException(exception: YAMLException, source: SourceText): YamlError {
  const position = source.positionAt(Math.min(exception.mark.position, source.text.length));
  if (exception.reason.startsWith('nesting exceeded')) {
    return new YamlError(`nesting is deeper than the limit of ${limits.nesting} levels`, { position });
  }
  const lines = source.text.split(/\r\n?|\n/, position.line);
  const aboveIndex = lines.findLastIndex((text, index) => index < position.line - 1 && !/^\s*(?:#|$)/.test(text));
  const [line = '', above = ''] = [lines.at(-1), lines[aboveIndex]].map((text) => text?.slice(0, 1000));
  for (const slip of slips) {
    const { reason, hint } = slip;
    if (slip.line?.test(line) || slip.effect?.test(exception.reason)) return new YamlError(reason, { position, hint });
    if (slip.above?.test(above)) {
      return new YamlError(reason, { position: { ...position, line: aboveIndex + 1, column: 1 }, hint });
    }
  }
  return new YamlError(exception.reason, { position });
}
