/** What real Ansible gave, kept in recordings/VERSION/ so that the unit tests can compare with it. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { compareRuns, type ListedPlaybook, playSide } from './compare.ts';
import { unexplained } from './differences.ts';
import { DEFAULT_SEED, type Rendering, randomTemplates, underAnsible } from './expressions.ts';
import { normaliseMachine } from './normalise.ts';
import { type AnsibleCore, type Run, runAnsible, runInProcess } from './run.ts';

export const STALE = 'The recording is stale. Run `npm run record`';

const RECORDED_AREAS = ['language', 'precedence', 'templating', 'older'];
const RECORDED_EXPRESSIONS = 1000;

// New files get their mode from it, on both sides.
process.umask(0o022);

export function isRecorded({ area, settings }: ListedPlaybook): boolean {
  return settings.recorded ?? RECORDED_AREAS.includes(area);
}

export function recordingFile(name: string, core: AnsibleCore): string {
  return join(import.meta.dirname, 'recordings', core, `${name.replace(/\.yaml$/, '')}.jsonl`);
}

/** One value a line, so that a diff shows which task changed. */
function write(file: string, lines: unknown[]): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}

function read(file: string): any[] {
  if (!existsSync(file)) throw new Error(`${file} is missing. Run \`npm run record\``);
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
  return lines.map((line) => JSON.parse(line));
}

export function recordedRun({ name, core }: ListedPlaybook): Run {
  const [{ code, recap }, ...records] = read(recordingFile(name, core));
  return { code, recap, records, errors: '' };
}

export function recordedExpressions(core: AnsibleCore): Rendering[] {
  return read(recordingFile('expressions', core));
}

export async function recordPlaybook({ path, name, core, title, settings }: ListedPlaybook): Promise<void> {
  const { code, recap, records, errors } = await playSide(runAnsible, path, '', { core });
  if (code !== (settings.exit_code ?? 0)) throw new Error(`${title}: Ansible exited with ${code}:\n${errors}`);
  const hosts = Object.entries(recap).sort(([one], [other]) => one.localeCompare(other));
  write(recordingFile(name, core), [{ code, recap: Object.fromEntries(hosts) }, ...normaliseMachine(records)]);
}

export async function recordExpressions(core: AnsibleCore): Promise<void> {
  const templates = randomTemplates(DEFAULT_SEED, RECORDED_EXPRESSIONS);
  write(recordingFile('expressions', core), await underAnsible(templates, core));
}

function recapProblems(expected: Run, actual: Run): string[] {
  if (isDeepStrictEqual(expected.recap, actual.recap)) return [];
  return [`The recaps differ:\n  ${JSON.stringify(expected.recap)}\n  ${JSON.stringify(actual.recap)}`];
}

/** Where the recording is not what Ansible has just given. */
export function staleParts(playbook: ListedPlaybook, ansible: Run): string[] {
  const recorded = recordedRun(playbook);
  const problems = [
    ...(ansible.code === recorded.code ? [] : [`Ansible exited with ${ansible.code}, not ${recorded.code}`]),
    ...unexplained(normaliseMachine(ansible.records), recorded.records, { varies: playbook.settings.varies }),
    ...recapProblems(ansible, recorded),
  ];
  return problems.length > 0 ? [`${STALE}. Below, "runbook" stands for the recording.`, ...problems] : [];
}

/** Plays the playbook in this process, and lists each undeclared difference from the recording. */
export async function replay(playbook: ListedPlaybook): Promise<string[]> {
  const recorded = recordedRun(playbook);
  const run = await playSide(runInProcess, playbook.path, '', { core: playbook.core });
  const portable = { ...run, records: normaliseMachine(run.records) };
  return [...compareRuns(recorded, portable, playbook.settings), ...recapProblems(recorded, run)];
}
