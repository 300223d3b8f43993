import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { loadPlugins } from '../loader/plugins/index.ts';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import { createRegistry } from '../modules/registry.ts';
import { playbookSchema } from '../sanity/reference/playbook-schema.ts';
import { print } from './output.ts';

export function define(command: Command): void {
  command
    .option('-o, --output <file>', 'write to this file, not to stdout')
    .action(async ({ output }: { output?: string }) => {
      const registry = createRegistry((await loadPlugins([process.cwd()])).modules);
      const text = JSON.stringify(await playbookSchema(registry), null, 2);
      if (output === undefined) {
        print(text);
        return;
      }
      try {
        writeFileSync(output, `${text}\n`);
      } catch (cause) {
        throw new RunbookError(`Could not write ${output}: ${errorMessage(cause)}`, { cause });
      }
    });
}
