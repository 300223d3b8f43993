import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { type AnsibleOptions, ansibleFor } from '../engine/ansible.ts';
import { readConfig } from '../loader/config.ts';
import { loadPlugins } from '../loader/plugins/index.ts';
import { formatPosition, RunbookError } from '../module_utils/errors.ts';
import { createRegistry } from '../modules/registry.ts';
import { explain, startOf, tidy } from '../sanity/finding.ts';
import { counted, type Format } from '../sanity/formats.ts';
import { type LintReport, lintPlaybooks } from '../sanity/lint/index.ts';
import { formatOption, reportFindings } from './findings.ts';
import { collect } from './flag-values.ts';
import { print } from './output.ts';

interface LintFlags {
  readonly format: Format;
  readonly inventory?: string[];
  readonly modulePath?: string[];
}

async function lint(playbook: string, { inventory, modulePath }: LintFlags): Promise<LintReport> {
  const [cwd, env] = [process.cwd(), process.env];
  let python: AnsibleOptions | undefined;
  try {
    const config = readConfig(cwd, env);
    const plugins = await loadPlugins([dirname(playbook)]);
    const registry = createRegistry(plugins.modules);
    python = ansibleFor({ playbooks: [playbook], modulePath }, { cwd, env }, config);
    const sources = inventory ?? config.inventory;
    return await lintPlaybooks([playbook], { ...config, ...python, inventory: sources, registry, plugins, cwd, env });
  } catch (error) {
    // A report in JSON or SARIF must be written whatever is wrong.
    if (!(error instanceof RunbookError)) throw error;
    const position = error.position ?? startOf(resolve(playbook));
    return { findings: [{ code: 'invalid-project', severity: 'error', position, message: explain(error) }], tasks: [] };
  } finally {
    await python?.ansible.close();
  }
}

/** A task in a file that is used twice counts once. */
function taskSummary(reports: readonly LintReport[]): string {
  const tasks = new Map(
    reports.flatMap((report) => report.tasks).map((task) => [formatPosition(task.position), task.action]),
  );
  const actions = [...tasks.values()];
  const python = actions.filter((action) => action.type === 'module' && action.module.python).length;
  const missing = actions.filter(({ type }) => type === 'unsupported').length;
  const rest = missing > 0 ? `, and ${missing} not installed` : '';
  return `${counted(actions.length, 'task')}: ${actions.length - python - missing} native, ${python} through Python${rest}.`;
}

export function define(command: Command, exit: (code: number) => void): void {
  command
    .argument('<playbooks...>', 'the playbooks, whose roles and includes are followed')
    .option('-i, --inventory <source>', 'to find the tasks that run on other hosts; repeatable', collect)
    .option('-M, --module-path <folders>', 'more folders of Python modules', collect)
    .addOption(formatOption())
    .action(async (playbooks: string[], flags: LintFlags) => {
      const reports: LintReport[] = [];
      for (const playbook of playbooks) reports.push(await lint(playbook, flags));
      const findings = tidy(reports.flatMap((report) => report.findings));
      exit(reportFindings(findings, flags.format, counted(playbooks.length, 'playbook')));
      if (flags.format === 'text') print(taskSummary(reports));
    });
}
