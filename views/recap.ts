import type { EventOf, HostStats, RunEvent } from '../events/types.ts';
import { displayPath } from './diagnostic.ts';
import type { TaskEnd } from './result.ts';
import { oneLine, type Style, type Tint } from './style.ts';

export type Summary = EventOf<'change_summary', RunEvent>;
type Recap = EventOf<'recap'>;

const STAT_TINTS: Readonly<Record<keyof HostStats, Tint>> = {
  ok: 'green',
  changed: 'yellow',
  unreachable: 'red',
  failed: 'red',
  skipped: 'cyan',
  rescued: 'green',
  ignored: 'magenta',
};

/** Ansible's padded line needs this many columns; a narrower terminal gets it without the padding. */
const PADDED_WIDTH = 118;
const PROFILE_LENGTH = 10;

export function recapLines({ hosts }: Recap, style: Style, columns: number | undefined): string[] {
  const padded = columns === undefined || columns >= PADDED_WIDTH;
  const names = Object.keys(hosts).sort();
  const hostWidth = padded ? 26 : Math.max(...names.map((name) => name.length));
  return names.map((name) => {
    const stats = hosts[name] as HostStats;
    const tint = stats.failed + stats.unreachable > 0 ? 'red' : stats.changed > 0 ? 'yellow' : 'green';
    const counts = (Object.keys(STAT_TINTS) as (keyof HostStats)[]).map((stat) => {
      const text = `${stat}=${String(stats[stat]).padEnd(padded ? 4 : 0)}`;
      return stats[stat] > 0 ? style[STAT_TINTS[stat]](text) : text;
    });
    return `${style[tint](oneLine(name).padEnd(hostWidth))} : ${counts.join(' ')}`;
  });
}

/** One line on what the run did to objects and releases, or that it changed nothing at all. */
export function outcomeLine(summary: Summary, recap: Recap, style: Style): string | undefined {
  const { changes } = summary;
  if (changes.add + changes.change + changes.remove > 0) return style.bold(summary['@message']);
  const clean = !recap.interrupted && recap.exit_code === 0;
  const unchanged = Object.values(recap.hosts).every((stats) => stats.changed === 0);
  return clean && unchanged ? style.green('No changes.') : undefined;
}

export interface Timing extends Pick<TaskEnd, 'task'> {
  readonly seconds: number;
}

export function profileLines(timings: readonly Timing[], style: Style, cwd: string): string[] {
  const manyHosts = new Set(timings.map(({ task }) => task.host)).size > 1;
  return timings
    .toSorted((a, b) => b.seconds - a.seconds)
    .slice(0, PROFILE_LENGTH)
    .map(({ task, seconds }) => {
      const place = style.dim(`${displayPath(task.position.file, cwd)}:${task.position.line}`);
      return `${seconds.toFixed(2).padStart(8)}s  ${oneLine(manyHosts ? `${task.name} [${task.host}]` : task.name)}  ${place}`;
    });
}
