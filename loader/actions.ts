/** Finds what a task does: its module, and the arguments in all their spellings. */
import type { Position } from '../module_utils/errors.ts';
import type { ModuleEntry } from '../module_utils/module.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { dictSet } from '../module_utils/values.ts';
import { assembled, Deferred, type Source, type SourceDict, Template, trustText } from '../templating/source.ts';
import { isMapping } from './data.ts';
import type { PlaybookEntry } from './entry.ts';
import { parseKeyValues } from './key-values.ts';
import { HANDLER_KEYWORDS, STRUCTURE_OPTIONS } from './keywords.ts';
import type { Arguments, Field, Problem, UnsupportedAction } from './playbook.ts';
import type { Lack } from './resolver.ts';
import { report, reportError, type Site } from './site.ts';

export type Structure = keyof typeof STRUCTURE_OPTIONS;

export interface WrittenAction {
  readonly name: string;
  readonly target: Structure | ModuleEntry;
  readonly args: Arguments;
  /** The mapping that holds the arguments, if they are one. */
  readonly mapping: PlaybookEntry | undefined;
}

const FREE_FORM: Readonly<Partial<Record<Structure, string>>> = {
  import_tasks: 'file',
  include_tasks: 'file',
  meta: 'action',
};

/** In a command line, only these words are options. */
const COMMAND_OPTIONS = ['chdir', 'creates', 'executable', 'removes', 'stdin', 'stdin_add_newline', 'strip_empty_ends'];

/** The rest of ansible.builtin, which manages hosts, and modules of other collections that look like slips for ours. */
const HOST_MODULES = `apt apt_key apt_repository assemble cron deb822_repository debconf dnf dnf5 dpkg_selections expect
  gather_facts getent git group hostname iptables known_hosts mount_facts package package_facts ping pip raw reboot rpm_key
  script service service_facts set_stats subversion systemd systemd_service sysvinit user validate_argument_spec
  wait_for_connection yum yum_repository acl archive gem k8s_event lvol mail make npm patch snap ufw win_template`;

async function resolveAction(name: string, site: Site): Promise<Structure | ModuleEntry | Lack> {
  const short = name.replace(/^ansible\.(?:builtin|legacy)\./, '');
  return Object.hasOwn(STRUCTURE_OPTIONS, short) ? (short as Structure) : site.loading.resolver.module(name, site);
}

function isLack(target: Structure | ModuleEntry | Lack): target is Lack {
  return typeof target !== 'string' && 'message' in target;
}

function reportMissingModule(
  name: string,
  lack: Lack,
  entry: PlaybookEntry,
  position: Position,
): UnsupportedAction | undefined {
  const { site } = entry;
  const short = name.replace(/^(?:ansible\.builtin|ansible\.legacy|kubernetes\.core)\./, '');
  if (short === 'include') {
    return report(site, 'unknown-module', "Ansible has removed 'include'", position, 'Use include_tasks.');
  }
  const { entries } = site.loading.options.registry;
  const isElsewhere =
    short.includes('.') || HOST_MODULES.split(/\s+/).includes(short) || site.loading.resolver.isOwn(short);
  const names = [...entries.map((module) => module.name), ...Object.keys(STRUCTURE_OPTIONS), ...HANDLER_KEYWORDS];
  // Other collections have many short names, such as win_service and zfs, that differ from ours at the start.
  const alike = isElsewhere || names.includes(short) ? [] : names.filter((each) => each[0] === short[0]?.toLowerCase());
  const hint = didYouMean(short, alike);
  if (hint) return report(site, 'unknown-module', `There is no module '${name}'`, position, hint);
  const problem: Problem = { code: 'not-installed', severity: 'error', ...lack, position, neededBy: [entry.position] };
  site.problems.push(problem);
  return { type: 'unsupported', name, problem };
}

class ArgumentCollector implements Arguments {
  readonly values: SourceDict = {};
  readonly positions = new Map<string, Position>();
  readonly templates: Field[] = [];

  set(key: string, { value, position }: Field): void {
    dictSet<Source>(this.values, key, value);
    this.positions.set(key, position);
  }

  addMapping(mapping: PlaybookEntry, except?: string): void {
    for (const key of mapping.keys.filter((each) => each !== except)) {
      this.set(key, mapping.field(key) ?? { value: null, position: mapping.atKey(key) });
    }
  }
}

