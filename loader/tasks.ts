/** Reads lists of tasks, with their blocks and imports. */
import { dirname } from 'node:path';
import type { Position } from '../module_utils/errors.ts';
import { isVariableName } from '../module_utils/python/names.ts';
import { pythonStr, pythonType } from '../module_utils/python/repr.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import type { Dict } from '../module_utils/values.ts';
import type { SourceValue } from '../module_utils/yaml/parse.ts';
import { hasLookup, needsRendering } from '../templating/index.ts';
import { readAction, type Structure, type WrittenAction } from './actions.ts';
import { asWritten, isMapping, startOf } from './data.ts';
import { checkDependencies } from './dependencies.ts';
import { PlaybookEntry, listItems } from './entry.ts';
import { readKeywords } from './inherited.ts';
import {
  BLOCK_KEYWORDS,
  HANDLER_KEYWORDS,
  INCLUDE_KEYWORDS,
  LOOP_CONTROL_KEYWORDS,
  META_ACTIONS,
  STRUCTURE_OPTIONS,
} from './keywords.ts';
import type { Action, Block, Keywords, Loop, LoopControl, Step } from './playbook.ts';
import { loadRole, roleRequest } from './roles.ts';
import { findTaskFile } from './search.ts';
import { enterImport, readFile, report, reportError, type Site, takeStep } from './site.ts';
import { renderEarly } from './static-values.ts';

const NO_LOOP_CONTROL: LoopControl = { break_when: [] };

export async function readSteps(list: SourceValue | undefined, site: Site, position: Position): Promise<Step[]> {
  const steps: Step[] = [];
  for (const item of listItems(list, 'tasks', site, position)) {
    if (!takeStep(site, item.position)) break;
    if (!isMapping(item.value)) {
      const message = `A task must be a mapping, not a ${pythonType(item.value)}`;
      if (item.value !== null) report(site, 'invalid-playbook', message, item.position);
      continue;
    }
    const entry = new PlaybookEntry(item.value, site, item.position);
    const isBlock = entry.has('block') || entry.has('rescue') || entry.has('always');
    const step = await (isBlock ? readBlock(entry) : readTask(entry));
    if (step) steps.push(step);
  }
  checkDependencies(steps, site);
  return steps;
}

export function readTaskFile(file: string, site: Site, usedAt: Position): Promise<Step[]> {
  const folders = [...new Set([dirname(file), ...site.folders])];
  return readSteps(readFile(site, file, usedAt), { ...site, folders }, startOf(file));
}

async function readBlock(entry: PlaybookEntry): Promise<Block> {
  entry.allowOnly(BLOCK_KEYWORDS, 'a Block');
  if (!entry.has('block'))
    report(entry.site, 'invalid-playbook', "'rescue' and 'always' need a 'block'", entry.position);
  const { keywords, site } = await readKeywords(entry);
  const part = (key: string): Promise<Step[]> => readSteps(entry.raw(key), site, entry.at(key));
  return {
    kind: 'block',
    name: entry.text('name'),
    position: entry.position,
    keywords,
    block: await part('block'),
    rescue: await part('rescue'),
    always: await part('always'),
  };
}

async function readLoop(entry: PlaybookEntry): Promise<Loop | undefined> {
  const [key, second] = entry.keys.filter((each) => each === 'loop' || each.startsWith('with_'));
  if (second !== undefined) entry.invalid(second, `duplicate loop in task: ${second}`);
  const source = key === undefined ? undefined : entry.field(key);
  if (key === undefined || key === 'loop') return source && { source };
  const lookup = key.slice('with_'.length);
  const { options, resolver } = entry.site.loading;
  const lack = hasLookup(lookup, options.plugins) ? undefined : await resolver.lackOf('lookup', lookup);
  if (lack) {
    const position = entry.atKey(key);
    entry.site.problems.push({
      code: 'not-installed',
      severity: 'error',
      ...lack,
      position,
      neededBy: [entry.position],
    });
  }
  return source ? { lookup, source } : entry.invalid(key, `you must specify a value when using ${key}`);
}

function readLoopControl(entry: PlaybookEntry | undefined): LoopControl {
  if (!entry) return NO_LOOP_CONTROL;
  entry.allowOnly(LOOP_CONTROL_KEYWORDS, 'a LoopControl');
  const fields = Object.fromEntries(LOOP_CONTROL_KEYWORDS.map((key) => [key, entry.field(key)]));
  return { ...fields, break_when: entry.conditions('break_when') };
}

