/** Reads the keywords that plays, roles, blocks and tasks have in common. */
import { RunbookError } from '../module_utils/errors.ts';
import { pythonStr } from '../module_utils/python/repr.ts';
import { toBoolean } from '../module_utils/spec/convert.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import type { Value } from '../module_utils/values.ts';
import { needsRendering } from '../templating/source.ts';
import { isMapping } from './data.ts';
import type { PlaybookEntry } from './entry.ts';
import { INHERITED_KEYWORDS, type InheritedKeyword } from './keywords.ts';
import type { Field, Keywords } from './playbook.ts';
import { report, type Site } from './site.ts';
import { renderEarly } from './static-values.ts';

const BOOLEAN_KEYWORDS: readonly string[] = [
  'any_errors_fatal',
  'become',
  'check_mode',
  'delegate_facts',
  'diff',
  'force_handlers',
  'gather_facts',
  'ignore_errors',
  'ignore_unreachable',
  'no_log',
  'run_once',
];

function checkBoolean(entry: PlaybookEntry, key: string): void {
  const field = entry.field(key);
  if (!field || needsRendering(field.value)) return;
  try {
    toBoolean(field.value as Value);
  } catch (error) {
    if (!(error instanceof RunbookError)) throw error;
    // A task reads its keywords when it runs, and a play before anything does.
    const neededBy = entry.has('hosts') ? undefined : [entry.position];
    const { message, hint } = error;
    entry.site.problems.push({
      code: 'invalid-playbook',
      severity: 'error',
      message,
      hint,
      position: field.position,
      neededBy,
    });
  }
}

/** A slip in a name here would send tasks to the wrong cluster. Names of other collections cannot be judged. */
async function checkModuleDefaults(entry: PlaybookEntry): Promise<void> {
  const { registry } = entry.site.loading.options;
  const groups = registry.entries.flatMap((module) => module.groups.map((group) => `group/${group}`));
  for (const { value, position } of entry.fields('module_defaults')) {
    for (const name of isMapping(value) ? Object.keys(value) : []) {
      if (registry.find(name) || groups.includes(qualifiedGroup(name))) continue;
      const hint = didYouMean(name, [...groups, ...registry.entries.map((each) => `${each.collection}.${each.name}`)]);
      if (
        !hint ||
        (!name.startsWith('group/') && 'name' in (await entry.site.loading.resolver.module(name, entry.site)))
      )
        continue;
      report(entry.site, 'unknown-module', `Could not resolve '${name}' in module_defaults`, position, hint);
    }
  }
}

/** Ansible also knows the groups as `group/k8s` and by the collection's former name. */
export function qualifiedGroup(name: string): string {
  return name.replace(/^group\/(?:community\.kubernetes\.|ansible\.builtin\.)?(?=\w+$)/, 'group/kubernetes.core.');
}

export function tagNames(value: Value | undefined): string[] {
  const tags = [value ?? []].flat(2).flatMap((tag) => pythonStr(tag).split(','));
  return tags.map((tag) => tag.trim()).filter(Boolean);
}

/** Gives the keywords, and the site of what is inside the entry. */
export async function readKeywords(
  entry: PlaybookEntry,
  tagFields = entry.fields('tags'),
): Promise<{ keywords: Keywords; site: Site }> {
  const inherited: Partial<Record<InheritedKeyword, Field>> = {};
  for (const key of entry.keys) {
    if (BOOLEAN_KEYWORDS.includes(key)) checkBoolean(entry, key);
    const keyword = INHERITED_KEYWORDS.find((each) => each === key);
    const field = keyword && entry.field(keyword);
    if (field) inherited[keyword] = field;
  }
  if (inherited.module_defaults) await checkModuleDefaults(entry);
  if (entry.has('debugger') && entry.text('debugger') !== 'never') {
    report(entry.site, 'unsupported-keyword', 'runbook has no task debugger', entry.atKey('debugger'));
  }
  const vars = entry.variables('vars');
  let { site } = entry;
  if (vars) site = { ...site, variables: [vars, ...site.variables] };
  if (entry.has('collections')) site = { ...site, collections: [...entry.texts('collections'), ...site.collections] };
  const tags: string[] = [];
  for (const field of tagFields) tags.push(...tagNames(await renderEarly(field, site)));
  return { keywords: { ...inherited, when: entry.conditions('when'), tags, vars }, site };
}
