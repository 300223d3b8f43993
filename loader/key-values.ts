/** Ansible's one-line arguments: `name=web state=absent`, and free text such as a command. */
import { RunbookError } from '../module_utils/errors.ts';
import { dictSet } from '../module_utils/values.ts';

export interface KeyValues {
  readonly options: Record<string, string>;
  /** What is left once the options are taken out, with its spacing kept. */
  readonly rest: string;
}

interface Word {
  readonly text: string;
  /** The white space that follows it. */
  readonly gap: string;
}

const BRACKETS: Readonly<Record<string, string>> = { '{{': '}}', '{%': '%}', '{#': '#}' };

/** Splits on white space that is outside quotes and Jinja brackets. */
function splitWords(text: string): Word[] {
  const words: Word[] = [];
  const closers: string[] = [];
  let quote: string | undefined;
  let start = 0;
  let index = 0;
  while (index < text.length) {
    const character = text.charAt(index);
    const pair = text.slice(index, index + 2);
    const closer = character === '{' ? BRACKETS[pair] : undefined;
    if (!quote && closers.length === 0 && (character === ' ' || character === '\n')) {
      const end = index;
      while (text[index] === ' ' || text[index] === '\n') index++;
      words.push({ text: text.slice(start, end), gap: text.slice(end, index) });
      start = index;
    } else if (closer && !quote) {
      closers.push(closer);
      index += 2;
    } else if (!quote && pair === closers.at(-1)) {
      closers.pop();
      index += 2;
    } else {
      if ((character === '"' || character === "'") && text[index - 1] !== '\\') {
        quote = quote === character ? undefined : (quote ?? character);
      }
      index++;
    }
  }
  if (quote || closers.length > 0) {
    throw new RunbookError(`failed at splitting arguments: the closing ${quote ?? closers.at(-1)} is missing`, {
      hint: 'Write the arguments as a YAML mapping; a command goes under `cmd`.',
    });
  }
  if (start < text.length) words.push({ text: text.slice(start), gap: '' });
  return words;
}

const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function decodeEscapes(text: string): string {
  return text.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|[\\'"abfnrtv])/g, (_match, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

function unquote(text: string): string {
  const quoted = text.length > 1 && /^["']/.test(text) && text.at(-1) === text[0] && text.at(-2) !== '\\';
  return quoted ? text.slice(1, -1) : text;
}

/** A key may hold `{{ }}`, and an `=` in there is the template's. */
const KEY = /^(?:[^={]|\{\{[^{}]*\}\})+(?<!\\)(?==)/;

/** With `only`, other `key=value` words stay in the rest, as `A=1` must in a command. */
export function parseKeyValues(text: string, only?: readonly string[]): KeyValues {
  const options: Record<string, string> = {};
  let rest = '';
  let gap = '';
  for (const word of splitWords(text)) {
    if (word.text === '\\') {
      // A backslash on its own joins the next line to this one.
      gap += word.gap.replace(/\n ?/, '');
      continue;
    }
    const key = KEY.exec(word.text)?.[0];
    if (key !== undefined && (!only || only.includes(key))) {
      dictSet(options, key, unquote(decodeEscapes(word.text.slice(key.length + 1)).trim()));
    } else {
      rest += gap + word.text;
      gap = word.gap;
    }
  }
  return { options, rest: gap.includes('\n') ? rest + gap : rest };
}
