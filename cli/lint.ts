import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { type AnsibleOptions, ansibleFor } from '../engine/ansible.ts';
import { readConfig } from '../loader/config.ts';
import { projectOfRole } from '../loader/lone-role.ts';
import { loadPlugins } from '../loader/plugins/index.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { type Environment, isFolder } from '../module_utils/files.ts';
import { createRegistry } from '../modules/registry.ts';
import { explain, type Finding, startOf, tidy } from '../sanity/finding.ts';
import { counted, type Format } from '../sanity/formats.ts';
import { type LintReport, lintPlaybooks, lintRole } from '../sanity/lint/index.ts';
import { switchSummary } from '../sanity/lint/summary.ts';
import { collectionIn, findTargets } from '../sanity/lint/targets.ts';
import { printable } from '../views/style.ts';
import { formatOption, reportFindings } from './findings.ts';
import { collect } from './flag-values.ts';
import { print } from './output.ts';

interface LintFlags {
  readonly format: Format;
  readonly inventory?: string[];
  readonly modulePath?: string[];
}

type Kind = 'playbook' | 'role';
type Checked = LintReport & { readonly kind?: Kind };

const NOTHING: LintReport = { findings: [], tasks: [], pythonPlugins: [], roles: [] };

/** A report in JSON or SARIF must be written whatever is wrong. */
function failure(error: unknown, path: string, code = 'invalid-project'): LintReport {
  if (!(error instanceof RunbookError)) throw error;
  const position = error.position ?? startOf(resolve(path));
  return { ...NOTHING, findings: [{ code, severity: 'error', position, message: explain(error) }] };
}

async function lint(kind: Kind, path: string, flags: LintFlags, env: Environment): Promise<Checked> {
  const cwd = process.cwd();
  const playbook = kind === 'role' ? join(projectOfRole(path), 'playbook') : path;
  let python: AnsibleOptions | undefined;
  try {
    const config = readConfig(cwd, env);
    const plugins = await loadPlugins([dirname(playbook)]);
    const registry = createRegistry(plugins.modules);
    python = ansibleFor({ playbooks: [playbook], modulePath: flags.modulePath }, { cwd, env }, config);
    const inventory = flags.inventory ?? config.inventory;
    const options = { ...config, ...python, inventory, registry, plugins, cwd, env };
    return { kind, ...(await (kind === 'role' ? lintRole(path, options) : lintPlaybooks([path], options))) };
  } catch (error) {
    return { kind, ...failure(error, path) };
  } finally {
    await python?.ansible.close();
  }
}

async function lintFolder(folder: string, flags: LintFlags, env: Environment): Promise<Checked[]> {
  const { playbooks, roles } = findTargets(folder);
  if (playbooks.length + roles.length === 0) {
    return [failure(new RunbookError(`${folder} is a folder with no playbook or role`), folder, 'file-not-found')];
  }
  const reports: Checked[] = [];
  for (const playbook of playbooks) reports.push(await lint('playbook', playbook, flags, env));
  // A role is judged best where a playbook uses it, beside that play's handlers and variables.
  const used = new Set(reports.flatMap((report) => report.roles));
  for (const role of roles) {
    reports.push(used.has(role) ? { ...NOTHING, kind: 'role' } : await lint('role', role, flags, env));
  }
  return reports;
}

/** A collection finds its own roles and modules only below `ansible_collections`, so it is checked through a link. */
async function lintCollection(folder: string, names: readonly string[], flags: LintFlags): Promise<Checked[]> {
  const root = mkdtempSync(join(tmpdir(), 'runbook-lint-'));
  try {
    const link = join(root, 'ansible_collections', ...names);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(folder, link);
    const paths = [root, ...readConfig(process.cwd(), process.env).collectionsPath];
    const reports = await lintFolder(link, flags, { ...process.env, ANSIBLE_COLLECTIONS_PATH: paths.join(':') });
    const real = (text: string): string => text.replaceAll(link, () => folder);
    const relocated = (finding: Finding): Finding => ({
      ...finding,
      message: real(finding.message),
      position: { ...finding.position, file: real(finding.position.file) },
    });
    return reports.map((report) => ({ ...report, findings: report.findings.map(relocated) }));
  } finally {
    rmSync(root, { recursive: true });
  }
}

async function lintPath(path: string, flags: LintFlags): Promise<Checked[]> {
  if (!isFolder(path)) return [await lint('playbook', path, flags, process.env)];
  const folder = resolve(path);
  try {
    const names = collectionIn(folder);
    return await (names ? lintCollection(folder, names, flags) : lintFolder(folder, flags, process.env));
  } catch (error) {
    return [failure(error, folder)];
  }
}

function whatWasChecked(reports: readonly Checked[]): string {
  const count = (kind: Kind): number => reports.filter((report) => report.kind === kind).length;
  const kinds = (['playbook', 'role'] as const).filter((kind) => count(kind) > 0);
  return kinds.map((kind) => counted(count(kind), kind)).join(' and ') || 'nothing';
}

export function define(command: Command, exit: (code: number) => void): void {
  command
    .argument('[path...]', 'a playbook, a role, a collection or a project folder (default: this folder)')
    .option('-i, --inventory <source>', 'also check its variables, and the tasks that run on its hosts', collect)
    .option('-M, --module-path <folders>', 'more folders of Python modules', collect)
    .addOption(formatOption())
    .action(async (paths: string[], flags: LintFlags) => {
      const reports: Checked[] = [];
      for (const path of paths.length > 0 ? paths : ['.']) reports.push(...(await lintPath(path, flags)));
      const findings = tidy(reports.flatMap((report) => report.findings));
      exit(reportFindings(findings, flags.format, whatWasChecked(reports)));
      if (flags.format === 'text') print(printable(switchSummary(reports, findings)));
    });
}
