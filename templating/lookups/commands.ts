/** The lookups that run a command. */
import { runProcess } from '../../module_utils/process.ts';
import type { Value } from '../../module_utils/values.ts';
import { fail } from '../errors.ts';
import { toText } from '../python/protocols.ts';
import { splitLines, strip } from '../python/strings.ts';
import { type BuiltinContext, type BuiltinLookup, readOptions } from './options.ts';

async function outputsOf(commands: readonly Value[], context: BuiltinContext): Promise<string[]> {
  const outputs: string[] = [];
  for (const command of commands.map(toText)) {
    const { env, signal, searchPath } = context;
    const { code, stdout, stderr } = await runProcess('/bin/sh', ['-c', command], {
      env,
      signal,
      cwd: searchPath.at(-1) ?? context.cwd,
    });
    if (code !== 0)
      fail(`lookup_plugin.pipe(${command}) returned ${code}`, stderr.trim().split('\n').at(-1) || undefined);
    outputs.push(stdout);
  }
  return outputs;
}

export const pipe: BuiltinLookup = async (terms, given, context) => {
  readOptions(given, {}, context);
  return (await outputsOf(terms, context)).map((output) => strip(output, null, 'right'));
};

export const lines: BuiltinLookup = async (terms, given, context) => {
  readOptions(given, {}, context);
  return (await outputsOf(terms, context)).flatMap((output) => splitLines(output));
};