async function freeFormOption(target: Structure | ModuleEntry): Promise<string | undefined> {
  return typeof target === 'string' ? FREE_FORM[target] : (await target.load()).freeForm;
}

/** Adds `a=1 b=2`, a free-form argument, or a template that gives all the options. */
async function addLine(
  args: ArgumentCollector,
  line: Field,
  target: Structure | ModuleEntry,
  site: Site,
): Promise<void> {
  const { value, position } = line;
  const freeForm = await freeFormOption(target);
  const text = value instanceof Template ? value.text : value;
  if (typeof text !== 'string') {
    if (freeForm !== undefined && (value instanceof Deferred || typeof value !== 'object')) args.set(freeForm, line);
    else report(site, 'invalid-arguments', "A task's arguments must be a mapping or one line of text", position);
    return;
  }
  // A string with braces that is not a Template was marked !unsafe, and its parts must stay so.
  const part = (piece: string): Field => ({
    value: value instanceof Template || !/\{[{%#]/.test(text) ? trustText(piece, position, site.written) : piece,
    position,
  });
  const { options, rest } = parseKeyValues(text, freeForm === 'cmd' ? COMMAND_OPTIONS : undefined);
  for (const [key, option] of Object.entries(options)) args.set(key, part(option));
  if (rest.trim() === '') return;
  if (freeForm !== undefined) args.set(freeForm, part(freeForm === 'cmd' ? rest : rest.trim()));
  else if (/^\{[{%]/.test(rest.trim())) args.templates.push(part(rest.trim()));
  else report(site, 'invalid-arguments', `Expected key=value, but found '${rest.trim()}'`, position);
}

/** The one key that is not a keyword. */
async function findActionKey(entry: PlaybookEntry): Promise<string | undefined> {
  const candidates = entry.keys.filter(
    (key) => key === 'action' || key === 'local_action' || !(HANDLER_KEYWORDS.includes(key) || key.startsWith('with_')),
  );
  if (candidates.length === 0) return report(entry.site, 'invalid-playbook', 'This task has no module', entry.position);
  if (candidates.length === 1) return candidates[0];
  const known: string[] = [];
  for (const key of candidates) {
    if (HANDLER_KEYWORDS.includes(key) || !isLack(await resolveAction(key, entry.site))) known.push(key);
  }
  if (known.length > 1) {
    const hint = "A task has one module. Start the next task with '- '.";
    return entry.invalid(known[1] ?? '', `conflicting action statements: ${known.join(', ')}`, hint);
  }
  const key = known[0] ?? candidates.find((each) => !didYouMean(each, HANDLER_KEYWORDS)) ?? candidates[0];
  entry.allowOnly(
    HANDLER_KEYWORDS,
    'a Task',
    candidates.filter((each) => each !== key),
  );
  return key;
}

/** `site` has the task's own `collections`. */
export async function readAction(
  entry: PlaybookEntry,
  site: Site,
): Promise<WrittenAction | UnsupportedAction | undefined> {
  const key = await findActionKey(entry);
  if (key === undefined) return undefined;
  const mapping = isMapping(entry.raw(key)) ? entry.child(key) : undefined;
  let name = key;
  let line = mapping ? undefined : entry.field(key);
  const indirect = key === 'action' || key === 'local_action';
  if (indirect) {
    const [, first = '', rest = ''] =
      /^\s*(\S*)\s*(.*)$/s.exec((mapping?.text('module') ?? entry.text(key)) || '') ?? [];
    if (first.includes('{')) {
      return report(site, 'unsupported-keyword', "runbook needs a module's name to be written out", entry.at(key));
    }
    name = first;
    line = { value: trustText(rest, entry.at(key), site.written), position: entry.at(key) };
  }
  const target = await resolveAction(name, site);
  if (isLack(target)) return reportMissingModule(name, target, entry, entry.atKey(key));

  const args = new ArgumentCollector();
  const extra = entry.field('args');
  const extraMapping = extra && !(extra.value instanceof Template) ? entry.child('args') : undefined;
  if (extraMapping) args.addMapping(extraMapping);
  else if (extra) args.templates.push(extra);
  try {
    if (line) await addLine(args, line, target, site);
  } catch (error) {
    return reportError(site, 'invalid-arguments', error, entry.at(key));
  }
  if (mapping) args.addMapping(mapping, indirect ? 'module' : undefined);
  assembled(args.values);
  return { name, target, args, mapping: mapping ?? extraMapping };
}
