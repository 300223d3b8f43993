import type { YAMLException } from 'js-yaml';
import { type ErrorDetails, type Position, RunbookError } from '../errors.ts';
import { limits } from '../limits.ts';
import type { SourceText } from './positions.ts';

export const UNQUOTED_TEMPLATE_HINT = 'A value that starts with {{ must be quoted whole: "{{ name }}".';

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
  readonly line: RegExp;
  readonly reason: string;
  readonly hint: string;
}

/** The common slips, which the parser reports only by their effect. */
const slips: readonly Slip[] = [
  { line: /^[ -]*\t/, reason: 'a tab is used for indentation', hint: 'Indent with spaces.' },
  {
    line: /^ *[\u00a0\u2007\u202f]/,
    reason: 'a no-break space is used for indentation',
    hint: 'Indent with ordinary spaces.',
  },
  { line: /^(?:<{7}|={7}|>{7})/, reason: 'found a merge conflict marker', hint: 'Resolve the conflict.' },
  {
    line: /^[\s-]*(?:[^\s"'#][^:"']*:\s+)?\{\{/,
    reason: 'found an unquoted {{ }}, which YAML reads as a map',
    hint: UNQUOTED_TEMPLATE_HINT,
  },
  {
    line: /^[\s-]*[\w.-]+:\s+[^\s"'[{|>#][^#]*:(?:\s|$)/,
    reason: 'found a colon and a space inside an unquoted value',
    hint: 'Quote the whole value.',
  },
];

export function explainYamlException(exception: YAMLException, source: SourceText): YamlError {
  const position = source.positionAt(Math.min(exception.mark.position, source.text.length));
  if (exception.reason.startsWith('nesting exceeded')) {
    return new YamlError(`nesting is deeper than the limit of ${limits.nesting} levels`, { position });
  }
  const line = (source.text.split(/\r\n?|\n/, position.line).at(-1) ?? '').slice(0, 1000);
  const slip = slips.find((candidate) => candidate.line.test(line));
  return new YamlError(slip?.reason ?? exception.reason, { position, hint: slip?.hint });
}
