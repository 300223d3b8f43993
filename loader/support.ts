/** Finds the filters, tests and lookups that a project needs, and that neither runbook nor its Ansible has. */
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Position, RunbookError } from '../module_utils/errors.ts';
import { isFolder, readText } from '../module_utils/files.ts';
import { filesNamedIn, inspect, needsRendering, type Source, Template } from '../templating/index.ts';
import type { PluginKind } from './ansible.ts';
import { isMapping, startOf } from './data.ts';
import type { Field, Keywords, Play, Problem, Step, Task } from './playbook.ts';
import type { Resolver } from './resolver.ts';
import { findFile } from './search.ts';
import type { Loading, LoadOptions } from './site.ts';
import { stepsOf, walkSteps } from './walk.ts';

/** Whatever may name a plugin. Text with none, or with the same as a text that passed, need not be parsed. */
const POSSIBLE_NAMES = /(?:\||\bis\s+not\b|\bis\b|\bfilter\b)\s*[\w.]+|[(,]\s*['"][\w.]+['"]/g;

function pythonFiles(folder: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return names.filter((name) => /^[^_].*\.py$/.test(name)).map((name) => join(folder, name));
}

/** The use of a plugin that runbook does not have. */
export interface Use extends Pick<Problem, 'severity' | 'position' | 'neededBy'> {
  readonly kind: PluginKind;
  readonly name: string;
  /** The nearest name that runbook has. */
  readonly nearest: string | undefined;
}

/** The problems of those uses that the installed Ansible cannot serve either. */
export async function missingPlugins(uses: readonly Use[], resolver: Resolver): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { kind, name, nearest, ...where } of uses) {
    const lack = await resolver.lackOf(kind, name);
    const hint = [nearest && `Did you mean '${nearest}'?`, lack?.hint].filter(Boolean).join(' ') || undefined;
    if (lack) problems.push({ code: 'not-installed', message: lack.message, hint, ...where });
  }
  return problems;
}

class PluginCheck {
  readonly problems: Problem[] = [];
  readonly foreign: Use[] = [];
  /** Of what is being checked. */
  severity: Problem['severity'] = 'error';
  folders: readonly string[] = [];
  neededBy: Problem['neededBy'];
  readonly #options: LoadOptions;
  readonly #passed = new Set<string>();
  /** A template may include itself. */
  readonly #reading = new Set<string>();

  constructor(options: LoadOptions) {
    this.#options = options;
  }

  /** Checks what a task may never read, so that a fault in it is certain to stop nothing. */
  leniently(check: () => void): void {
    const { neededBy } = this;
    this.neededBy = [];
    check();
    this.neededBy = neededBy;
  }

