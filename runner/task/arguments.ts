/** Renders what a module is given: its arguments with their defaults, and its environment. */
import { asWritten, isMapping } from '../../loader/data.ts';
import { qualifiedGroup } from '../../loader/inherited.ts';
import type { Arguments, Field, ModuleAction } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import type { ModuleDefinition, ModuleEntry } from '../../module_utils/module.ts';
import { pythonStr, pythonType } from '../../module_utils/python/repr.ts';
import { type Dict, dictFrom, dictSet, isDict, type Value } from '../../module_utils/values.ts';
import { assembled, render, renderVariable, type Source, type SourceDict, Template } from '../../templating/index.ts';
import type { TaskRun } from '../model.ts';
import { olderRulesOf } from '../vars/magic.ts';
import type { Scope } from '../vars/scope.ts';

export interface Prepared {
  readonly args: Dict;
  /** For a module with `openOptions`. */
  readonly others: SourceDict;
  /** The templates among its conditions, by the text that the module is given for each. */
  readonly conditions: ReadonlyMap<Value, Source>;
}

function renderOptions(options: Source, scope: Scope): Promise<Value | undefined> {
  const { tracker } = scope.reads;
  const renderPart = (part: Source): Promise<Value | undefined> => render(part, scope.environment());
  return tracker ? tracker.renderOptions(options, renderPart) : renderPart(options);
}

async function renderMapping({ value, position }: Field, what: string, scope: Scope): Promise<Dict> {
  const rendered = (await renderOptions(value, scope)) ?? {};
  if (isDict(rendered)) return rendered;
  throw new RunbookError(`${what} must be a mapping, not a ${pythonType(rendered)}`, { position });
}

export async function renderArguments(
  { values, templates }: Pick<Arguments, 'values' | 'templates'>,
  scope: Scope,
): Promise<Dict> {
  let args = (await renderOptions(values, scope)) as Dict;
  for (const template of templates.toReversed()) {
    args = { ...(await renderMapping(template, "A task's arguments", scope)), ...args };
  }
  return args;
}

async function defaultsFor(module: ModuleEntry, { frame, scope, batch }: TaskRun): Promise<Dict> {
  const { resolver } = batch.run.project.loading;
  // An inner entry replaces an outer one whole. A module's own entry outranks its group's.
  const ofGroups = new Map<string, Field>();
  let own: Field | undefined;
  for (const { value, position } of frame.moduleDefaults) {
    const whole = value instanceof Template ? await render(value, scope.environment()) : value;
    for (const mapping of Array.isArray(whole) ? whole : [whole]) {
      for (const [name, options] of isMapping(mapping) ? Object.entries(mapping) : []) {
        const group = qualifiedGroup(name);
        const isMember = module.python
          ? name.startsWith('group/') && (await resolver.isInGroup(module, name.slice('group/'.length)))
          : module.groups.some((each) => group === `group/${each}`);
        if (isMember) ofGroups.set(group, { value: options, position });
        else if (await resolver.isNamed(module, name)) own = { value: options, position };
      }
    }
  }
  let defaults: Dict = {};
  for (const field of [...ofGroups.values(), ...(own ? [own] : [])]) {
    defaults = overlay(defaults, await renderMapping(field, 'An entry of module_defaults', scope), await module.load());
  }
  return defaults;
}

/** An option under any of its names replaces the default under another, even if it is `written` as omitted. */
function overlay(defaults: Dict, given: Dict, { spec }: ModuleDefinition, written: object = {}): Dict {
  const spellings = Object.entries(spec).map(([name, { aliases = [] }]) => [name, ...aliases]);
  const replaced = spellings
    .filter((names) => names.some((name) => Object.hasOwn(given, name) || Object.hasOwn(written, name)))
    .flat();
  return { ...dictFrom(Object.entries(defaults).filter(([name]) => !replaced.includes(name))), ...given };
}

/** A condition is rendered when it is judged, and only if those before it hold. */
async function conditionTexts(source: Source, conditions: Map<Value, Source>, scope: Scope): Promise<Value> {
  if (source instanceof Template && /^\{\{[^{}]*\}\}$/.test(source.text.trim())) {
    const value = await render(source, scope.environment());
    if (Array.isArray(value)) return value;
  }
  return (Array.isArray(source) ? source : [source]).map((item) => {
    const text = asWritten(item);
    conditions.set(text, item);
    return text;
  });
}

/** Up to ansible-core 2.18, `set_fact` takes these four words for booleans. */
function wordAsBoolean(value: Source): Source {
  const text = asWritten(value);
  return typeof text === 'string' && /^(?:true|false|yes|no)$/i.test(text) ? /^[ty]/i.test(text) : value;
}

export async function prepareArguments(
  { args, module }: ModuleAction,
  definition: ModuleDefinition,
  taskRun: TaskRun,
): Promise<Prepared> {
  const { scope, frame, task } = taskRun;
  const conditions = new Map<Value, Source>();
  const others: SourceDict = {};
  const isOpen = (name: string): boolean =>
    definition.openOptions === true &&
    !Object.entries(definition.spec).some(([option, { aliases }]) => option === name || aliases?.includes(name));
  const readsWords = module.traits.sets === 'options' && olderRulesOf(taskRun.batch.run) === 'literals';
  let { values } = args;
  if (definition.openOptions || definition.conditions) {
    values = {};
    for (const [name, source] of Object.entries(args.values)) {
      if (isOpen(name)) {
        const key = name.includes('{') ? await render(new Template(name, task.position), scope.environment()) : name;
        const value = await renderVariable(source, scope.environment());
        if (value !== undefined) dictSet(others, pythonStr(key), readsWords ? wordAsBoolean(value) : value);
      } else {
        const isCondition = definition.conditions?.includes(name) && source !== null;
        dictSet(values, name, isCondition ? await conditionTexts(source, conditions, scope) : source);
      }
    }
    assembled(values);
  }
  let rendered = await renderArguments({ values, templates: args.templates }, scope);
  for (const name of definition.conditions ?? []) {
    // From `args: "{{ }}"`. As the type `list`, one condition would become text and be split at its commas.
    const value = rendered[name];
    if (value !== undefined && value !== null && !Array.isArray(value)) rendered = { ...rendered, [name]: [value] };
  }
  if (frame.moduleDefaults.length > 0)
    rendered = overlay(await defaultsFor(module, taskRun), rendered, definition, values);
  for (const [option, variable] of Object.entries(module.traits.defaultsFrom ?? {})) {
    const value = await render(scope.get(variable) ?? null, scope.environment());
    if (value) rendered = { [option]: value, ...rendered };
  }
  if (!definition.openOptions || Object.keys(rendered).length === 0) return { args: rendered, others, conditions };
  const entries = Object.entries(rendered);
  const late = dictFrom(entries.filter(([name]) => isOpen(name)));
  return { args: dictFrom(entries.filter(([name]) => !isOpen(name))), others: { ...late, ...others }, conditions };
}

/** What the `environment` keywords add. */
export async function environmentOf(scope: Scope): Promise<Record<string, string>> {
  const env: Record<string, string> = {};
  for (const { value, position } of scope.frame?.environments ?? []) {
    for (const item of [await render(value, scope.environment())].flat()) {
      // `proxy_env | default('')` is a common way to set nothing.
      const mapping = await renderMapping({ value: item || null, position }, 'environment', scope);
      for (const [name, text] of Object.entries(mapping)) dictSet(env, name, pythonStr(text));
    }
  }
  return env;
}
