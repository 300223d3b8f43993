import { ModuleError } from '../../errors.ts';

const SUBSTITUTION = /^s(.)((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1([gix]*)$/s;

/** In a basic regular expression these are plain characters, and operators when escaped. */
function fromBasic(pattern: string): string {
  return pattern.replace(
    /\[\^?[^\]]*\]|\\([(){}+?|])|\\.|([(){}+?|])/g,
    (written, operator?: string, plain?: string) => (plain ? `\\${plain}` : (operator ?? written)),
  );
}

/** tar's `--transform`: one sed substitution, as a function of an entry's name. */
export function readTransform(expression: string): (name: string) => string {
  const refusal = new ModuleError(`runbook does not support --transform '${expression}' in extra_opts`, {
    hint: 'Write one s/PATTERN/TEXT/ with the flags g, i or x, or run tar with the command module.',
  });
  const [, , pattern, replacement = '', flags = ''] = SUBSTITUTION.exec(expression) ?? [];
  if (pattern === undefined || pattern.includes('[:') || /\\[LlUuE]/.test(replacement)) throw refusal;
  let regex: RegExp;
  try {
    regex = new RegExp(flags.includes('x') ? pattern : fromBasic(pattern), flags.replace('x', ''));
  } catch {
    throw refusal;
  }
  return (name) =>
    name.replace(regex, (...groups: (string | undefined)[]) =>
      replacement.replace(
        /&|\\(\d)|\\(.)/g,
        (_written, digit?: string, plain?: string) => plain ?? groups[Number(digit ?? 0)] ?? '',
      ),
    );
}