  text(text: string, form: 'template' | 'condition' | 'file', position: Position): void {
    const names = text.match(POSSIBLE_NAMES)?.join();
    const files = names === undefined && form !== 'file' ? [] : filesNamedIn(text).filter(({ by }) => by !== 'file');
    if (files.length === 0 && (names === undefined || this.#passed.has(names))) return;
    const { references } = inspect(text, form, { plugins: this.#options.plugins });
    const unknown = references.filter(({ known, kind }) => !known && kind !== 'variable');
    if (names !== undefined && unknown.length === 0) this.#passed.add(names);
    for (const { kind, name, nearest, line, avoidable } of unknown) {
      this.foreign.push({
        kind: kind as PluginKind,
        name,
        nearest,
        severity: this.severity,
        neededBy: avoidable ? [] : this.neededBy,
        position: form === 'file' ? { ...position, line } : position,
      });
    }
    const mayBeAvoided = references.some(({ kind, avoidable }) => kind === 'lookup' && avoidable);
    for (const { by, name } of files) {
      if (by === 'include' || mayBeAvoided) this.leniently(() => this.templateFile(name));
      else this.templateFile(name);
    }
  }

  data(source: Source | undefined): void {
    if (source instanceof Template) {
      if (source.position) this.text(source.text, 'template', source.position);
    } else if ((Array.isArray(source) || isMapping(source)) && needsRendering(source)) {
      for (const item of Object.values(source)) this.data(item);
    }
  }

  conditions(fields: readonly Field[]): void {
    for (const [index, { value, position }] of fields.entries()) {
      const check = (): void =>
        typeof value === 'string' ? this.text(value, 'condition', position) : this.data(value);
      // One that does not hold keeps the rest from being evaluated.
      if (index === 0) check();
      else this.leniently(check);
    }
  }

  keywords({ when, vars, environment, module_defaults }: Keywords): void {
    this.conditions(when);
    this.leniently(() => {
      for (const source of [vars, environment?.value, module_defaults?.value]) this.data(source);
    });
  }

  templateFile(name: Source | undefined): void {
    if (typeof name !== 'string' || this.#reading.has(name)) return;
    this.#reading.add(name);
    try {
      const file = findFile(name, 'templates', this.folders, this.#options.env ?? {});
      this.text(readText(file), 'file', startOf(file));
    } catch (error) {
      // An earlier task may write it.
      if (!(error instanceof RunbookError)) throw error;
    } finally {
      this.#reading.delete(name);
    }
  }

  task({ action, loop, until, changedWhen, failedWhen, position }: Task): void {
    for (const conditions of [until, changedWhen, failedWhen]) this.conditions(conditions);
    this.data(loop?.source.value);
    if (!('args' in action)) return;
    const { values, positions, templates } = action.args;
    for (const source of [values, ...templates.map(({ value }) => value)]) this.data(source);
    if (action.type !== 'module') return;
    const { expressions, finds } = action.module.traits;
    for (const name of expressions) {
      const written = [values[name] ?? null].flat();
      this.conditions(written.map((value) => ({ value, position: positions.get(name) ?? position })));
    }
    if (finds?.folder === 'templates') this.templateFile(values[finds.option]);
  }

  /** Ansible runs these without being asked, and tasks may rely on what they set. */
  varsPlugins(folder: string): void {
    for (const file of pythonFiles(join(folder, 'vars_plugins'))) {
      const message = 'runbook cannot run Python vars plugins';
      this.problems.push({ code: 'unsupported-plugin', severity: 'error', message, position: startOf(file) });
    }
  }
}

/** A task that is allowed to fail may be probing for the plugin. */
function mayFail(step: Step): boolean {
  return step.keywords.ignore_errors !== undefined || (step.kind === 'block' && step.rescue.length > 0);
}

export async function checkPlugins(
  plays: readonly Play[],
  included: readonly (readonly Step[])[],
  { options, resolver }: Loading,
): Promise<Problem[]> {
  const check = new PluginCheck(options);
  const playFolders = [...new Set(plays.map(({ folder }) => folder))];
  for (const folder of playFolders) check.varsPlugins(folder);
  check.folders = playFolders;
  for (const play of plays) check.keywords(play.keywords);
  walkSteps([...plays.flatMap(stepsOf), ...included.flat()], (step, parents) => {
    const { file } = step.position;
    const rolePath = step.kind === 'role' ? step.path : /^(.*)\/(?:tasks|handlers)\//.exec(file)?.[1];
    check.folders = [rolePath ?? dirname(file), dirname(file), ...playFolders];
    check.severity = mayFail(step) || parents.some(mayFail) ? 'warning' : 'error';
    check.neededBy = [step.position];
    check.keywords(step.keywords);
    if (step.kind === 'task') check.task(step);
    if (step.kind !== 'role') return;
    check.varsPlugins(step.path);
    // A role's variable may be overridden, or never read.
    check.severity = 'warning';
    for (const source of [...Object.values(step.defaults), ...Object.values(step.vars)]) check.data(source);
  });
  return [...check.problems, ...(await missingPlugins(check.foreign, resolver))];
}
