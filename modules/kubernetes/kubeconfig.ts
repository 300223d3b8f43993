import { chmodSync, chownSync, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { errorMessage, ModuleError } from '../../module_utils/errors.ts';
import { createFolder, expandPath, readText } from '../../module_utils/files.ts';
import { maskCredentials } from '../../module_utils/k8s/connection/settings.ts';
import { dictAt, dictsAt, sameJson, without } from '../../module_utils/k8s/objects.ts';
import { defineModule } from '../../module_utils/module.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import type { Params, Spec } from '../../module_utils/spec/types.ts';
import { type Dict, isDict } from '../../module_utils/values.ts';
import { dumpYaml } from '../../module_utils/yaml/dump.ts';
import { parseYaml } from '../../module_utils/yaml/parse.ts';

const spec = {
  path: { type: 'str', required: true },
  dest: { type: 'str' },
  clusters: { type: 'list', elements: 'dict', default: [] },
  users: { type: 'list', elements: 'dict', default: [] },
  contexts: { type: 'list', elements: 'dict', default: [] },
  preferences: { type: 'dict', default: {} },
  current_context: { type: 'str' },
} as const satisfies Spec;

const SECTIONS = ['cluster', 'user', 'context'] as const;
const BEHAVIORS = ['merge', 'replace', 'keep', 'remove'];

function readKubeconfig(file: string): Dict | undefined {
  if (!existsSync(file)) return undefined;
  const config = parseYaml(readText(file), { file }) ?? {};
  if (!isDict(config)) throw new ModuleError(`${file} is not a kubeconfig: it does not hold a YAML map`);
  for (const list of SECTIONS.map((section) => `${section}s`)) {
    const entries = config[list] ?? [];
    if (!Array.isArray(entries) || !entries.every(isDict)) {
      throw new ModuleError(`${file} is not a kubeconfig: its ${list} are not a list of maps`);
    }
  }
  return config;
}

function nameOfEntry(entry: Dict): string {
  return pythonStr(entry.name ?? '');
}

function withEntry(entries: readonly Dict[], given: Dict, section: string): Dict[] {
  const [name, behavior] = [nameOfEntry(given), pythonStr(given.behavior ?? 'merge')];
  if (!name) throw new ModuleError(`Each of the ${section}s needs a name`);
  if (!BEHAVIORS.includes(behavior)) {
    throw new ModuleError(
      `The behavior of the ${section} ${name} must be one of: ${BEHAVIORS.join(', ')}, got: ${behavior}`,
    );
  }
  const [unknown] = Object.keys(without(given, 'name', 'behavior', section));
  if (unknown !== undefined || !isDict(given[section] ?? {})) {
    throw new ModuleError(
      `The ${section} ${name} takes only name, behavior and a map under ${section}${unknown ? `, not ${unknown}` : ''}`,
    );
  }
  const existing = entries.find((entry) => nameOfEntry(entry) === name);
  if (behavior === 'remove') return entries.filter((entry) => nameOfEntry(entry) !== name);
  const fresh = { name, [section]: dictAt(given, section) };
  if (!existing) return [...entries, fresh];
  if (behavior === 'keep') return [...entries];
  const merged = { ...existing, [section]: { ...dictAt(existing, section), ...dictAt(given, section) } };
  return entries.map((entry) => (entry !== existing ? entry : behavior === 'merge' ? merged : fresh));
}

/** With the parts that every kubeconfig has. kubectl writes an empty list as null. */
function completed(config: Dict): Dict {
  const lists = SECTIONS.map((section): [string, Dict[]] => [`${section}s`, dictsAt(config, `${section}s`)]);
  return { apiVersion: 'v1', kind: 'Config', ...config, ...Object.fromEntries(lists) };
}

function edited(start: Dict, params: Params<typeof spec>): Dict {
  const config = completed(start);
  for (const section of SECTIONS) {
    const list = `${section}s` as const;
    config[list] = params[list].reduce(
      (sofar: Dict[], given) => withEntry(sofar, given, section),
      dictsAt(start, list),
    );
  }
  if (Object.keys(params.preferences).length > 0) config.preferences = params.preferences;
  if (params.current_context !== undefined) config['current-context'] = params.current_context;
  return config;
}

/** Whole or not at all, since other programs read it at any time. A new file is private, and a link stays a link. */
function writeKubeconfig(dest: string, config: Dict): void {
  const file = existsSync(dest) ? realpathSync(dest) : dest;
  const staged = `${file}.${process.pid}.part`;
  try {
    createFolder(dirname(file), 0o700);
    const present = statSync(file, { throwIfNoEntry: false });
    writeFileSync(staged, dumpYaml(config, { width: -1 }), { mode: 0o600 });
    if (present) chmodSync(staged, present.mode);
    if (present && process.getuid?.() === 0) chownSync(staged, present.uid, present.gid);
    renameSync(staged, file);
  } catch (cause) {
    if (existsSync(staged)) rmSync(staged);
    throw new ModuleError(`Could not write ${dest}: ${errorMessage(cause)}`, { cause });
  }
}

export default defineModule({
  name: 'kubeconfig',
  spec,
  checkMode: 'full',
  run(params, context) {
    maskCredentials({ users: params.users, clusters: params.clusters }, context);
    if (!params.path) throw new ModuleError('path is empty');
    const locate = (path: string): string => resolve(context.cwd, expandPath(path, context.env));
    const [path, dest] = [locate(params.path), locate(params.dest || params.path)];
    const start = readKubeconfig(path);
    const before = dest === path ? start : readKubeconfig(dest);
    for (const config of [start, before]) maskCredentials(config ?? {}, context);
    const kubeconfig = edited(start ?? {}, params);
    const current = params.current_context;
    if (current && !dictsAt(kubeconfig, 'contexts').some((entry) => nameOfEntry(entry) === current)) {
      context.warn(`${dest} has no context named ${current}`);
    }
    const changed = !before || !sameJson(completed(before), kubeconfig);
    if (changed && !context.checkMode) writeKubeconfig(dest, kubeconfig);
    const sides = { before: before ?? {}, after: kubeconfig, before_header: dest, after_header: dest };
    return {
      changed,
      kubeconfig,
      dest,
      msg: changed ? 'The kubeconfig was updated' : 'The kubeconfig is up to date',
      diff: context.diffMode && changed ? sides : undefined,
    };
  },
});
