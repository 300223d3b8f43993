/** Finds what a task does: its module, and the arguments in all their spellings. */
import { type Position, RunbookError } from '../module_utils/errors.ts';
import type { ModuleEntry } from '../module_utils/module.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { dictSet } from '../module_utils/values.ts';
import {
  assembled,
  Deferred,
  looksLikeTemplate,
  type Source,
  type SourceDict,
  Template,
  trustText,
} from '../templating/source.ts';
import { isMapping } from './data.ts';
import type { PlaybookEntry } from './entry.ts';
import { parseKeyValues } from './key-values.ts';
import { HANDLER_KEYWORDS, STRUCTURE_OPTIONS } from './keywords.ts';
import type { Arguments, Field, Problem, TemplatedAction, UnsupportedAction } from './playbook.ts';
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
const HOST_MODULES = `apt apt_key apt_repository cron deb822_repository debconf dnf dnf5 dpkg_selections expect
  gather_facts getent git group hostname iptables known_hosts mount_facts package package_facts ping pip raw reboot rpm_key
  script service service_facts subversion systemd systemd_service sysvinit user
  wait_for_connection yum yum_repository acl archive gem k8s_event lvol mail make npm patch snap ufw win_template`;

async function resolveAction(name: string, site: Site): Promise<Structure | ModuleEntry | Lack> {
  const short = name.replace(/^ansible\.(?:builtin|legacy)\./, '');
  return Object.hasOwn(STRUCTURE_OPTIONS, short) ? (short as Structure) : site.loading.resolver.module(name, site);
}

function isLack(target: Structure | ModuleEntry | Lack): target is Lack {
  return typeof target !== 'string' && 'message' in target;
}

function failingAction(entry: PlaybookEntry, name: string, fault: Omit<Problem, 'severity'>): UnsupportedAction {
  const problem: Problem = { ...fault, severity: 'error', neededBy: [entry.position] };
  entry.site.problems.push(problem);
  return { type: 'unsupported', name, problem };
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
  return failingAction(entry, name, { code: 'not-installed', ...lack, position });
}

class ArgumentCollector implements Arguments {
  readonly values: SourceDict = {};
  readonly positions = new Map<string, Position>();
  readonly templates: Field[] = [];
  readonly #expressions: readonly string[];

  constructor(expressions: readonly string[]) {
    this.#expressions = expressions;
  }

  set(key: string, { value, position }: Field): void {
    dictSet<Source>(this.values, key, value);
    this.positions.set(key, position);
  }

  addMapping(mapping: PlaybookEntry, except: readonly string[] = []): void {
    for (const key of mapping.keys.filter((each) => !except.includes(each))) {
      const field = mapping.field(key) ?? { value: null, position: mapping.atKey(key) };
      const conditions = this.#expressions.includes(key) ? mapping.conditions(key).map(({ value }) => value) : [];
      const value = Array.isArray(field.value) ? assembled(conditions) : conditions[0];
      this.set(key, conditions.length > 0 ? { ...field, value: value ?? null } : field);
    }
  }

