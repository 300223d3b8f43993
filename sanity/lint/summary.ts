/** The end of lint's report, which answers "can I switch?". */
import { formatPosition } from '../../module_utils/errors.ts';
import type { Finding } from '../finding.ts';
import { counted } from '../formats.ts';
import type { LintReport } from './index.ts';

/** What runbook or the installed Ansible lacks, as opposed to a mistake in the project. */
const BLOCKING = /^(?:not-installed|unknown-module|role-not-found|unsupported-.*)$/;

function tally(names: readonly string[], noun: string): string[] {
  const counts = new Map<string, number>();
  for (const name of names.toSorted()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `  ${name} (${counted(count, noun)})`);
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [title, ...lines];
}

/** Each place counts once, however many playbooks lead to it. */
function pluginNames(reports: readonly LintReport[]): string[] {
  const names = new Map<string, string>();
  for (const { kind, name, position } of reports.flatMap((report) => report.pythonPlugins)) {
    names.set(`${kind} ${name} ${position.file}:${position.line}`, `the ${kind} ${name}`);
  }
  return [...names.values()];
}

function verdict(findings: readonly Finding[], blockers: readonly Finding[], python: number): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  if (errors > 0) return `Not yet: fix the ${counted(errors, 'error')} above first.`;
  if (blockers.length > 0) return 'Yes, unless a run reaches what is blocked above.';
  return python > 0
    ? 'Yes. Keep Ansible installed for what runs through Python.'
    : 'Yes: lint found nothing in the way.';
}

export function switchSummary(reports: readonly LintReport[], findings: readonly Finding[]): string {
  const tasks = reports.flatMap((report) => report.tasks);
  // A task in a file that is used twice counts once.
  const actions = [...new Map(tasks.map((task) => [formatPosition(task.position), task.action])).values()];
  const python = actions.flatMap((action) => (action.type === 'module' && action.module.python?.name) || []);
  const missing = actions.filter(({ type }) => type === 'unsupported').length;
  const native = actions.length - python.length - missing;
  const rest = missing > 0 ? `, and ${missing} not installed` : '';
  const blockers = findings.filter(({ code }) => BLOCKING.test(code));
  // The first sentence names the thing. The remedy is in the finding.
  const causes = blockers.map(({ message }) => message.replace(/\. [A-Z][^]*/, ''));
  const inPython = [...tally(python, 'task'), ...tally(pluginNames(reports), 'place')];
  return [
    `${counted(actions.length, 'task')}: ${native} native, ${python.length} through Python${rest}.`,
    ...section('Through Python:', inPython),
    ...section('Blocked by:', tally(causes, 'place')),
    `Can you switch? ${verdict(findings, blockers, inPython.length)}`,
  ].join('\n');
}
