import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { BLOCK_KEYWORDS, HANDLER_KEYWORDS, STRUCTURE_OPTIONS } from '../loader/keywords.ts';
import { findModules } from '../loader/plugins/discover.ts';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import { resolvePlainScalar } from '../module_utils/yaml/scalars.ts';
import { createRegistry } from '../modules/registry.ts';
import { moduleDocs, moduleSource } from '../sanity/scaffold.ts';
import { print } from './output.ts';

function checkName(name: string): void {
  if (!/^[a-z][a-z0-9_]*$/.test(name)) {
    throw new RunbookError(`'${name}' cannot be a module's name`, {
      hint: 'Use lower-case letters, digits and underscores, and start with a letter.',
    });
  }
  const keywords = [...HANDLER_KEYWORDS, ...BLOCK_KEYWORDS, ...Object.keys(STRUCTURE_OPTIONS)];
  const isKeyword = keywords.includes(name) || name.startsWith('with_') || resolvePlainScalar(name) !== name;
  if (isKeyword || createRegistry().find(name)) {
    throw new RunbookError(`'${name}' already means something in a task`, { hint: 'Choose another name.' });
  }
}

function createModule(name: string): void {
  checkName(name);
  const files = new Map([
    [join('modules', `${name}.ts`), moduleSource(name)],
    [join('modules', `${name}.yml`), moduleDocs(name)],
  ]);
  const taken = findModules('.').find((module) => module.name === name)?.file ?? [...files.keys()].find(existsSync);
  if (taken !== undefined) throw new RunbookError(`${taken} already exists; nothing was written`);
  try {
    mkdirSync('modules', { recursive: true });
    for (const [file, text] of files) writeFileSync(file, text, { flag: 'wx' });
  } catch (cause) {
    throw new RunbookError(`Could not write the module: ${errorMessage(cause)}`, { cause });
  }
  print(`Wrote ${[...files.keys()].join(' and ')}.`);
  print(`Playbooks in this folder can now use '${name}'. After an edit, check it with: runbook sanity`);
}

export function define(command: Command): void {
  command
    .command('module')
    .description('Write modules/NAME.ts and its docs')
    .argument('<name>', 'the name that tasks will use')
    .action(createModule);
}
