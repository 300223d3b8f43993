import { resolve } from 'node:path';
import type { Command } from 'commander';
import { sourceReader } from '../executors/python/source-reader.ts';
import { Worker } from '../executors/python/worker.ts';
import { createRegistry } from '../modules/registry.ts';
import { counted, type Format } from '../sanity/formats.ts';
import { formatOption, reportFindings } from './findings.ts';
import { positiveInteger } from './play-flags.ts';

interface Flags {
  readonly format: Format;
  readonly strict?: boolean;
  readonly timeout: number;
}

export function define(command: Command, exit: (code: number) => void): void {
  command
    .argument('[dir]', 'a folder that holds modules/ or library/, or an Ansible collection', '.')
    .addOption(formatOption())
    .option('--strict', 'also check Python modules by the rules that ansible-test lacks')
    .option('--timeout <seconds>', 'how long a Python module may take to load', positiveInteger, 20)
    .action(async (folder: string, { format, strict = false, timeout }: Flags) => {
      const { checkProject } = await import('../sanity/check.ts');
      // A check leaves no __pycache__ in the user's folders.
      const env = { ...process.env, PYTHONDONTWRITEBYTECODE: '1' };
      const worker = new Worker({ cwd: process.cwd(), env, playbookFolders: [], modulePath: [], passwords: [] });
      try {
        const options = { reader: sourceReader(worker), strict, timeoutSeconds: timeout };
        const { findings, modules, root } = await checkProject(resolve(folder), createRegistry, options);
        exit(reportFindings(findings, format, counted(modules, 'module'), root));
      } finally {
        await worker.close();
      }
    });
}
