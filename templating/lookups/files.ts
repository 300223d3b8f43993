import { isUtf8 } from 'node:buffer';
import { basename, dirname, resolve } from 'node:path';
import { expandGlob } from '../../module_utils/builtin/glob.ts';
import { isFile } from '../../module_utils/files.ts';
import { bytesToText } from '../../module_utils/python/bytes.ts';
import { decodeText, isUtf8Name } from '../../module_utils/python/encodings.ts';
import { type Dict, isDict, type Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { asMapping, asText, toText } from '../python/protocols.ts';
import { strip } from '../python/strings.ts';
import { toValue } from '../runtime/finalize.ts';
import { after, mapInOrder } from '../waiting.ts';
import { type BuiltinContext, type BuiltinLookup, readOptions } from './options.ts';
import { candidatesIn, readSourceFile } from './search.ts';

function requireFile(term: Value, folder: string, context: BuiltinContext): string {
  const name = toText(term);
  const path = context.findFile(name, folder);
  if (path) return path;
  const places = new Set(candidatesIn(context.searchPath, folder, name));
  return fail(`Unable to access the file '${name}': File not found.`, `Looked for ${[...places].join(', ')}`);
}

export function readNamedFile(term: Value, context: BuiltinContext, encoding = 'utf-8'): string {
  const path = requireFile(term, 'files', context);
  const decode = (bytes: Buffer): string => decodeText(bytes, encoding) ?? fail(`${path} is not ${encoding} text`);
  return readSourceFile(path, context.scope.evaluation, isUtf8Name(encoding) ? undefined : decode);
}

/** A file that is not text, such as a keystore, keeps its bytes for `b64encode` and `copy`. */
function readData(term: Value, context: BuiltinContext): string {
  const path = requireFile(term, 'files', context);
  return readSourceFile(path, context.scope.evaluation, (bytes) => {
    if (!isUtf8(bytes)) context.warn(`${path} is not UTF-8 text, so it is read as bytes`);
    return bytesToText(bytes).replace(/^\ufeff/, '');
  });
}

export const file: BuiltinLookup = (terms, given, context) => {
  const { lstrip, rstrip } = readOptions(given, { lstrip: false, rstrip: true }, context);
  return terms.map((term) => {
    const text = readData(term, context);
    return lstrip || rstrip ? strip(text, null, lstrip && rstrip ? 'both' : lstrip ? 'left' : 'right') : text;
  });
};

export const unvault: BuiltinLookup = (terms, given, context) => {
  readOptions(given, {}, context);
  return terms.map((term) => readNamedFile(term, context));
};

export const template: BuiltinLookup = (terms, given, context) => {
  const {
    template_vars: variables,
    convert_data: convertData,
    jinja2_native: native,
    ...delimiters
  } = readOptions(
    given,
    {
      template_vars: undefined,
      // These two count only under the older rules.
      convert_data: true,
      jinja2_native: false,
      variable_start_string: '{{',
      variable_end_string: '}}',
      comment_start_string: '{#',
      comment_end_string: '#}',
      trim_blocks: true,
    },
    context,
  );
  const { scope } = context;
  const isNative = scope.older?.conversion === 'native';
  const conversion = isNative && native ? 'native' : convertData ? 'literals' : 'text';
  return mapInOrder(terms, (term) => {
    const path = requireFile(term, 'templates', context);
    const options = { ...delimiters, variables: { template_path: term, ...(asMapping(variables ?? {}) as Dict) } };
    return after(scope.evaluation.evaluator.renderFile(path, scope, options, conversion), (value) => {
      if (!scope.older || (convertData && (native || !isNative))) return toValue(value) ?? null;
      scope.older.keep(toText(value));
      return toText(value);
    });
  });
};

export const fileglob: BuiltinLookup = (terms, given, context) => {
  readOptions(given, {}, context);
  return terms.map(asText).flatMap((term) => {
    const folders = term.includes('/')
      ? [context.findFile(dirname(term), 'files') ?? []].flat()
      : candidatesIn(context.searchPath, 'files', '');
    for (const folder of folders) context.scope.evaluation.beforeRead('file', resolve(folder, basename(term)));
    const matches = folders.map((folder) =>
      expandGlob(basename(term), folder)
        .map((name) => resolve(folder, name))
        .filter(isFile),
    );
    return matches.find((paths) => paths.length > 0) ?? [];
  });
};

function splitNames(value: Value | undefined, separators: RegExp): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => splitNames(item, separators));
  return asText(value ?? '')
    .split(separators)
    .filter((name) => name !== '');
}

export const firstFound: BuiltinLookup = (terms, given, context) => {
  let options = readOptions(given, { files: undefined, paths: undefined, skip: false }, context);
  const namesIn = (term: Value): string[] => {
    if (Array.isArray(term)) return term.flatMap(namesIn);
    if (isDict(term)) options = readOptions({ ...given, ...term }, { files: undefined, paths: undefined, skip: false });
    const names = splitNames(isDict(term) ? options.files : term, /[,;]/);
    const folders = splitNames(options.paths, /[,:;]/);
    return folders.length === 0
      ? names
      : folders.flatMap((folder) => names.map((name) => (name.startsWith('/') ? name : `${folder}/${name}`)));
  };
  for (const name of namesIn(terms.length > 0 ? terms : {})) {
    const path = context.findFile(name, context.defaultFolder);
    if (path) return [path];
  }
  return options.skip ? [] : fail('No file was found when using first_found.', "Use errors='ignore' to allow this.");
};
