import { pythonRepr } from '../module_utils/python/repr.ts';
import { type ListedPlay, listPlays } from '../runner/play/listing.ts';
import { EXIT } from '../engine/exit-codes.ts';
import type { PlaySettings } from '../engine/options.ts';
import { prepareRun } from '../engine/prepare.ts';
import type { Session } from '../engine/session.ts';

export interface ListingFlags {
  readonly syntaxCheck?: boolean;
  readonly listHosts?: boolean;
  readonly listTasks?: boolean;
  readonly listTags?: boolean;
}

/** `--syntax-check` and the `--list-` flags, in ansible-playbook's layout, which scripts parse. */
export async function listPlaybooks(session: Session, settings: PlaySettings, flags: ListingFlags): Promise<number> {
  const loaded = await prepareRun(session, settings);
  if (!loaded) return EXIT.notLoaded;
  const { project } = loaded;
  const everyTag = flags.listTags && !loaded.options.tags?.length;
  const options = everyTag ? { ...loaded.options, tags: ['all', 'never'] } : loaded.options;
  for (const [index, playbook] of project.playbooks.entries()) {
    const listed = flags.listHosts || flags.listTasks || flags.listTags;
    const plays = listed ? await listPlays({ ...project, playbooks: [playbook] }, options) : [];
    const lines = plays.flatMap((play, position) => playLines(play, position + 1, flags));
    session.emit({ type: 'log', text: ['', `playbook: ${settings.playbooks[index]}`, ...lines].join('\n') });
  }
  return EXIT.ok;
}

function playLines({ name, pattern, hosts, tags, tasks }: ListedPlay, number: number, flags: ListingFlags): string[] {
  const patterns = [...pattern];
  const lines = ['', `  play #${number} (${patterns.join(',')}): ${name}\tTAGS: ${tagList(tags)}`];
  if (flags.listHosts) {
    lines.push(
      `    pattern: ${pythonRepr(patterns)}`,
      `    hosts (${hosts.length}):`,
      ...hosts.map((host) => `      ${host}`),
    );
  }
  if (flags.listTasks)
    lines.push('    tasks:', ...tasks.map((task) => `      ${task.name}\tTAGS: ${tagList(task.tags)}`));
  if (flags.listTags) lines.push(`      TASK TAGS: ${tagList(tasks.flatMap((task) => task.tags))}`);
  return lines;
}

function tagList(tags: readonly string[]): string {
  return `[${[...new Set(tags)].sort().join(', ')}]`;
}
