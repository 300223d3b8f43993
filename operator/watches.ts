/** Reads watches.yaml. */
import { basename, isAbsolute, join, resolve } from 'node:path';
import { collectionFolders } from '../loader/search.ts';
import { type Position, RunbookError } from '../module_utils/errors.ts';
import { type Environment, isFile, isFolder, readText } from '../module_utils/files.ts';
import { DURATION_HINT, parseDuration } from '../module_utils/go-duration.ts';
import { labelFilter, podSelectorOf } from '../module_utils/k8s/selectors.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { type Dict, dictGet, isDict, type Value } from '../module_utils/values.ts';
import { keyPositionOf, parseSource, positionOf } from '../module_utils/yaml/parse.ts';

export interface GroupVersionKind {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** What a reconcile plays. A role in a collection has its full name. */
export type Content =
  | { readonly type: 'playbook'; readonly path: string }
  | { readonly type: 'role'; readonly path: string; readonly name: string };

export interface Watch extends GroupVersionKind {
  readonly content: Content;
  readonly vars: Dict;
  readonly finalizer: { readonly name: string; readonly content: Content; readonly vars: Dict } | undefined;
  /** In milliseconds. Without one, the flag decides. */
  readonly reconcilePeriod: number | undefined;
  readonly manageStatus: boolean;
  readonly watchDependentResources: boolean;
  readonly watchClusterScopedResources: boolean;
  readonly watchAnnotationsChanges: boolean;
  readonly snakeCaseParameters: boolean;
  readonly markUnsafe: boolean;
  /** As the API server takes it; empty for every object. */
  readonly selector: string;
  readonly blacklist: readonly GroupVersionKind[];
}

export interface Surroundings {
  readonly cwd: string;
  readonly env: Environment;
  readonly rolesPath: readonly string[];
  readonly collectionsPath: readonly string[];
  readonly warn: (message: string, position: Position) => void;
}

const WATCH_KEYS = `group version kind playbook role vars finalizer reconcilePeriod manageStatus watchDependentResources
  watchClusterScopedResources watchAnnotationsChanges snakeCaseParameters markUnsafe selector blacklist
  maxRunnerArtifacts`.split(/\s+/);

export function apiVersionOf({ group, version }: GroupVersionKind): string {
  return group ? `${group}/${version}` : version;
}

/** As the metrics name it. */
export function describeKind({ group, version, kind }: GroupVersionKind): string {
  return `${group}/${version}, Kind=${kind}`;
}

/** One mapping of the file, whose faults are reported at their line. */
class Fields {
  readonly position: Position;
  readonly #values: Dict;

  constructor(value: Value, what: string, position: Position) {
    if (!isDict(value)) throw new RunbookError(`${what} must be a mapping`, { position });
    this.#values = value;
    this.position = position;
  }

