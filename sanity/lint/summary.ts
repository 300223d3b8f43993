/** The end of lint's report, which answers "can I switch?". */
import type { Task } from '../../loader/playbook.ts';
import { formatPosition } from '../../module_utils/errors.ts';
import type { Finding } from '../finding.ts';
import { counted } from '../formats.ts';

/** What runbook or the installed Ansible lacks, as opposed to a mistake in the project. */
const BLOCKING = /^(?:not-installed|unknown-module|role-not-found|unsupported-.*)$/;

function tally(title: string, names: readonly string[], noun: string): string[] {
  const counts = new Map<string, number>();
  for (const name of names.toSorted()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts.size === 0 ? [] : [title, ...[...counts].map(([name, count]) => `  ${name} (${counted(count, noun)})`)];
}

function verdict(findings: readonly Finding[], blockers: readonly Finding[], python: number): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  if (errors > 0) return `Not yet: fix the ${counted(errors, 'error')} above first.`;
  if (blockers.length > 0) return 'Yes, unless a run reaches what is blocked above.';
  return python > 0
    ? 'Yes. Keep Ansible installed for the tasks that run through Python.'
    : 'Yes: lint found nothing in the way.';
}

export function switchSummary(tasks: readonly Task[], findings: readonly Finding[]): string {
  // A task in a file that is used twice counts once.
  const actions = [...new Map(tasks.map((task) => [formatPosition(task.position), task.action])).values()];
  const python = actions.flatMap((action) => (action.type === 'module' && action.module.python?.name) || []);
  const missing = actions.filter(({ type }) => type === 'unsupported').length;
  const native = actions.length - python.length - missing;
  const rest = missing > 0 ? `, and ${missing} not installed` : '';
  const blockers = findings.filter(({ code }) => BLOCKING.test(code));
  // The first sentence names the thing. The remedy is in the finding.
  const causes = blockers.map(({ message }) => message.replace(/\. [A-Z][^]*/, ''));
  return [
    `${counted(actions.length, 'task')}: ${native} native, ${python.length} through Python${rest}.`,
    ...tally('Through Python:', python, 'task'),
    ...tally('Blocked by:', causes, 'place'),
    `Can you switch? ${verdict(findings, blockers, python.length)}`,
  ].join('\n');
}
