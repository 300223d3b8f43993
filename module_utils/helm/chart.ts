import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, errorMessage, RunbookError } from '../errors.ts';
import { isFile, isFolder, readText } from '../files.ts';
import type { Dict } from '../values.ts';
import { parseAsText, parseHelmDocuments, parseHelmYaml } from './go-yaml.ts';
import { parseHelmignore } from './helmignore.ts';
import { asDict, asList, asText, coalesceValues, mergeValues } from './tree.ts';
import { valueAt } from '../k8s/objects.ts';

/** A chart's files by path. A packed subchart is unpacked in place, as two packings of one folder differ. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** Helm refuses a larger chart too. */
const UNPACKED_BYTES = 100 * 1024 * 1024;
const TOO_LARGE = 'its files are over the limit of 100 MiB';

const PACKED_SUBCHART = /^((?:charts\/[^/]+\/)*charts\/)[^/_.][^/]*\.tgz$/;

function readFolder(root: string): [string, Buffer][] {
  const rules = join(root, '.helmignore');
  const ignores = parseHelmignore(isFile(rules) ? readText(rules) : '');
  let bytes = 0;
  const walk = (prefix: string): [string, Buffer][] =>
    readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
      const path = prefix + entry.name;
      const kind = entry.isSymbolicLink() ? statSync(join(root, path)) : entry;
      if (ignores(path, kind.isDirectory())) return [];
      if (kind.isDirectory()) return walk(`${path}/`);
      if (!kind.isFile()) return [];
      bytes += statSync(join(root, path)).size;
      if (bytes > UNPACKED_BYTES) throw new Error(TOO_LARGE);
      return [[path, readFileSync(join(root, path))]];
    });
  return walk('');
}

/** The entries keep their top folder. Nothing is written to disk. */
async function readArchive(packed: Buffer): Promise<[string, Buffer][]> {
  const [{ Parser }, { gunzipSync }] = await Promise.all([import('tar'), import('node:zlib')]);
  const unpacked = gunzipSync(packed, { maxOutputLength: UNPACKED_BYTES });
  const entries: [string, Buffer][] = [];
  await new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true }).on('error', reject).on('end', resolve);
    parser.on('entry', (entry: import('tar').ReadEntry) => {
      const chunks: Buffer[] = [];
      entry.on('end', () => {
        if (entry.type === 'File') entries.push([entry.path.replace(/^\.\//, ''), Buffer.concat(chunks)]);
      });
      entry.on('data', (chunk) => chunks.push(chunk));
    });
    parser.end(unpacked);
  });
  return entries;
}

async function collect(entries: readonly [string, Buffer][], files: Map<string, Buffer>): Promise<void> {
  for (const [path, content] of entries) {
    const folder = PACKED_SUBCHART.exec(path)?.[1];
    if (folder === undefined) {
      // Helm drops a byte order mark from every file.
      files.set(path, content.toString('hex', 0, 3) === 'efbbbf' ? content.subarray(3) : content);
      continue;
    }
    const inner = await readArchive(content);
    const top = inner[0]?.[0].split('/')[0];
    // Two versions of one subchart, under aliases, share their top folder's name.
    const prefix = files.has(`${folder}${top}/Chart.yaml`) ? `${path}-` : folder;
    await collect(
      inner.map(([name, data]) => [prefix + name, data]),
      files,
    );
  }
}

