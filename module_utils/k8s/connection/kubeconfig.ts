/** Finds, merges and reads kubeconfigs by kubectl's rules. */
import { existsSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { RunbookError } from '../../errors.ts';
import { expandPath, homeFolder, readText } from '../../files.ts';
import type { RunContext, RunResource } from '../../module.ts';
import { type Dict, isDict, type Value } from '../../values.ts';
import { parseYaml } from '../../yaml/parse.ts';
import { dictAt, dictsAt, textAt } from '../objects.ts';

/** A cluster, user or context, with the file that its relative paths start from. */
export interface KubeconfigEntry {
  readonly name: string;
  readonly fields: Dict;
  readonly file?: string | undefined;
  readonly folder: string;
}

export interface Selection {
  /** Only where another program could read them too. */
  readonly files?: readonly string[] | undefined;
  readonly context: KubeconfigEntry;
  readonly cluster: KubeconfigEntry;
  readonly user?: KubeconfigEntry | undefined;
}

interface Source {
  readonly config: Dict;
  readonly file?: string;
  readonly encrypted?: boolean;
}

type Place = Pick<RunContext, 'env' | 'cwd'> &
  Partial<Pick<RunContext, 'shared'>> & {
    findFile?(name: string, folder: 'files'): string | undefined;
    /** Decrypts a vault file. */
    readFile?(path: string): Buffer;
  };

/** A task's relative kubeconfig is sought as its other files are, in the role first. */
function locate(path: string, place: Place): string {
  try {
    return place.findFile?.(path, 'files') ?? resolve(place.cwd, path);
  } catch {
    return resolve(place.cwd, path);
  }
}

/** The files that the `kubeconfig` option names, or else KUBECONFIG, or else the usual one. */
export function kubeconfigPaths(option: Value | undefined, place: Place): string[] {
  const { env, cwd } = place;
  const home = homeFolder(env);
  const given = option || env.KUBECONFIG || join(home, '.kube', 'config');
  return [given].flat().flatMap((paths) => {
    if (typeof paths !== 'string') throw new RunbookError('kubeconfig must be a path, a list of paths or a dict');
    // An error about such a path would quote the credentials in it.
    if (/\n|^\s*\{/.test(paths)) {
      throw new RunbookError('kubeconfig holds the text of a file, not a path', {
        hint: 'Pass it through the from_yaml filter.',
      });
    }
    return paths
      .split(delimiter)
      .filter(Boolean)
      .map((path) => (option ? locate(expandPath(path, env), place) : resolve(cwd, expandPath(path, env))));
  });
}

/** By their text. Each task reads its kubeconfig, which an earlier one may have changed, but most find it the same. */
const PARSED: RunResource<Map<string, Value>> = { create: () => new Map() };

function parseOnce(text: string, file: string, place: Place): Value {
  const parsed = place.shared?.(PARSED);
  const config = parsed?.get(text) ?? parseYaml(text, { file }) ?? {};
  parsed?.set(text, config);
  return config;
}

function readSources(option: Value | undefined, place: Place): Source[] {
  if (isDict(option)) return [{ config: option }];
  const paths = kubeconfigPaths(option, place);
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) {
    throw new RunbookError(
      `Could not create API client: Invalid kube-config file. No configuration found at ${paths.join(', ')}`,
      { hint: 'Set KUBECONFIG or the kubeconfig option, or add --sandbox to try a throwaway cluster.' },
    );
  }
  return present.map((file) => {
    const stored = readText(file);
    const decrypted = stored.startsWith('$ANSIBLE_VAULT') ? place.readFile?.(file).toString() : undefined;
    const config = parseOnce(decrypted ?? stored, file, place);
    if (!isDict(config)) throw new RunbookError(`Invalid kube-config file. ${file} does not hold a YAML map`);
    return { config, file, encrypted: decrypted !== undefined };
  });
}

/** Names such as `123` are numbers in YAML. */
function nameAt(dict: Dict, key: string): string | undefined {
  const name = dict[key];
  return typeof name === 'string' || typeof name === 'number' ? String(name) || undefined : undefined;
}

/** Whether the default kubeconfig selects a cluster at all. */
export function hasCurrentContext(place: Place): boolean {
  if (!kubeconfigPaths(undefined, place).some((path) => existsSync(path))) return false;
  return readSources(undefined, place).some(({ config }) => nameAt(config, 'current-context'));
}

/** Picks the context's cluster and user. Among several files, the first to define a name wins. */
export function selectContext(option: Value | undefined, wanted: string | undefined, place: Place): Selection {
  const sources = readSources(option, place);
  const paths = sources.flatMap(({ file }) => file ?? []);
  const files = isDict(option) || sources.some(({ encrypted }) => encrypted) ? undefined : paths;
  const where = paths.join(', ') || 'the kubeconfig option';
  const entries = (kind: string): KubeconfigEntry[] =>
    sources.flatMap(({ config, file, encrypted }) =>
      dictsAt(config, `${kind}s`).map((entry) => ({
        name: nameAt(entry, 'name') ?? '',
        fields: dictAt(entry, kind),
        // Refreshed tokens are never saved over a vault file.
        file: encrypted ? undefined : file,
        folder: file === undefined ? place.cwd : dirname(file),
      })),
    );
  const pick = (kind: string, name: string | undefined): KubeconfigEntry => {
    const all = entries(kind);
    const found = all.find((entry) => entry.name === name);
    if (found) return found;
    const problem = name === undefined ? `No ${kind} is selected in` : `There is no ${kind} named '${name}' in`;
    throw new RunbookError(`Could not create API client: Invalid kube-config file. ${problem} ${where}`, {
      hint:
        all.length > 0
          ? `Its ${kind}s are: ${all.map((entry) => entry.name).join(', ')}.`
          : `It defines no ${kind}. Check that it is the right file.`,
    });
  };
  const context = pick(
    'context',
    wanted || sources.map(({ config }) => nameAt(config, 'current-context')).find(Boolean),
  );
  const userName = nameAt(context.fields, 'user');
  return {
    files,
    context,
    cluster: pick('cluster', nameAt(context.fields, 'cluster')),
    user: entries('user').find((entry) => entry.name === userName),
  };
}

/** PEM text that a kubeconfig gives either inline, as `NAME-data`, or as a path. */
export function readPem(entry: KubeconfigEntry | undefined, name: string): string | undefined {
  const data = textAt(entry?.fields, `${name}-data`);
  if (data) return Buffer.from(data, 'base64').toString();
  const path = textAt(entry?.fields, name);
  return entry && path ? readText(resolve(entry.folder, path)) : undefined;
}