  fault(key: string, message: string, hint?: string): RunbookError {
    return new RunbookError(message, { position: this.#at(key), hint });
  }

  /** They are no error, since ansible-operator ignores them. */
  warnOfOtherKeys(known: readonly string[], warn: Surroundings['warn']): void {
    for (const key of Object.keys(this.#values).filter((each) => !known.includes(each))) {
      const message = `The key '${key}' is unknown, and has no effect. ${didYouMean(key, known) ?? ''}`;
      warn(message.trim(), keyPositionOf(this.#values, key) ?? this.position);
    }
  }

  value(key: string): Value | undefined {
    return dictGet(this.#values, key) ?? undefined;
  }

  text(key: string): string | undefined {
    const value = this.value(key) ?? '';
    if (typeof value === 'object') throw this.fault(key, `${key} must be text`);
    return String(value) || undefined;
  }

  required(key: string): string {
    const text = this.text(key);
    if (text === undefined) throw this.fault(key, `${key} must not be empty`);
    return text;
  }

  flag(key: string, fallback: boolean): boolean {
    const value = this.value(key) ?? fallback;
    if (typeof value !== 'boolean') throw this.fault(key, `${key} must be true or false`);
    return value;
  }

  dict(key: string): Dict {
    return this.child(key).#values;
  }

  child(key: string): Fields {
    return new Fields(this.value(key) ?? {}, key, this.#at(key));
  }

  list(key: string): Value[] {
    const value = this.value(key) ?? [];
    if (!Array.isArray(value)) throw this.fault(key, `${key} must be a list`);
    return value;
  }

  children(key: string): Fields[] {
    const items = this.list(key);
    return items.map((item, index) => new Fields(item, `An item of ${key}`, positionOf(items, index) ?? this.#at(key)));
  }

  #at(key: string): Position {
    return positionOf(this.#values, key) ?? this.position;
  }
}

function readKind(fields: Fields): GroupVersionKind {
  const kind = {
    group: fields.text('group') ?? '',
    version: fields.required('version'),
    kind: fields.required('kind'),
  };
  for (const [key, text] of Object.entries(kind)) {
    const unset = /\$\{(.*)\}/.exec(text)?.[1];
    if (unset) throw fields.fault(key, `The environment variable ${unset} is not set`);
  }
  return kind;
}

function findRole(name: string, fields: Fields, { cwd, rolesPath, collectionsPath }: Surroundings): Content {
  const [, collection, short = ''] = /^(\w+\.\w+)\.(\w+)$/.exec(name) ?? [];
  const inCollections = collection ? collectionFolders(collection, cwd, collectionsPath) : [];
  const qualified = inCollections.map((folder) => join(folder, 'roles', short)).find(isFolder);
  if (qualified) return { type: 'role', path: qualified, name };
  const folders = [...rolesPath.flatMap((folder) => [folder, join(folder, 'roles')]), join(cwd, 'roles'), cwd];
  const path = folders.map((folder) => resolve(folder, name)).find(isFolder);
  if (path) return { type: 'role', path, name: basename(path) };
  const hint = isAbsolute(name) ? undefined : `Searched in: ${[...inCollections, ...new Set(folders)].join(', ')}`;
  throw fields.fault('role', `The role '${name}' was not found`, hint);
}

function readContent(fields: Fields, surroundings: Surroundings): Content | undefined {
  const [playbook, role] = [fields.text('playbook'), fields.text('role')];
  if (playbook === undefined) return role === undefined ? undefined : findRole(role, fields, surroundings);
  const path = resolve(surroundings.cwd, playbook);
  if (!isFile(path)) throw fields.fault('playbook', `The playbook ${path} could not be found`);
  return { type: 'playbook', path };
}

function readFinalizer(watch: Fields, main: Content, surroundings: Surroundings): Watch['finalizer'] {
  if (watch.value('finalizer') === undefined) return undefined;
  const fields = watch.child('finalizer');
  fields.warnOfOtherKeys(['name', 'playbook', 'role', 'vars'], surroundings.warn);
  const [name, content, vars] = [fields.required('name'), readContent(fields, surroundings), fields.dict('vars')];
  if (!content && Object.keys(vars).length === 0) {
    throw watch.fault('finalizer', 'A finalizer needs a playbook, a role or vars');
  }
  return { name, content: content ?? main, vars };
}

function readPeriod(fields: Fields): number | undefined {
  const period = parseDuration(fields.text('reconcilePeriod') ?? '0');
  if (period === undefined) throw fields.fault('reconcilePeriod', 'reconcilePeriod is not a duration', DURATION_HINT);
  return period || undefined;
}

function readExpression(fields: Fields): Dict {
  const [key, operator] = [fields.required('key'), fields.required('operator')];
  const values = fields.list('values').map((value) => (typeof value === 'object' ? '?' : String(value)));
  if (!['In', 'NotIn', 'Exists', 'DoesNotExist'].includes(operator)) {
    throw fields.fault('operator', 'operator must be In, NotIn, Exists or DoesNotExist');
  }
  if (operator.endsWith('In') !== values.length > 0) {
    throw fields.fault('values', `${operator} ${values.length > 0 ? 'takes no' : 'needs'} values`);
  }
  return { key, operator, values };
}

function readSelector(watch: Fields, { warn }: Surroundings): string {
  const fields = watch.child('selector');
  fields.warnOfOtherKeys(['matchLabels', 'matchExpressions'], warn);
  const labels = fields.child('matchLabels');
  const matchLabels = Object.fromEntries(
    Object.keys(fields.dict('matchLabels')).map((key) => [key, labels.text(key) ?? '']),
  );
  const matchExpressions = fields.children('matchExpressions').map(readExpression);
  const selector = podSelectorOf({ spec: { selector: { matchLabels, matchExpressions } } });
  try {
    labelFilter([selector]);
  } catch (error) {
    throw error instanceof RunbookError ? watch.fault('selector', error.message) : error;
  }
  return selector;
}

function readWatch(fields: Fields, surroundings: Surroundings): Watch {
  fields.warnOfOtherKeys(WATCH_KEYS, surroundings.warn);
  const kind = readKind(fields);
  const content = readContent(fields, surroundings);
  if (!content) throw fields.fault('role', `The watch of ${kind.kind} needs a role or a playbook`);
  return {
    ...kind,
    content,
    vars: fields.dict('vars'),
    finalizer: readFinalizer(fields, content, surroundings),
    reconcilePeriod: readPeriod(fields),
    manageStatus: fields.flag('manageStatus', true),
    watchDependentResources: fields.flag('watchDependentResources', true),
    watchClusterScopedResources: fields.flag('watchClusterScopedResources', false),
    watchAnnotationsChanges: fields.flag('watchAnnotationsChanges', false),
    snakeCaseParameters: fields.flag('snakeCaseParameters', true),
    markUnsafe: fields.flag('markUnsafe', false),
    selector: readSelector(fields, surroundings),
    blacklist: fields.children('blacklist').map((entry) => ({
      group: entry.text('group') ?? '',
      version: entry.text('version') ?? '',
      kind: entry.required('kind'),
    })),
  };
}

function expandVariables(text: string, env: Environment): string {
  return text.replace(/\$(?:(\w+)|\{([^}\n]+)\})/g, (_written, bare?: string, braced?: string) => {
    const name = bare ?? braced ?? '';
    return (Object.hasOwn(env, name) ? env[name] : undefined) ?? `\${${name}}`;
  });
}

export function readWatches(file: string, surroundings: Surroundings): Watch[] {
  const start = { file, line: 1, column: 1 };
  const text = expandVariables(readText(file), surroundings.env);
  const entries = parseSource(text, { file }) as Value;
  if (!Array.isArray(entries) || entries.length === 0) {
    const hint = 'Each item has a group, a version, a kind, and a role or a playbook.';
    throw new RunbookError('Expected a list of watches', { position: start, hint });
  }
  const watches = new Map<string, Watch>();
  for (const [index, entry] of entries.entries()) {
    const fields = new Fields(entry, 'A watch', positionOf(entries, index) ?? start);
    const watch = readWatch(fields, surroundings);
    if (watches.has(describeKind(watch))) throw fields.fault('kind', `${describeKind(watch)} is watched twice`);
    watches.set(describeKind(watch), watch);
  }
  return [...watches.values()];
}
