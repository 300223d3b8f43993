import { ModuleError } from '../errors.ts';

/** Splits a command line into words as a shell would, with no expansion. */
export async function splitWords(line: string): Promise<string[]> {
  const { split } = await import('shlex');
  try {
    return split(line);
  } catch (cause) {
    throw new ModuleError('No closing quotation', {
      cause,
      hint: 'A quote or a backslash in the command is left open.',
    });
  }
}

/** The result keys for what a program printed. */
export function outputKeys(stdout: string, stderr: string): Record<string, string | string[]> {
  const lines = (text: string): string[] =>
    text === '' ? [] : text.replace(/(\r\n|[\r\n])$/, '').split(/\r\n|[\r\n]/);
  return { stdout, stderr, stdout_lines: lines(stdout), stderr_lines: lines(stderr) };
}
