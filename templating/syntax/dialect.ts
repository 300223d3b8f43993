import type { TemplateOptions } from '../../module_utils/module.ts';
import { CONTROL_ESCAPES } from '../../module_utils/python/regex-syntax.ts';
import { SyntaxFault } from '../errors.ts';

const DEFAULTS = {
  variable_start_string: '{{',
  variable_end_string: '}}',
  block_start_string: '{%',
  block_end_string: '%}',
  comment_start_string: '{#',
  comment_end_string: '#}',
  trim_blocks: true,
  lstrip_blocks: false,
  newline_sequence: '\n',
  keep_trailing_newline: false,
};

/** The delimiters and whitespace rules of a template. */
export type Dialect = Readonly<typeof DEFAULTS>;

const ESCAPES: Readonly<Record<string, string>> = {
  '\n': '',
  '\\': '\\',
  "'": "'",
  '"': '"',
  ...CONTROL_ESCAPES,
};

/** The value of a Python string literal, given what is between its quotes. */
export function unescapeLiteral(body: string): string {
  const escapes = /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([^]))/g;
  return body.replace(escapes, (written, octal?: string, hex?: string, other?: string) => {
    if (other !== undefined) return ESCAPES[other] ?? written;
    return String.fromCodePoint(hex ? Number.parseInt(hex.slice(1), 16) : Number.parseInt(octal ?? '', 8));
  });
}

function headerSetting(setting: string): [string, string | boolean] {
  const [, name = '', written = ''] = /^\s*(\w+)\s*:(.*)$/s.exec(setting) ?? [];
  if (!Object.hasOwn(DEFAULTS, name))
    throw new SyntaxFault(`'${setting.trim()}' is not a supported #jinja2 setting`, 1);
  const literal = written.trim();
  const quoted = /^(["'])(.+)\1$/.exec(literal)?.[2];
  const isText = typeof DEFAULTS[name as keyof Dialect] === 'string';
  if (isText) {
    if (quoted) return [name, unescapeLiteral(quoted)];
  } else if (literal === 'True' || literal === 'False') {
    return [name, literal === 'True'];
  }
  throw new SyntaxFault(`#jinja2 setting ${name} takes ${isText ? 'quoted text' : 'True or False'}, not ${literal}`, 1);
}

/** Applies the options, and over them the `#jinja2:` line, which is taken off the text. */
export function readDialect(text: string, options?: TemplateOptions): { dialect: Dialect; body: string; line: number } {
  const header = /^#jinja2:(.*)\r?\n/.exec(text);
  if (!header && !options) return { dialect: DEFAULTS, body: text, line: 1 };
  const given = Object.entries(options ?? {}).filter(([, value]) => value !== undefined && value !== '');
  const settings = header?.[1]?.split(',').filter((setting) => setting.trim() !== '') ?? [];
  const dialect = { ...DEFAULTS, ...Object.fromEntries([...given, ...settings.map(headerSetting)]) };
  return { dialect, body: text.slice(header?.[0].length), line: header ? 2 : 1 };
}