function checkStructure(entry: PlaybookEntry, structure: Structure, { args }: WrittenAction): void {
  const options: readonly string[] = STRUCTURE_OPTIONS[structure];
  for (const [name, position] of [...args.positions].filter(([each]) => !options.includes(each))) {
    const hint = didYouMean(name, options) ?? 'Variables go under `vars`.';
    report(entry.site, 'invalid-arguments', `Invalid options for ${structure}: ${name}`, position, hint);
  }
  const isRole = structure.endsWith('role');
  const [needed = ''] = isRole ? ['name'] : options;
  if (!(args.values[needed] ?? (isRole && args.values.role)) && args.templates.length === 0) {
    report(entry.site, 'invalid-arguments', `${structure} needs '${needed}'`, entry.position);
  }
  const keywords = entry.keys.filter((key) => HANDLER_KEYWORDS.includes(key));
  if (structure.startsWith('include')) {
    for (const key of keywords.filter((each) => !INCLUDE_KEYWORDS.includes(each))) {
      const message = `'${key}' is not a valid attribute for ${structure}`;
      report(entry.site, 'unknown-keyword', message, entry.atKey(key), 'Put it under `apply`, or on a block.');
    }
  } else {
    entry.warnOfIneffective(['async', 'changed_when', 'failed_when', 'register', 'retries', 'until'], structure);
    for (const key of entry.keys.filter((each) => /^(?:loop$|with_|id$|depends_on$)/.test(each))) {
      if (structure === 'meta' && !/^(?:loop|with_)/.test(key)) continue;
      const hint = structure === 'meta' ? undefined : `Use ${structure.replace('import', 'include')}.`;
      entry.invalid(key, `You cannot use '${key}' on '${structure}'`, hint);
    }
  }
}

async function readImport(
  entry: PlaybookEntry,
  written: WrittenAction,
  keywords: Keywords,
  site: Site,
): Promise<Step | undefined> {
  const { position } = entry;
  const options = (await renderEarly({ value: written.args.values, position }, site)) as Dict | undefined;
  if (!options) return undefined;
  try {
    if (written.target === 'import_role') {
      return await loadRole({ ...roleRequest(options, 'import_role'), keywords, position }, site, readTaskFile);
    }
    if (!options.file) return undefined;
    const file = findTaskFile(pythonStr(options.file), site);
    const inside = enterImport(site, file, position);
    const block = inside ? await readTaskFile(file, inside, position) : [];
    return {
      kind: 'block',
      name: entry.text('name'),
      position,
      keywords,
      imported: file,
      block,
      rescue: [],
      always: [],
    };
  } catch (error) {
    return reportError(
      site,
      written.target === 'import_role' ? 'invalid-arguments' : 'file-not-found',
      error,
      position,
    );
  }
}

async function toAction(
  entry: PlaybookEntry,
  { target, args, mapping }: WrittenAction,
  site: Site,
): Promise<Action | undefined> {
  if (typeof target !== 'string') return { type: 'module', module: target, args };
  if (target === 'include_tasks' || target === 'include_role') {
    const apply = mapping?.child('apply');
    apply?.allowOnly(BLOCK_KEYWORDS, 'a Block');
    const tags = apply?.fields('tags') ?? [];
    const lateTags = tags.filter(({ value }) => needsRendering(value));
    const fixedTags = tags.filter((tag) => !lateTags.includes(tag));
    return { type: target, args, apply: apply && (await readKeywords(apply, fixedTags)).keywords, lateTags, site };
  }
  const meta = META_ACTIONS.find((each) => each === args.values.action);
  if (meta === 'end_role' && !site.role) {
    return report(site, 'invalid-playbook', "Cannot execute 'end_role' from outside of a role", entry.position);
  }
  if (meta === 'flush_handlers' && site.inHandlers) {
    return report(site, 'invalid-playbook', 'flush_handlers cannot be used as a handler', entry.position);
  }
  if (meta) return { type: 'meta', meta };
  return report(site, 'invalid-arguments', `meta must be one of: ${META_ACTIONS.join(', ')}`, entry.position);
}

async function readTask(entry: PlaybookEntry): Promise<Step | undefined> {
  const { keywords, site } = await readKeywords(entry);
  const written = await readAction(entry, site);
  const loop = await readLoop(entry);
  if (entry.has('listen') && !site.inHandlers) entry.allowOnly([], 'a Task', ['listen']);
  const register = entry.text('register');
  if (register !== undefined && !isVariableName(register)) {
    entry.invalid('register', `Invalid variable name '${register}' in 'register'`);
  }
  if (!written) return undefined;
  if ('target' in written && typeof written.target === 'string') {
    checkStructure(entry, written.target, written);
    if (written.target.startsWith('import')) return readImport(entry, written, keywords, site);
  }
  const action = 'target' in written ? await toAction(entry, written, site) : written;
  const local = entry.has('local_action') && { value: 'localhost', position: entry.position };
  return (
    action && {
      kind: 'task',
      name: entry.text('name') || undefined,
      unsafeName: entry.isUnsafe('name'),
      position: entry.position,
      keywords: local ? { ...keywords, delegate_to: local } : keywords,
      action,
      actionName: typeof written.name === 'string' ? written.name : pythonStr(asWritten(written.name.value)),
      loop,
      loopControl: readLoopControl(entry.child('loop_control')),
      register,
      until: entry.conditions('until'),
      retries: entry.field('retries'),
      delay: entry.field('delay'),
      changedWhen: entry.conditions('changed_when'),
      failedWhen: entry.conditions('failed_when'),
      async: entry.field('async'),
      poll: entry.field('poll'),
      listen: entry.texts('listen'),
      id: entry.text('id'),
      dependsOn: entry.has('depends_on') ? entry.texts('depends_on') : undefined,
    }
  );
}
