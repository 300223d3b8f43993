import { resolve } from 'node:path';
import type { Command } from 'commander';
import { createRegistry } from '../modules/registry.ts';
import { counted, type Format } from '../sanity/formats.ts';
import { formatOption, reportFindings } from './findings.ts';

export function define(command: Command, exit: (code: number) => void): void {
  command
    .argument('[dir]', 'the folder that holds modules/ and docs_fragments/', '.')
    .addOption(formatOption())
    .action(async (folder: string, { format }: { format: Format }) => {
      const { checkProject } = await import('../sanity/check.ts');
      const { findings, modules } = await checkProject(resolve(folder), createRegistry);
      exit(reportFindings(findings, format, counted(modules, 'module')));
    });
}
