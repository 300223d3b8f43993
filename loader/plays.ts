/** Reads a playbook's plays, and the playbooks that it imports. */
import { dirname, join, resolve } from 'node:path';
import type { Position } from '../module_utils/errors.ts';
import { isFile, isFolder } from '../module_utils/files.ts';
import { pythonStr, pythonType } from '../module_utils/python/repr.ts';
import { assembled, needsRendering, type SourceDict } from '../templating/source.ts';
import { playValidationTasks } from './argument-specs.ts';
import { isMapping, startOf } from './data.ts';
import { PlaybookEntry, listItems } from './entry.ts';
import { readKeywords } from './inherited.ts';
import { INHERITED_KEYWORDS, PLAY_KEYWORDS, STRATEGIES } from './keywords.ts';
import type { Keywords, Play, Prompt, Step } from './playbook.ts';
import { readRoles } from './roles.ts';
import { collectionFolders, collectionRoots } from './search.ts';
import { enterImport, readFile, report, type Site } from './site.ts';
import { renderEarly } from './static-values.ts';
import { readSteps, readTaskFile } from './tasks.ts';
import { earlyVarsFiles } from './vars-files.ts';

const PROMPT_KEYWORDS = ['name', 'prompt', 'default', 'private', 'confirm', 'unsafe', 'encrypt', 'salt', 'salt_size'];

function readPrompts(play: PlaybookEntry): Prompt[] {
  const written = play.raw('vars_prompt');
  const items = listItems(isMapping(written) ? [written] : written, 'prompts', play.site, play.at('vars_prompt'));
  return items.flatMap(({ value, position }) => {
    const entry = new PlaybookEntry(isMapping(value) ? value : {}, play.site, position);
    entry.allowOnly(PROMPT_KEYWORDS, 'vars_prompt');
    const name = entry.text('name');
    if (name === undefined) return report(play.site, 'invalid-playbook', "A prompt needs a 'name'", position) ?? [];
    return {
      name,
      prompt: entry.text('prompt') ?? name,
      default: entry.field('default')?.value,
      private: entry.raw('private') !== false,
      confirm: entry.raw('confirm') === true,
      unsafe: entry.raw('unsafe') === true,
      encrypt: entry.text('encrypt'),
      salt: entry.text('salt'),
      saltSize: entry.text('salt_size'),
      position,
    };
  });
}

function checkPlay(entry: PlaybookEntry): void {
  const { site } = entry;
  entry.allowOnly(PLAY_KEYWORDS, 'a Play');
  const strategy = entry.field('strategy');
  const name = strategy && !needsRendering(strategy.value) ? entry.text('strategy') : undefined;
  if (name !== undefined && !STRATEGIES.includes(name.replace('ansible.builtin.', ''))) {
    const hint = `The strategies are ${STRATEGIES.join(', ')}.`;
    report(site, 'unsupported-keyword', `runbook does not have the strategy '${name}'`, entry.at('strategy'), hint);
  }
}

export async function readPlay(entry: PlaybookEntry): Promise<Play | undefined> {
  const hosts = entry.field('hosts');
  if (!hosts && !['tasks', 'roles'].some((key) => entry.has(key))) {
    const hint = 'A playbook is a list of plays, each with `hosts` and `tasks`. Is this a file of tasks?';
    return report(entry.site, 'invalid-playbook', "This play has no 'hosts'", entry.position, hint);
  }
  if (!hosts)
    report(entry.site, 'invalid-playbook', "This play has no 'hosts'", entry.position, 'Add `hosts: localhost`.');
  checkPlay(entry);
  const { keywords, site: withVars } = await readKeywords(entry);
  const user = entry.field('user');
  const varsFiles = entry.fields('vars_files');
  const site = { ...withVars, variables: [...(await earlyVarsFiles(varsFiles, withVars)), ...withVars.variables] };
  const roles = await readRoles(entry.raw('roles'), site, entry.at('roles'), readTaskFile);
  const variables = [...roles.map(({ vars }) => vars), ...site.variables, ...roles.map(({ defaults }) => defaults)];
  const steps = (key: string): Promise<Step[]> =>
    readSteps(entry.raw(key), { ...site, variables, inHandlers: key === 'handlers' }, entry.at(key));
  return {
    name: entry.text('name'),
    unsafeName: entry.isUnsafe('name'),
    position: entry.position,
    folder: site.playFolder,
    hosts: hosts ?? { value: [], position: entry.position },
    keywords: user ? { remote_user: user, ...keywords } : keywords,
    varsFiles,
    prompts: readPrompts(entry),
    gatherFacts: entry.field('gather_facts'),
    factPath: entry.field('fact_path'),
    gatherSubset: entry.field('gather_subset'),
    gatherTimeout: entry.field('gather_timeout'),
    serial: entry.field('serial'),
    order: entry.field('order'),
    strategy: entry.field('strategy'),
    maxFailPercentage: entry.field('max_fail_percentage'),
    forceHandlers: entry.field('force_handlers'),
    preTasks: [...(await playValidationTasks(entry, site)), ...(await steps('pre_tasks'))],
    roles,
    tasks: await steps('tasks'),
    postTasks: await steps('post_tasks'),
    handlers: await steps('handlers'),
  };
}

