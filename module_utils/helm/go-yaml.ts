import type { Scalar, Value } from '../values.ts';
import { parseYamlAll } from '../yaml/parse.ts';

const NULL = /^(?:|~|null|Null|NULL)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

/** What an unquoted scalar means to Helm, whose Go parser differs from Ansible's: `y`, `1e3` and `089` are not text. */
function resolveScalar(text: string): Scalar {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (!/^[-+.\d]/.test(text)) return text;
  const plain = text.replaceAll('_', '');
  const [, sign, digits] = INTEGER.exec(plain) ?? [];
  if (digits !== undefined) {
    const size = Number(digits.replace(/^0(?=\d)/, '0o'));
    return size > 2 ** 64 ? text : sign === '-' ? 0 - size : size;
  }
  // A commit hash such as 12e4567 overflows, and so stays text.
  return DECIMAL.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : text;
}

/** Every document of a file, an empty one as null. */
export function parseHelmDocuments(text: string, file?: string): Value[] {
  return parseYamlAll(text, { file, resolveScalar }).map((document) => document.value);
}

/** The documents of a values file or a rendered manifest, as Helm reads them. Empty ones are left out. */
export function parseHelmYaml(text: string, file?: string): Value[] {
  return parseHelmDocuments(text, file).filter((value) => value !== null);
}

const asWritten = (text: string): Scalar => text;

/** For Helm's own files, where `version: 1.10` is text. */
export function parseAsText(text: string, file: string): Value {
  return parseYamlAll(text, { file, resolveScalar: asWritten }).find(({ value }) => value !== null)?.value ?? null;
}
