/** Checks a task's options against its module's spec, as far as they are known before a run. */
import { isMapping } from '../../loader/data.ts';
import { qualifiedGroup } from '../../loader/inherited.ts';
import type { ModuleAction, Task } from '../../loader/playbook.ts';
import type { ModuleDefinition, ModuleEntry } from '../../module_utils/module.ts';
import type { Spec } from '../../module_utils/spec/types.ts';
import { type ArgumentProblem, argumentProblems } from '../../module_utils/spec/validate.ts';
import { didYouMean } from '../../module_utils/suggest.ts';
import { dictFrom, dictGet } from '../../module_utils/values.ts';
import { looksLikeTemplate, type Source, type SourceDict, Template } from '../../templating/source.ts';
import { spellings } from '../options.ts';
import { isUnknown, report, type Scope } from './context.ts';
import { locateArgument } from './locate.ts';

/** A task with its module loaded and its `module_defaults` filled in. */
export interface Call {
  readonly task: Task;
  readonly action: ModuleAction;
  readonly module: ModuleDefinition;
  readonly values: SourceDict;
  /** A template may give more options. */
  readonly open: boolean;
}

/** The options that `module_defaults` gives, weakest first. An inner entry replaces an outer one of the same name. */
function defaultsFor(module: ModuleEntry, { keywords, lint }: Scope): Source[] {
  const written = keywords.flatMap(({ module_defaults }) => (module_defaults ? [module_defaults.value].flat() : []));
  const entries = written.filter(isMapping).flatMap((defaults) => Object.entries(defaults));
  const last = (matches: (name: string) => boolean): Source => entries.findLast(([name]) => matches(name))?.[1] ?? {};
  return [
    ...written.filter(isUnknown),
    // Only a run asks which groups a Python module is in.
    ...(module.python && entries.some(([name]) => name.startsWith('group/')) ? [new Template('')] : []),
    ...module.groups.map((group) => last((name) => qualifiedGroup(name) === `group/${group}`)),
    last((name) => lint.resolver.known(name) === module),
  ];
}

export function toCall(task: Task, action: ModuleAction, module: ModuleDefinition, scope: Scope): Call {
  const layers = [...defaultsFor(action.module, scope), action.args.values];
  const entries = layers.filter(isMapping).flatMap((layer) => Object.entries(layer));
  const fixed = entries.filter(([name]) => !looksLikeTemplate(name));
  const open = action.args.templates.length > 0 || layers.some(isUnknown) || fixed.length < entries.length;
  return { task, action, module, values: dictFrom(fixed), open };
}

/** The option under whichever of its names the task used. */
export function given({ module, values }: Call, name: string): { key: string; value: Source } | undefined {
  const key = spellings(name, dictGet(module.spec, name) ?? {}).findLast(
    (each) => (dictGet(values, each) ?? null) !== null,
  );
  return key === undefined ? undefined : { key, value: values[key] ?? null };
}

/** The options if every template turns out to be `omit`. */
function fewest(values: Source): Source {
  if (!isMapping(values)) return Array.isArray(values) ? values.map(fewest) : values;
  return dictFrom(Object.entries(values).flatMap(([key, value]) => (isUnknown(value) ? [] : [[key, fewest(value)]])));
}

/** The options if the environment, and a template that adds options, give all that they can. */
function most(call: Call, values: SourceDict): SourceDict {
  const possible = Object.entries(call.module.spec).filter(
    ([name, { env }]) => (call.open || env) && !given(call, name),
  );
  return { ...values, ...dictFrom(possible.map(([name]) => [name, new Template('')])) };
}

/** A fault in which options are given counts only if it is there at both extremes. */
function certainProblems(call: Call): ArgumentProblem[] {
  const { module } = call;
  const names = Object.entries(module.spec).flatMap(([name, option]) => spellings(name, option));
  const values = dictFrom(Object.entries(call.values).filter(([name]) => !module.openOptions || names.includes(name)));
  const problems = argumentProblems(module, most(call, values), { isUnknown });
  if (!problems.some(({ kind }) => kind === 'group')) return problems;
  const atFewest = argumentProblems(module, fewest(values) as SourceDict, { isUnknown }).map(({ message }) => message);
  return problems.filter(({ kind, message }) => kind !== 'group' || atFewest.includes(message));
}

/** A run names all unknown options in one long message. Here each gets its own line. */
function reportUnknownOptions(
  { task, action, module, values }: Call,
  path: ArgumentProblem['path'],
  scope: Scope,
): void {
  let spec: Spec = module.spec;
  let written: unknown = values;
  const parents = path.slice(0, -1);
  for (const step of parents) {
    const option = Object.entries(spec).find(([name, each]) => spellings(name, each).includes(String(step)));
    spec = option?.[1].options ?? spec;
    written = (written as Record<string, unknown> | undefined)?.[step];
  }
  const known = Object.entries(spec).flatMap(([name, option]) => spellings(name, option));
  const names = isMapping(written as Source) ? Object.keys(written as SourceDict) : path.slice(-1).map(String);
  for (const name of names.filter((each) => !known.includes(each) && !looksLikeTemplate(each))) {
    const dotted = [...parents.filter((step) => typeof step === 'string'), name].join('.');
    const position = locateArgument(action.args, [...parents, name], scope) ?? task.position;
    const hint = didYouMean(name, known) ?? `'runbook doc ${module.name}' lists its options.`;
    report(scope, 'unknown-option', `The module ${module.name} has no option '${dotted}'`, position, hint);
  }
}

export function checkArguments(call: Call, scope: Scope): void {
  const { task, action, module } = call;
  for (const { kind, path, message, hint } of certainProblems(call)) {
    if (kind === 'unknown') {
      reportUnknownOptions(call, path, scope);
      continue;
    }
    const isManifest = Object.keys(module.spec).some(
      (name) => module.spec[name]?.type === 'manifests' && given(call, name)?.key === path[0] && path.length > 0,
    );
    const position = locateArgument(action.args, path, scope) ?? task.position;
    report(scope, isManifest ? 'invalid-manifest' : 'invalid-arguments', `${module.name}: ${message}`, position, hint);
  }
}
