import { type Position, RunbookError } from '../module_utils/errors.ts';
import { type Environment, fileStamp } from '../module_utils/files.ts';
import type { ModuleRegistry } from '../module_utils/module.ts';
import type { SourceValue } from '../module_utils/yaml/parse.ts';
import type { Plugins } from '../templating/environment.ts';
import { type SourceDict, WrittenTexts } from '../templating/source.ts';
import type { Ansible } from './ansible.ts';
import { readYaml } from './data.ts';
import type { Problem, ProblemCode, Role, Step } from './playbook.ts';
import { Resolver } from './resolver.ts';
import type { Vault } from './vault.ts';

export interface LoadOptions {
  readonly registry: ModuleRegistry;
  readonly cwd: string;
  readonly rolesPath: readonly string[];
  readonly collectionsPath: readonly string[];
  /** Without one, encrypted files read as empty. */
  readonly vault?: Vault | undefined;
  /** The user's own filters, tests and lookups. */
  readonly plugins?: Plugins | undefined;
  /** Without it, only native modules and plugins are found. */
  readonly ansible?: Ansible | undefined;
  /** Folders of Python modules, from `-M` and ansible.cfg. */
  readonly modulePath?: readonly string[] | undefined;
  /** The native modules in whose place Ansible's own are to run. */
  readonly pythonModules?: readonly string[] | undefined;
  /** `private_role_vars`: a role's variables are its own unless it is made `public`. */
  readonly privateRoleVars?: boolean | undefined;
  /** These and `env` are for templates in the name of an import. */
  readonly extraVars?: SourceDict | undefined;
  readonly env?: Environment | undefined;
}

/** What all the files of one project share. */
export interface Loading {
  readonly options: LoadOptions;
  readonly resolver: Resolver;
  readonly files: Map<string, { readonly value: SourceValue; readonly stamp: string }>;
  readonly includes: Map<string, { readonly steps: readonly Step[]; readonly written: WrittenTexts }>;
  /** How many imports had a template for a name. What such an import loads cannot be kept for another include. */
  templatedImports: number;
  /** The variables that such templates asked for. Other `-e` values for them make another project. */
  readonly earlyNames: Set<string>;
  /** The same for environment variables. */
  readonly earlyEnvNames: Set<string>;
  steps: number;
}

/** Where in a project something is being read, which decides what its relative names mean. */
export interface Site {
  readonly loading: Loading;
  readonly problems: Problem[];
  /** The project's, or those of the dynamic include that is being read. */
  readonly written: WrittenTexts;
  readonly playFolder: string;
  readonly role?: Pick<Role, 'name' | 'path' | 'collection'> | undefined;
  readonly collections: readonly string[];
  /** The folders of this file and of those that led to it, nearest first. */
  readonly folders: readonly string[];
  /** The files and roles being imported, outermost first. */
  readonly importing: readonly string[];
  /** The variables known before the run, strongest first. */
  readonly variables: readonly SourceDict[];
  /** Those of the run that is loading this. */
  readonly extraVars: SourceDict;
  readonly inHandlers: boolean;
}

export function rootSite(options: LoadOptions): Site {
  return {
    loading: {
      options,
      resolver: new Resolver(options),
      files: new Map(),
      includes: new Map(),
      templatedImports: 0,
      earlyNames: new Set(),
      earlyEnvNames: new Set(),
      steps: 0,
    },
    problems: [],
    written: new WrittenTexts(),
    playFolder: options.cwd,
    collections: [],
    folders: [],
    importing: [],
    variables: [],
    extraVars: options.extraVars ?? {},
    inHandlers: false,
  };
}

export function report(site: Site, code: ProblemCode, message: string, position: Position, hint?: string): undefined {
  site.problems.push({ code, severity: 'error', message, position, hint });
}

export function reportError(site: Site, code: ProblemCode, error: unknown, position: Position): undefined {
  if (!(error instanceof RunbookError)) throw error;
  report(site, code, error.message, error.position ?? position, error.hint);
}

/** Gives the site inside an import, or `undefined` if the import leads back to itself. */
export function enterImport(site: Site, target: string, position: Position): Site | undefined {
  const first = site.importing.indexOf(target);
  if (first === -1) return { ...site, importing: [...site.importing, target] };
  const cycle = [...site.importing.slice(first), target].join(' -> ');
  const hint = 'To repeat tasks until a condition holds, use include_tasks with `when`.';
  return report(site, 'recursive-import', `This import leads back to itself: ${cycle}`, position, hint);
}

/** A file's YAML, parsed again only if it has changed. Gives `undefined` after reporting why it cannot be read. */
export function readFile(site: Site, file: string, usedAt: Position): SourceValue | undefined {
  const { files, options } = site.loading;
  try {
    const stamp = fileStamp(file);
    if (files.get(file)?.stamp !== stamp) {
      const value = readYaml(file, options.vault, (message, position) =>
        site.problems.push({ code: 'duplicate-key', severity: 'warning', message, position }),
      );
      files.set(file, { value, stamp });
    }
    return files.get(file)?.value;
  } catch (error) {
    return reportError(site, 'syntax-error', error, usedAt);
  }
}

/** Bounds what imports of imports can multiply to. */
const MOST_STEPS = 50_000;

/** Counts one more task, block or role. Tells whether it is within the limit. */
export function takeStep(site: Site, position: Position): boolean {
  if (++site.loading.steps === MOST_STEPS + 1) {
    report(site, 'invalid-playbook', `The playbook has more than the limit of ${MOST_STEPS} tasks`, position);
  }
  return site.loading.steps <= MOST_STEPS;
}
