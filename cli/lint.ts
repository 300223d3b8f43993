import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { readConfig } from '../loader/config.ts';
import { loadPlugins } from '../loader/plugins/index.ts';
import { RunbookError } from '../module_utils/errors.ts';
import { createRegistry } from '../modules/registry.ts';
import { explain, type Finding, startOf, tidy } from '../sanity/finding.ts';
import { counted, type Format } from '../sanity/formats.ts';
import { lintPlaybooks } from '../sanity/lint/index.ts';
import { formatOption, reportFindings } from './findings.ts';

async function lint(playbook: string, sources: readonly string[] | undefined): Promise<Finding[]> {
  const [cwd, env] = [process.cwd(), process.env];
  try {
    const config = readConfig(cwd, env);
    const plugins = await loadPlugins([dirname(playbook)]);
    const registry = createRegistry(plugins.modules);
    return await lintPlaybooks([playbook], {
      ...config,
      inventory: sources ?? config.inventory,
      registry,
      plugins,
      cwd,
      env,
    });
  } catch (error) {
    // A report in JSON or SARIF must be written whatever is wrong.
    if (!(error instanceof RunbookError)) throw error;
    const position = error.position ?? startOf(resolve(playbook));
    return [{ code: 'invalid-project', severity: 'error', position, message: explain(error) }];
  }
}

export function define(command: Command, exit: (code: number) => void): void {
  command
    .argument('<playbooks...>', 'the playbooks, whose roles and includes are followed')
    .option(
      '-i, --inventory <source>',
      'to find the hosts that need SSH; repeatable',
      (source: string, all: string[] | undefined) => [...(all ?? []), source],
    )
    .addOption(formatOption())
    .action(async (playbooks: string[], { format, inventory }: { format: Format; inventory?: string[] }) => {
      const findings: Finding[] = [];
      for (const playbook of playbooks) findings.push(...(await lint(playbook, inventory)));
      exit(reportFindings(tidy(findings), format, counted(playbooks.length, 'playbook')));
    });
}
