/** The reports of `sanity` and `lint`. */
import { isAbsolute, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Finding } from './finding.ts';

interface Row {
  readonly code: string;
  readonly severity: Finding['severity'];
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

export interface ReportOptions {
  /** Paths below this folder are given relative to it. */
  readonly cwd: string;
  /** What was checked, such as `3 modules`. */
  readonly checked: string;
  readonly version: string;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function summary(rows: readonly Row[], { checked }: ReportOptions): string {
  const errors = rows.filter(({ severity }) => severity === 'error').length;
  const found = `${counted(errors, 'error')}, ${counted(rows.length - errors, 'warning')}`;
  return `Checked ${checked}: ${rows.length === 0 ? 'no problems' : found}.`;
}

function text(rows: readonly Row[], options: ReportOptions): string {
  const lines = rows.map((row) => `${row.file}:${row.line}:${row.column}: ${row.severity} ${row.code}: ${row.message}`);
  return [...lines, summary(rows, options)].join('\n');
}

/** GitHub Actions' workflow commands, which become annotations on a pull request. */
function github(rows: readonly Row[], options: ReportOptions): string {
  const data = (value: string): string => value.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (value: string): string => value.replace(/[%\r\n:,]/g, encodeURIComponent);
  const lines = rows.map(
    ({ severity, file, line, column, code, message }) =>
      `::${severity} file=${property(file)},line=${line},col=${column},title=${code}::${data(message)}`,
  );
  return [...lines, summary(rows, options)].join('\n');
}

function sarif(rows: readonly Row[], { version }: ReportOptions): string {
  const uri = (file: string): string =>
    isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/');
  const rules = [...new Set(rows.map(({ code }) => code))].map((id) => ({ id }));
  const results = rows.map(({ code, severity, message, file, line, column }) => ({
    ruleId: code,
    level: severity,
    message: { text: message },
    locations: [
      { physicalLocation: { artifactLocation: { uri: uri(file) }, region: { startLine: line, startColumn: column } } },
    ],
  }));
  const runs = [{ tool: { driver: { name: 'runbook', version, rules } }, results }];
  return JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs }, null, 2);
}

const RENDERERS = { text, json: (rows: readonly Row[]): string => JSON.stringify(rows, null, 2), github, sarif };

export type Format = keyof typeof RENDERERS;

export const FORMATS: readonly string[] = Object.keys(RENDERERS);

export function formatReport(findings: readonly Finding[], format: Format, options: ReportOptions): string {
  const rows = findings.map(({ code, severity, position: { file, line, column }, message }): Row => {
    const below = relative(options.cwd, file) || '.';
    return { code, severity, file: below.startsWith('../') ? file : below, line, column, message };
  });
  return RENDERERS[format](rows, options);
}
