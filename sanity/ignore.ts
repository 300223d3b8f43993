/** The ignore files: one `PATH CODE [OPTION]` a line. */
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isFile, isFolder, readText } from '../module_utils/files.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { type Finding, SANITY_CODES, type SanityCode, withHint } from './finding.ts';

export interface ModuleFinding extends Finding {
  /** The module's code and docs. An entry may name either, or the file that the finding is in. */
  readonly moduleFiles: readonly string[];
  readonly option?: string | undefined;
}

interface IgnoreRule {
  readonly path: string;
  /** Absent when the whole file is skipped. */
  readonly code: string | undefined;
  readonly option: string | undefined;
}

/** ansible-test's name for these checks. Its entries are read as they are. */
const TEST_NAME = 'validate-modules';

/** Gives the entry, or what is wrong with it. */
function parseEntry(line: string, project: string): IgnoreRule | string {
  if (/^\s*(?:#|$)/.test(line)) return 'A line must hold an entry; a comment goes after one';
  if (/^\s/.test(line)) return 'An entry must not start with a space';
  const [written = '', check, option, extra] = line
    .replace(/\s+#.*/, '')
    .trim()
    .split(/\s+/);
  const path = resolve(project, written);
  if (check === undefined || check === TEST_NAME) return "The entry has no code; write 'PATH CODE [OPTION]'";
  if (extra !== undefined) return `Unexpected '${extra}'; write 'PATH CODE [OPTION]'`;
  if (!isFile(path)) return `There is no file ${written}`;
  if (check === `${TEST_NAME}!skip`) return { path, code: undefined, option };
  const code = check.replace(`${TEST_NAME}:`, '');
  if (SANITY_CODES.some((known) => known === code)) return { path, code, option };
  return withHint(`There is no check '${code}'`, didYouMean(code, SANITY_CODES));
}

function covers({ path, code, option }: IgnoreRule, finding: ModuleFinding): boolean {
  return (
    [finding.position.file, ...finding.moduleFiles].includes(path) &&
    (code === undefined || code === finding.code) &&
    (option === undefined || option === finding.option)
  );
}

interface Reading {
  /** Says which lines are meant for us. */
  readonly isOurs: (line: string) => boolean;
  readonly reportsStale: (entry: IgnoreRule) => boolean;
}

/** Drops the findings that the file waives, and adds those about the file itself. */
function applyFile(
  findings: readonly ModuleFinding[],
  project: string,
  file: string,
  reading: Reading,
): ModuleFinding[] {
  const text = isFile(file) ? readText(file).trimEnd() : '';
  const entries = new Map<string, IgnoreRule>();
  const own: ModuleFinding[] = [];
  for (const [index, line] of (text === '' ? [] : text.split(/\r?\n/)).entries()) {
    if (!reading.isOurs(line)) continue;
    const report = (code: SanityCode, message: string): void => {
      own.push({ code, severity: 'error', message, position: { file, line: index + 1, column: 1 }, moduleFiles: [] });
    };
    const entry = parseEntry(line, project);
    if (typeof entry === 'string') {
      report('invalid-ignore', entry);
    } else if (entries.has(JSON.stringify(entry))) {
      report('invalid-ignore', 'The entry repeats an earlier one');
    } else {
      entries.set(JSON.stringify(entry), entry);
      const isStale = reading.reportsStale(entry) && !findings.some((one) => covers(entry, one));
      if (isStale) report('stale-ignore', 'The entry hides nothing; remove it');
    }
  }
  return [...findings.filter((one) => ![...entries.values()].some((entry) => covers(entry, one))), ...own];
}

export function applyIgnores(findings: readonly ModuleFinding[], project: string): Finding[] {
  const file = join(project, 'tests', 'sanity', 'ignore.txt');
  return applyFile(findings, project, file, { isOurs: () => true, reportsStale: () => true });
}

/** ansible-test has these codes too, but we never raise them for Python. */
const NOT_FOR_PYTHON = ['invalid-documentation-markup', 'missing-return', 'bad-return-value-key'];

/** ansible-test's files also serve its other tests, its other rules, and plugins that are not modules. */
function isAboutOurRule(line: string): boolean {
  const entry = /^(?:plugins\/modules|library)\/\S+\.py\s+validate-modules(?::(\S+)|!skip)/.exec(line);
  if (!entry) return false;
  const [, code] = entry;
  return code === undefined || (SANITY_CODES.some((known) => known === code) && !NOT_FOR_PYTHON.includes(code));
}

/** Applies the file for this version of ansible-core or, if there is none, the one for the latest. */
export function applyVersionedIgnores(
  findings: readonly ModuleFinding[],
  project: string,
  version: string,
): ModuleFinding[] {
  const folder = join(project, 'tests', 'sanity');
  const own = `ignore-${version.split('.', 2).join('.')}.txt`;
  const names = (isFolder(folder) ? readdirSync(folder) : [])
    .filter((name) => /^ignore-\d+\.\d+\.txt$/.test(name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const name = names.includes(own) ? own : (names.at(-1) ?? own);
  // A skipped module may need it for a rule that we lack, and another version's entry for that version.
  const reportsStale = ({ code }: IgnoreRule): boolean => name === own && code !== undefined;
  return applyFile(findings, project, join(folder, name), { isOurs: isAboutOurRule, reportsStale });
}
