/** Reads a role: its variables, metadata, dependencies, tasks and handlers. */
import { basename, isAbsolute, join, resolve } from 'node:path';
import { type Position, RunbookError } from '../module_utils/errors.ts';
import { isFile } from '../module_utils/files.ts';
import { compactJson } from '../module_utils/json.ts';
import { pythonStr, pythonType } from '../module_utils/python/repr.ts';
import { toBoolean } from '../module_utils/spec/convert.ts';
import { type Dict, dictFrom } from '../module_utils/values.ts';
import type { SourceValue } from '../module_utils/yaml/parse.ts';
import { assembled, type SourceDict } from '../templating/source.ts';
import { validationTask } from './argument-specs.ts';
import { asWritten, isMapping, startOf, trustData } from './data.ts';
import { PlaybookEntry, listItems } from './entry.ts';
import { readKeywords } from './inherited.ts';
import { findVarsFiles } from './inventory/vars-files.ts';
import { ROLE_KEYWORDS } from './keywords.ts';
import { type Field, type Keywords, type Role, type Step, type Task } from './playbook.ts';
import { findRole } from './search.ts';
import { enterImport, readFile, report, reportError, type Site, takeStep } from './site.ts';
import { renderEarly } from './static-values.ts';

const PARTS = ['tasks', 'handlers', 'vars', 'defaults'] as const;

type Part = (typeof PARTS)[number];

/** Tasks import roles, and roles hold tasks. The caller passes the reader of tasks, so that imports run one way. */
type TaskFileReader = (file: string, site: Site, usedAt: Position) => Promise<Step[]>;

export interface RoleRequest {
  readonly name: string;
  readonly usedBy: Role['usedBy'];
  readonly position: Position;
  readonly keywords: Keywords;
  readonly params?: SourceDict;
  /** The file to read in place of `main`. */
  readonly from?: Readonly<Partial<Record<Part, string>>>;
  readonly allowDuplicates?: boolean;
  readonly public?: boolean | undefined;
  readonly validate?: boolean;
}

/** What the options of `import_role` or `include_role` ask for. */
export function roleRequest(options: Dict, usedBy: Role['usedBy']): Omit<RoleRequest, 'position' | 'keywords'> {
  const name = options.name ?? options.role;
  if (!name) throw new RunbookError(`${usedBy} needs 'name'`);
  const files = PARTS.filter((part) => options[`${part}_from`]).map((part) => [
    part,
    pythonStr(options[`${part}_from`]),
  ]);
  return {
    name: pythonStr(name),
    usedBy,
    from: Object.fromEntries(files),
    allowDuplicates: toBoolean(options.allow_duplicates ?? true),
    public: options.public === undefined || options.public === null ? undefined : toBoolean(options.public),
    validate: toBoolean(options.rolespec_validate ?? true),
  };
}

function findYamlFile(folder: string, name: string): string | undefined {
  const stem = isAbsolute(name) ? name : join(folder, name);
  return ['.yml', '.yaml', '.json', ''].map((extension) => stem + extension).find(isFile);
}

function partFiles(part: Part, path: string, request: RoleRequest, site: Site): string[] {
  const name = request.from?.[part];
  const folder = join(path, part);
  if (name !== undefined && !`${resolve(folder, name)}/`.startsWith(join(path, '/'))) {
    const message = `${part}_from names '${name}', which is not inside the expected role path ${path}`;
    return report(site, 'invalid-arguments', message, request.position) ?? [];
  }
  const file = findYamlFile(folder, name ?? 'main');
  if (file !== undefined) return [file];
  const files = part === 'vars' || part === 'defaults' ? findVarsFiles(folder, name ?? 'main') : [];
  if (name !== undefined && files.length === 0) {
    report(site, 'file-not-found', `Could not find specified file in role: ${part}/${name}`, request.position);
  }
  return files;
}

function readMapping(file: string | undefined, site: Site, usedAt: Position): PlaybookEntry | undefined {
  if (file === undefined) return undefined;
  const value = readFile(site, file, usedAt) ?? {};
  if (isMapping(value)) return new PlaybookEntry(value, site, startOf(file));
  return report(site, 'invalid-playbook', `This file must hold a mapping, not a ${pythonType(value)}`, startOf(file));
}

function readVariables(files: readonly string[], site: Site, usedAt: Position): SourceDict {
  const entries = files.flatMap((file) => readMapping(file, site, usedAt) ?? []);
  return dictFrom(entries.flatMap((entry) => entry.keys.map((key) => [key, entry.field(key)?.value ?? null] as const)));
}

function validationTasks(specs: PlaybookEntry | undefined, request: RoleRequest): Task[] {
  const entryPoint = request.from?.tasks?.replace(/\.ya?ml$/, '') ?? 'main';
  const spec = request.validate === false ? undefined : specs?.child('argument_specs')?.child(entryPoint);
  const description = spec?.text('short_description');
  return spec ? [validationTask(spec, entryPoint, `'${entryPoint}'${description ? ` - ${description}` : ''}`)] : [];
}

