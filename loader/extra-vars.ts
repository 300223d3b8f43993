import { resolve } from 'node:path';
import { RunbookError } from '../module_utils/errors.ts';
import { type Environment, expandPath } from '../module_utils/files.ts';
import { dictFrom } from '../module_utils/values.ts';
import { parseSource } from '../module_utils/yaml/parse.ts';
import type { SourceDict, WrittenTexts } from '../templating/source.ts';
import { isMapping, readVars, trustData } from './data.ts';
import { parseKeyValues } from './key-values.ts';
import type { Vault } from './vault.ts';

interface ExtraVarsOptions {
  readonly cwd: string;
  readonly vault?: Vault | undefined;
  readonly written?: WrittenTexts | undefined;
  readonly env?: Environment | undefined;
}

function parseOne(text: string, { cwd, vault, written, env = {} }: ExtraVarsOptions): SourceDict {
  if (text.startsWith('@')) return readVars(resolve(cwd, expandPath(text.slice(1), env)), vault, written);
  if (/^\s*[[{]/.test(text)) {
    const value = trustData(parseSource(text), vault, undefined, written);
    if (isMapping(value)) return value;
  } else {
    const { options, rest } = parseKeyValues(text.replaceAll('\r\n', '\n'));
    if (rest.trim() === '') return trustData(options, vault, undefined, written) as SourceDict;
  }
  // The text may hold a password, so it is not quoted.
  throw new RunbookError('-e takes key=value pairs, a JSON or YAML mapping, or @file', {
    hint: `Put @ before the name of a file. Quote a value with spaces twice: -e "title='two words'".`,
  });
}

/** The variables of all `-e` arguments. A later one wins. */
export function parseExtraVars(texts: readonly string[], options: ExtraVarsOptions): SourceDict {
  return dictFrom(texts.flatMap((text) => Object.entries(parseOne(text, options))));
}