  /** Adds the `args` of a task or of its `action`. Gives them if they are a mapping. */
  addArgs(entry: PlaybookEntry): PlaybookEntry | undefined {
    const field = entry.field('args');
    const mapping = field && !(field.value instanceof Template) ? entry.child('args') : undefined;
    if (mapping) this.addMapping(mapping);
    else if (field) this.templates.push(field);
    return mapping;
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
    else throw new RunbookError("A task's arguments must be a mapping or one line of text");
    return;
  }
  // A string with braces that is not a Template was marked !unsafe, and its parts must stay so.
  const isUnsafe = !(value instanceof Template) && looksLikeTemplate(text);
  const part = (piece: string): Field => ({
    value: isUnsafe ? piece : trustText(piece, position, site.written),
    position,
  });
  const { options, rest } = parseKeyValues(text, freeForm === 'cmd' ? COMMAND_OPTIONS : undefined);
  for (const [key, option] of Object.entries(options)) {
    if (isUnsafe && looksLikeTemplate(key)) throw new RunbookError(`'${key}' is not the name of an option`);
    args.set(key, part(option));
  }
  if (rest.trim() === '') return;
  if (freeForm !== undefined) args.set(freeForm, part(freeForm === 'cmd' ? rest : rest.trim()));
  else if (/^\{[{%]/.test(rest.trim())) args.templates.push(part(rest.trim()));
  else throw new RunbookError(`Expected key=value, but found '${rest.trim()}'`);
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

/** The first word of `action`, which may be a template with spaces in it, and the rest. */
const NAME_AND_LINE = /^\s*((?:\{\{.*?\}\}|\S)*)\s*(.*)$/s;

/** How a task spells its action. */
interface Spelling {
  readonly key: string;
  readonly name: string;
  readonly line: Field | undefined;
  readonly mapping: PlaybookEntry | undefined;
  /** It is under `action` or `local_action`. */
  readonly indirect: boolean;
}

function spellingOf(entry: PlaybookEntry, key: string): Spelling {
  const mapping = isMapping(entry.raw(key)) ? entry.child(key) : undefined;
  if (key !== 'action' && key !== 'local_action')
    return { key, name: key, line: mapping ? undefined : entry.field(key), mapping, indirect: false };
  const [holder, textKey] = mapping ? [mapping, 'module'] : [entry, key];
  const [, name = '', rest = ''] = NAME_AND_LINE.exec(holder.text(textKey) ?? '') ?? [];
  const position = entry.at(key);
  const value = holder.isUnsafe(textKey) ? rest : trustText(rest, position, entry.site.written);
  return { key, name, line: { value, position }, mapping, indirect: true };
}

/** Later spellings outrank earlier ones. Throws for a line that cannot be read. */
async function readArguments(
  entry: PlaybookEntry,
  { line, mapping, indirect }: Spelling,
  target: Structure | ModuleEntry,
): Promise<Pick<WrittenAction, 'args' | 'mapping'>> {
  const args = new ArgumentCollector(typeof target === 'string' ? [] : target.traits.expressions);
  const extraMapping = args.addArgs(entry);
  if (line) await addLine(args, line, target, entry.site);
  if (mapping) args.addMapping(mapping, indirect ? ['module', 'args'] : []);
  if (mapping && indirect) args.addArgs(mapping);
  assembled(args.values);
  return { args, mapping: mapping ?? extraMapping };
}

function templatedAction(entry: PlaybookEntry, spelling: Spelling, site: Site): TemplatedAction {
  const position = entry.at(spelling.key);
  const args = new ArgumentCollector([]);
  for (const key of [spelling.key, 'args']) args.set(key, entry.field(key) ?? { value: null, position });
  assembled(args.values);
  return {
    type: 'templated',
    name: { value: trustText(spelling.name, position), position },
    args,
    async resolve(name, written) {
      const module = await resolveAction(name, site);
      if (typeof module === 'string') throw new RunbookError(`'${name}' must be written out`, { position });
      if (isLack(module)) throw new RunbookError(module.message, { position, hint: module.hint });
      const again = entry.within({ ...site, problems: [], written });
      const read = await readArguments(again, spellingOf(again, spelling.key), module);
      const [problem] = again.site.problems;
      if (problem) throw new RunbookError(problem.message, problem);
      return { type: 'module', module, args: read.args };
    },
  };
}

/** `site` has the task's own `collections`. */
export async function readAction(
  entry: PlaybookEntry,
  site: Site,
): Promise<WrittenAction | TemplatedAction | UnsupportedAction | undefined> {
  const key = await findActionKey(entry);
  if (key === undefined) return undefined;
  const spelling = spellingOf(entry, key);
  const { name, indirect, mapping } = spelling;
  const isUnsafe = mapping ? mapping.isUnsafe('module') : entry.isUnsafe(key);
  if (indirect && !isUnsafe && looksLikeTemplate(name)) return templatedAction(entry, spelling, site);
  const target = await resolveAction(name, site);
  if (isLack(target)) return reportMissingModule(name, target, entry, entry.atKey(key));
  try {
    return { name, target, ...(await readArguments(entry, spelling, target)) };
  } catch (error) {
    if (typeof target === 'string' || !(error instanceof RunbookError))
      return reportError(site, 'invalid-arguments', error, entry.at(key));
    const { message, hint, position = entry.at(key) } = error;
    return failingAction(entry, name, { code: 'invalid-arguments', message, hint, position });
  }
}
