import { resolve } from 'node:path';
import { errorMessage, RunbookError } from '../errors.ts';
import { expandPath, readText } from '../files.ts';
import type { RunContext } from '../module.ts';
import type { SecretOrigin } from '../redaction.ts';
import type { Params } from '../spec/types.ts';
import { type Dict, dictGet, dictSet, isDict, type Value } from '../values.ts';
import { type Flags, withHelm } from './binary.ts';
import { parseHelmDocuments } from './go-yaml.ts';
import { type Assignment, parseAssignments, type ValueType } from './set-values.ts';
import type { binarySpec, renderSpec } from './spec.ts';
import { asDict, asList, canonical, formatPath, leaves, mergeValues, type Path } from './tree.ts';

type ValueParams = Pick<Params<typeof renderSpec>, 'release_values' | 'values_files' | 'set_values' | 'no_log_values'> &
  Params<typeof binarySpec>;

export interface Values {
  /** Files, inline values and `set_values` in one tree: what Helm will store with the release. */
  readonly merged: Dict;
  /** The whole numbers of `set_values`, by path. From a file, Helm would render 12345678 as 1.2345678e+07. */
  readonly integers: ReadonlyMap<string, bigint>;
}

/** Helm applies its flags in this order, wherever they stand on the command line. */
const PRECEDENCE: readonly ValueType[] = ['json', 'raw', 'string', 'file'];

const SECRET_NAME =
  /(?:password|passwd|passphrase|pass|token|secret|(?:secret|private|api|access|encryption)[-_]?key)$/i;
/** Charts use these for the name of a Secret, or of a key inside one. */
const REFERENCE_NAME = /^existing|(?:pull|tls|from)[-_]?secret$|bypass$/i;

async function readLocation(location: string, context: RunContext): Promise<string> {
  if (!/^https?:\/\//.test(location)) return readText(resolve(context.cwd, expandPath(location, context.env)));
  const { fetchText } = await import('../http/client.ts');
  return fetchText({ url: location }, context);
}

/** Only helm can read a scheme that a plugin adds, such as `secrets://`, so it renders a chart that prints its values. */
function readThroughPlugin(location: string, params: ValueParams, context: RunContext): Promise<Dict> {
  return withHelm(params, context, async (helm) => {
    const chart = helm.scratch.folder();
    helm.scratch.file('Chart.yaml', 'apiVersion: v2\nname: values\nversion: 1.0.0\n', chart);
    helm.scratch.file('templates/values.yaml', 'values: {{ toJson .Values | b64enc }}\n', chart);
    const { stdout } = await helm.run({ verb: 'template', operands: [chart], flags: { values: location } });
    const values = JSON.parse(Buffer.from(/^values: (.*)/m.exec(stdout)?.[1] ?? '', 'base64').toString()) as Dict;
    // Such plugins mostly decrypt.
    for (const [, value] of leaves(values)) if (typeof value === 'string') context.secret(value, 'written');
    return values;
  });
}

async function readValuesFile(location: string, params: ValueParams, context: RunContext): Promise<Dict[]> {
  if (/^(?!https?:)[\w+-]+:\/\//.test(location)) return [await readThroughPlugin(location, params, context)];
  let documents = parseHelmDocuments(await readLocation(location, context), location);
  const hasMore = documents.slice(1).some((document) => document !== null);
  if (hasMore && (await withHelm(params, context, (helm) => helm.version())).major < 4) {
    const shown = location.includes('://') ? (await import('../http/client.ts')).displayUrl(location) : location;
    context.warn(`Helm 3 reads only the first document of the values file ${shown}`);
    documents = documents.slice(0, 1);
  }
  return documents
    .filter((document) => document !== null)
    .map((document) => {
      if (!isDict(document)) throw new RunbookError(`The values file ${location} must hold a map`);
      return document;
    });
}

function assign(node: Value | undefined, path: Path, value: Value): Value {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  if (typeof key === 'string') {
    const dict = { ...asDict(node) };
    dictSet(dict, key, assign(dictGet(dict, key), rest, value));
    return dict;
  }
  const list = asList(node);
  return Array.from({ length: Math.max(list.length, key + 1) }, (_, index) =>
    index === key ? assign(list[key], rest, value) : (list[index] ?? null),
  );
}

async function readAssignments(entries: ValueParams['set_values'] = [], context: RunContext): Promise<Assignment[]> {
  const assignments: Assignment[] = [];
  const readFiles = async (value: Value): Promise<Value> =>
    typeof value === 'string' ? readLocation(value, context) : Promise.all(asList(value).map(readFiles));
  for (const type of PRECEDENCE) {
    for (const [index, entry] of entries.entries()) {
      if (entry.value_type !== type) continue;
      try {
        for (const { path, value } of parseAssignments(entry.value, type)) {
          assignments.push({ path, value: type === 'file' ? await readFiles(value) : value });
        }
      } catch (cause) {
        if (!(cause instanceof RunbookError)) throw cause;
        throw new RunbookError(`Failed parsing entry ${index + 1} of set_values: ${errorMessage(cause)}`, {
          hint: 'An entry reads key=value. Write a comma inside a value as \\, or move the value to `values`.',
        });
      }
    }
  }
  return assignments;
}

function isUnder(path: Path, mark: string): boolean {
  return path.some((_, index) => formatPath(path.slice(0, index + 1)) === mark);
}

/** Masks, from here on, the values under `declared` paths and under names such as `password`. */
export function learnSecretValues(
  values: Dict,
  context: RunContext,
  origin: SecretOrigin,
  declared: readonly string[] = [],
): void {
  for (const [path, value] of leaves(values)) {
    if (typeof value === 'object' || typeof value === 'boolean') continue;
    const name = String(path.at(-1));
    const isDeclared = declared.some((mark) => isUnder(path, mark));
    if (isDeclared) context.secret(String(value));
    else if (SECRET_NAME.test(name) && !REFERENCE_NAME.test(name)) context.secret(String(value), origin);
  }
}

export async function gatherValues(params: ValueParams, context: RunContext): Promise<Values> {
  const files = await Promise.all(params.values_files.map((location) => readValuesFile(location, params, context)));
  const inline = JSON.parse(canonical(params.release_values)) as Dict;
  let tree = [...files.flat(), inline].reduce(mergeValues, {});
  for (const { path, value } of await readAssignments(params.set_values, context)) {
    tree = path.length === 0 ? mergeValues(tree, asDict(value)) : asDict(assign(tree, path, value));
  }
  learnSecretValues(tree, context, 'written', params.no_log_values);
  const all = leaves(tree);
  // A misspelt path would otherwise show the secret that it was meant to hide.
  const unused = params.no_log_values.filter((mark) => !all.some(([path]) => isUnder(path, mark)));
  if (unused.length > 0) throw new RunbookError(`no_log_values names ${unused.join(', ')}, which the values lack`);
  const integers = all.flatMap(([path, value]) =>
    typeof value === 'bigint' ? [[formatPath(path), value] as const] : [],
  );
  return { merged: tree, integers: new Map(integers) };
}

/** How values reach helm: all on stdin, with the whole numbers of `set_values` repeated as flags to keep their type. */
export function valuesArguments({ merged, integers }: Values): { readonly flags: Flags; readonly input?: string } {
  if (Object.keys(merged).length === 0) return { flags: {} };
  // Helm reads the JSON as YAML, which forbids or folds these characters unless they are escaped.
  const input = canonical(merged).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return { flags: { values: '-', set: [...integers].map(([path, value]) => `${path}=${value}`) }, input };
}
