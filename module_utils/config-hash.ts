import { RunbookError } from './errors.ts';
import { pythonJson } from './python/json.ts';
import { type Dict, isDict } from './values.ts';

// kubectl swaps these so that a suffix cannot spell a word.
const SWAPPED: Readonly<Record<string, string>> = { 0: 'g', 1: 'h', 3: 'k', a: 'm', e: 't' };

/** The ten characters that `append_hash` and `k8s_config_resource_name` put after a name and a dash. */
export function configHash(resource: Dict): string {
  const { kind, metadata, data = '', type = '' } = resource;
  if (kind !== 'ConfigMap' && kind !== 'Secret') throw new RunbookError('Only a ConfigMap or a Secret can be hashed');
  const name = (isDict(metadata) ? metadata.name : undefined) ?? '';
  const hashed: Dict = kind === 'Secret' ? { data, kind, name, type } : { data, kind, name };
  const text = pythonJson(hashed, { sortKeys: true, separators: [',', ':'] });
  const digest = process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex');
  return digest.slice(0, 10).replace(/[013ae]/g, (digit) => SWAPPED[digit] ?? digit);
}