function identityOf(path: string, { keywords, params, from, usedBy }: RoleRequest): string {
  const conditions = keywords.when.map(({ value }) => value);
  const settings = asWritten([params ?? {}, keywords.vars ?? {}, conditions]);
  return compactJson([path, settings, keywords.tags, from ?? {}, usedBy === 'roles']);
}

/** Gives `undefined` after reporting a problem. */
export async function loadRole(
  request: RoleRequest,
  outside: Site,
  readTaskFile: TaskFileReader,
): Promise<Role | undefined> {
  const { position } = request;
  let found: ReturnType<typeof findRole>;
  try {
    found = findRole(request.name, outside);
  } catch (error) {
    return reportError(outside, 'role-not-found', error, position);
  }
  const { path, collection } = found;
  const entered = enterImport(outside, join(path, request.from?.tasks ?? ''), position);
  if (!entered) return undefined;
  // A collection keeps its plugins outside its roles.
  if (collection === undefined) await outside.loading.resolver.addFolder(path);
  const files = (part: Part): string[] => partFiles(part, path, request, outside);
  const meta = readMapping(findYamlFile(join(path, 'meta'), 'main'), outside, position);
  const specs = readMapping(findYamlFile(join(path, 'meta'), 'argument_specs'), outside, position) ?? meta;
  const defaults = readVariables(files('defaults'), outside, position);
  const vars = readVariables(files('vars'), outside, position);
  const { params = {}, keywords } = request;
  const name = collection === undefined ? request.name : `${collection}.${basename(path)}`;
  const site: Site = {
    ...entered,
    role: { name, path, collection },
    collections: [...(collection === undefined ? [] : [collection]), ...(meta?.texts('collections') ?? [])],
    folders: [],
    variables: [params, keywords.vars ?? {}, vars, ...outside.variables, defaults],
    inHandlers: false,
  };
  const steps = async (part: Part, where: Site): Promise<Step[]> => {
    const [file] = files(part);
    return file === undefined ? [] : readTaskFile(file, where, position);
  };
  return {
    kind: 'role',
    name,
    path,
    collection,
    position,
    keywords,
    params,
    defaults,
    vars,
    dependencies: meta ? await readRoles(meta.raw('dependencies'), site, meta.at('dependencies'), readTaskFile) : [],
    tasks: [...validationTasks(specs, request), ...(await steps('tasks', site))],
    handlers: await steps('handlers', { ...site, inHandlers: true }),
    usedBy: request.usedBy,
    identity: identityOf(path, request),
    allowDuplicates: request.allowDuplicates ?? meta?.raw('allow_duplicates') === true,
    public: request.public ?? (request.usedBy !== 'include_role' && !outside.loading.options.privateRoleVars),
  };
}

/** A dependency may be named by where ansible-galaxy fetched it from. */
function galaxyName(entry: PlaybookEntry): Field | undefined {
  const source = entry.text('src');
  if (source === undefined) return undefined;
  const name = /:\/\/|@/.test(source) ? basename(source.replace(/,.*/, '')).replace(/\.git$|\.tar\.gz$/, '') : source;
  return { value: name, position: entry.at('src') };
}

async function readRoleEntry(
  value: SourceValue,
  site: Site,
  position: Position,
  readTaskFile: TaskFileReader,
): Promise<Role | undefined> {
  const entry = new PlaybookEntry(isMapping(value) ? value : { role: value }, site, position);
  const written = entry.field('role') ?? entry.field('name') ?? (site.role && galaxyName(entry));
  if (!written) return report(site, 'invalid-playbook', 'role definitions must contain a role name', position);
  const { keywords, site: inside } = await readKeywords(entry);
  const name = await renderEarly(written, inside);
  if (name === undefined) return undefined;
  const { vault } = site.loading.options;
  const params = entry.keys
    .filter((key) => !ROLE_KEYWORDS.includes(key))
    .map((key) => [key, trustData(entry.raw(key) ?? null, vault, entry.at(key), site.written)] as const);
  return loadRole(
    { name: pythonStr(name), usedBy: 'roles', position, keywords, params: assembled(dictFrom(params)) },
    inside,
    readTaskFile,
  );
}

/** A play's `roles`, or a role's `dependencies`. */
export async function readRoles(
  list: SourceValue | undefined,
  site: Site,
  position: Position,
  readTaskFile: TaskFileReader,
): Promise<Role[]> {
  const roles: Role[] = [];
  for (const item of listItems(list, 'roles', site, position)) {
    if (!takeStep(site, item.position)) break;
    const role = await readRoleEntry(item.value, site, item.position, readTaskFile);
    if (role) roles.push(role);
  }
  return roles;
}
