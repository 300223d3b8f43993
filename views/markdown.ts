/** A plan as a comment on a pull request. All data is set as code, where no markup, link or mention works. */
import { diffLines } from './diff.ts';
import type { PlanEntry, PlanReport } from './plan.ts';
import { createStyle, oneLine, printable } from './style.ts';

/** GitHub refuses a comment of more than 65,536 characters. Diffs give way; the lists never do. */
const LONGEST_COMMENT = 65_000;

/** More backticks than the text has in a row, so that it cannot end its own span or block. */
function fenceFor(text: string, least: number): string {
  const runs: string[] = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}

function code(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return `${fence}${padding}${oneLine(text)}${padding}${fence}`;
}

function folded(title: string, language: string, text: string): string {
  const fence = fenceFor(text, 3);
  const label = title.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<details><summary><code>${label}</code></summary>\n\n${fence}${language}\n${text}\n${fence}\n\n</details>`;
}

function foldedDiff({ subject, diffs }: PlanEntry): string[] {
  const lines = diffs.flatMap((diff) => diffLines(diff, createStyle(false), subject));
  return lines.length === 0 ? [] : [folded(subject, 'diff', printable(lines.join('\n')))];
}

function headline(report: PlanReport): string {
  const { recap, summary } = report;
  if (!recap || recap.interrupted) return '**The plan did not finish, so it is incomplete.**';
  // With --detailed-exitcode, 2 stands for changes.
  if (recap.exit_code !== 0 && recap.exit_code !== 2) return '**The plan failed, so it is incomplete.**';
  const { add = 0, change = 0, remove = 0 } = summary?.changes ?? {};
  // A reviewer may read no further than the counts.
  const caveat = report.hasUnknown ? ' Some tasks are unknown until a real run, and may change more.' : '';
  if (add + change + remove > 0) return `**${add} to add, ${change} to change, ${remove} to delete.**${caveat}`;
  const unchanged = Object.values(recap.hosts).every(({ changed }) => changed === 0);
  return unchanged ? '**No changes.**' : '**No object is known to change, but the tasks below may change something.**';
}

function list(title: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [`### ${title}`, items.map((item) => `- ${item}`).join('\n')];
}

export function planMarkdown(report: PlanReport): string {
  const sections = report.sections();
  const item = ({ subject, notes }: PlanEntry): string => [subject, ...notes].map(code).join(': ');
  const blocks = [
    '## runbook plan',
    headline(report),
    ...list('Failures', report.errors.map(code)),
    ...sections.flatMap(({ title, entries }) => list(title, entries.map(item))),
    ...list('Warnings', [...report.warnings].map(code)),
  ];
  const diffs = sections.flatMap(({ entries }) => entries.flatMap(foldedDiff));
  if (diffs.length > 0) blocks.push('### Diffs');
  let room = LONGEST_COMMENT - blocks.join('\n\n').length;
  let leftOut = 0;
  for (const diff of diffs) {
    if (diff.length + 2 > room) {
      leftOut++;
      continue;
    }
    blocks.push(diff);
    room -= diff.length + 2;
  }
  if (leftOut > 0) blocks.push(`Diffs left out to fit a comment: ${leftOut}. The output of \`runbook plan\` has them.`);
  return `${blocks.join('\n\n')}\n`;
}