/** Reads a chart folder or archive as Helm would load it. */
export async function readChart(path: string): Promise<ChartFiles> {
  const files = new Map<string, Buffer>();
  try {
    const entries = isFolder(path)
      ? readFolder(path)
      : (await readArchive(readFileSync(path))).map(([name, data]): [string, Buffer] => [
          name.replace(/^[^/]*\//, ''),
          data,
        ]);
    await collect(
      entries.sort(([a], [b]) => (a < b ? -1 : 1)),
      files,
    );
    if (!files.has('Chart.yaml')) throw new Error('Chart.yaml file is missing');
  } catch (cause) {
    const why = errorCode(cause) === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : errorMessage(cause);
    throw new RunbookError(`Could not load the chart at ${path}: ${why}`, {
      cause,
      hint: 'chart_ref is a chart folder, a packed chart, a URL, or repository/chart.',
    });
  }
  return files;
}

/** Chart.yaml, with every scalar as text. */
export function chartMetadata(files: ChartFiles, path = 'Chart.yaml'): Dict {
  return asDict(parseAsText(files.get(path)?.toString() ?? '', path));
}

/** Whether Helm stores this field of Chart.yaml as `stored`. It reads an unquoted 1.10 as a number, and stores 1.1. */
export function isStoredAs(files: ChartFiles, field: string, stored: string): boolean {
  if (asText(chartMetadata(files)[field]) === stored) return true;
  const read = valueAt(parseHelmYaml(files.get('Chart.yaml')?.toString() ?? '', 'Chart.yaml')[0], field);
  if (typeof read === 'number' && !Number.isSafeInteger(read)) return Math.fround(read) === Math.fround(Number(stored));
  return (typeof read === 'number' || typeof read === 'boolean') && String(read) === stored;
}

/** Helm 3 reads the first of these, and Helm 4 merges them all. */
export function defaultsDocuments(files: ChartFiles): Dict[] {
  return parseHelmDocuments(files.get('values.yaml')?.toString() ?? '', 'values.yaml').map(asDict);
}

export function chartDefaults(files: ChartFiles): Dict {
  return defaultsDocuments(files).reduce(mergeValues, {});
}

export function chartDependencies(files: ChartFiles): Dict[] {
  const listing = chartMetadata(files, files.has('requirements.yaml') ? 'requirements.yaml' : 'Chart.yaml');
  return asList(listing.dependencies).map(asDict);
}

export function subcharts(files: ChartFiles): ChartFiles[] {
  const byFolder = new Map<string, Map<string, Buffer>>();
  for (const [path, content] of files) {
    const [, folder, inner] = /^charts\/([^/_.][^/]*)\/(.+)$/.exec(path) ?? [];
    if (folder === undefined || inner === undefined) continue;
    byFolder.set(folder, (byFolder.get(folder) ?? new Map<string, Buffer>()).set(inner, content));
  }
  return [...byFolder.values()];
}

/** The first condition that is set decides; then any true tag; then any false one. */
function isEnabled(dependency: Dict, values: Dict, tags: Dict): boolean {
  const conditions = asText(dependency.condition).split(',');
  const decided = conditions.map((path) => valueAt(values, ...path.trim().split('.')));
  const tagged = asList(dependency.tags).map((tag) => valueAt(tags, asText(tag)));
  return decided.find((value) => typeof value === 'boolean') ?? (tagged.includes(true) || !tagged.includes(false));
}

const CRD_FILE = /^crds\/.+\.(?:ya?ml|json)$/i;

/** The text of each file in crds/, those of the subcharts that these values enable included. */
export function crdFiles(files: ChartFiles, given: Dict, rootTags?: Dict): string[] {
  const own = [...files].filter(([path]) => CRD_FILE.test(path)).map(([, content]) => content.toString());
  if (![...files.keys()].some((path) => path.startsWith('charts/') && path.includes('/crds/'))) return own;
  const values = coalesceValues(chartDefaults(files), given);
  const tags = rootTags ?? asDict(values.tags);
  const dependencies = chartDependencies(files);
  const inherited = subcharts(files).flatMap((subchart) => {
    const name = asText(chartMetadata(subchart).name);
    const listed = dependencies.filter((dependency) => dependency.name === name);
    return (listed.length > 0 ? listed : [{}]).flatMap((dependency: Dict) => {
      const key = asText(dependency.alias) || name;
      const seen = coalesceValues({ [key]: chartDefaults(subchart) }, values);
      return isEnabled(dependency, seen, tags) ? crdFiles(subchart, asDict(valueAt(seen, key)), tags) : [];
    });
  });
  return [...new Set([...own, ...inherited])];
}
