import { basename } from 'node:path';
import { unescape } from 'node:querystring';
import { ModuleError } from '../errors.ts';
import { displayUrl } from '../http/client.ts';
import { checksumAlgorithms } from './content.ts';

export interface Checksum {
  readonly algorithm: string;
  readonly digest: string;
}

/** Reads what sha256sum writes, plain or with --tag, or a file with nothing but the digest. */
function findDigest(list: string, name: string): string | undefined {
  const text = list.trim();
  if (/^\w+$/.test(text)) return text;
  const lines = text.split(/\s*\n/).flatMap((line) => {
    const fields =
      /^\w+ \((?<file>.+)\) = (?<digest>\w+)$/.exec(line) ?? /^(?<digest>\w+)\s+\*?(?<file>.+)$/.exec(line);
    return fields?.groups ? [fields.groups] : [];
  });
  return (lines.find(({ file }) => file === name) ?? lines.find(({ file = '' }) => basename(file) === name))?.digest;
}

/** `ALGORITHM:DIGEST`, or `ALGORITHM:URL` of a list that has the file at `url`. */
export async function parseChecksum(
  option: string,
  url: string,
  readList: (url: string) => Promise<string>,
): Promise<Checksum> {
  const [, algorithm, value] = /^(\w+):\s*(.+)$/s.exec(option.trim()) ?? [];
  if (!algorithm || !value) throw new ModuleError('The checksum parameter has to be in format <algorithm>:<checksum>');
  if (!checksumAlgorithms.some((known) => known === algorithm.toLowerCase())) {
    throw new ModuleError(
      `Could not hash with algorithm '${algorithm}'. Available algorithms: ${checksumAlgorithms.join(', ')}`,
    );
  }
  const name = unescape(basename(url.replace(/[?#].*/s, '')));
  const written = /^\w+:\/\//.test(value) ? findDigest(await readList(value), name) : value;
  if (written === undefined)
    throw new ModuleError(`Unable to find a checksum for file '${name}' in '${displayUrl(value)}'`);
  const digest = written.replace(/\W/g, '').toLowerCase();
  if (!/^[\da-f]+$/.test(digest)) throw new ModuleError('The checksum format is invalid');
  return { algorithm: algorithm.toLowerCase(), digest };
}