/** A path, or the name of a playbook inside a collection. */
export function findPlaybook(name: string, site: Site): string {
  const [, collection, short = ''] = /^(\w+\.\w+)\.(\w+)$/.exec(name) ?? [];
  const folders = collection
    ? collectionFolders(collection, site.playFolder, collectionRoots(site.loading.options))
    : [];
  const inCollections = folders.flatMap((folder) =>
    ['yml', 'yaml'].map((end) => join(folder, 'playbooks', `${short}.${end}`)),
  );
  const path = resolve(site.playFolder, name);
  return [path, ...inCollections].find(isFile) ?? path;
}

function underImport(play: Play, { when, tags, vars }: Keywords): Play {
  const own = play.keywords;
  const merged: SourceDict = assembled({ ...own.vars, ...vars });
  return { ...play, keywords: { ...own, when: [...when, ...own.when], tags: [...tags, ...own.tags], vars: merged } };
}

async function readImport(entry: PlaybookEntry, key: string): Promise<Play[]> {
  const ineffective = INHERITED_KEYWORDS;
  entry.allowOnly([key, 'name', 'vars', 'tags', 'when', ...ineffective], 'import_playbook');
  entry.warnOfIneffective(ineffective, 'import_playbook');
  const { keywords, site } = await readKeywords(entry);
  const written = entry.field(key);
  if (!written) return entry.invalid(key, 'import_playbook needs the name of a file') ?? [];
  const name = await renderEarly(written, site);
  if (name === undefined) return [];
  const plays = await readPlaybook(findPlaybook(pythonStr(name), site), site, written.position);
  return plays.map((play) => underImport(play, keywords));
}

export async function readPlaybook(file: string, outside: Site, usedAt: Position): Promise<Play[]> {
  if (!isFile(file)) {
    const fault = isFolder(file) ? 'is a folder, not a file' : 'could not be found';
    return report(outside, 'file-not-found', `The playbook ${file} ${fault}`, usedAt) ?? [];
  }
  const entered = enterImport(outside, file, usedAt);
  const document = entered && readFile(outside, file, usedAt);
  if (!entered || document === undefined) return [];
  if (document === null || (Array.isArray(document) && document.length === 0)) {
    report(outside, 'invalid-playbook', 'The playbook is empty', startOf(file));
  }
  const [, namespace, collection] = /\/ansible_collections\/(\w+)\/(\w+)\//.exec(file) ?? [];
  const collections = collection === undefined ? entered.collections : [`${namespace}.${collection}`];
  const site = { ...entered, collections, playFolder: dirname(file), folders: [dirname(file)] };
  await site.loading.resolver.addFolder(site.playFolder);
  const plays: Play[] = [];
  for (const { value, position } of listItems(document, 'plays', site, startOf(file))) {
    if (!isMapping(value)) {
      report(site, 'invalid-playbook', `A play must be a mapping, not a ${pythonType(value)}`, position);
      continue;
    }
    const entry = new PlaybookEntry(value, site, position);
    const key = entry.keys.find((each) => /^(?:ansible\.(?:builtin|legacy)\.)?import_playbook$/.test(each));
    plays.push(...(key === undefined ? [(await readPlay(entry)) ?? []].flat() : await readImport(entry, key)));
  }
  return plays;
}
