import { Option } from 'commander';
import { runbookVersion } from '../events/emitter.ts';
import type { Finding } from '../sanity/finding.ts';
import { FORMATS, type Format, formatReport } from '../sanity/formats.ts';
import { printable } from '../views/style.ts';
import { print } from './output.ts';

export function formatOption(): Option {
  return new Option('--format <format>', 'how to report').choices(FORMATS).default('text');
}

/** Prints the report of `sanity` or `lint`, and gives the exit code. */
export function reportFindings(
  findings: readonly Finding[],
  format: Format,
  checked: string,
  cwd = process.cwd(),
): number {
  print(printable(formatReport(findings, format, { cwd, checked, version: runbookVersion() })));
  return findings.some(({ severity }) => severity === 'error') ? 1 : 0;
}
