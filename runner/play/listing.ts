import type { Project } from '../../loader/load.ts';
import { selectHosts } from './batch.ts';
import { withRolePrefix } from '../task/names.ts';
import type { Selection } from '../options.ts';
import { withRun } from '../run.ts';
import { tasksOfPlay } from './static-tasks.ts';
import { isSelected } from './tags.ts';

export interface ListedPlay {
  /** The playbook that was named on the command line. */
  readonly playbook: string;
  readonly name: string;
  readonly pattern: readonly string[];
  readonly hosts: readonly string[];
  readonly tags: readonly string[];
  /** Those that the tags select. Dynamic includes are listed, not followed. */
  readonly tasks: readonly { readonly name: string; readonly tags: readonly string[] }[];
}

const sorted = (tags: readonly string[]): string[] => [...new Set(tags)].sort();

/** What `--list-hosts`, `--list-tasks` and `--list-tags` show. */
export function listPlays(project: Project, selection: Selection): Promise<ListedPlay[]> {
  const silent = { ...selection, ledger: undefined, emit: () => undefined, secret: () => undefined };
  return withRun(project, silent, async (run) => {
    const listed: ListedPlay[] = [];
    for (const { file, plays } of project.playbooks) {
      for (const play of plays) {
        const { name, pattern, hosts } = await selectHosts(run, play);
        const tasks = tasksOfPlay(play)
          .map(({ task, frame }) => ({
            name: task.name === undefined ? task.actionName : withRolePrefix(task.name, frame),
            tags: sorted([...frame.tags, ...task.keywords.tags]),
          }))
          .filter(({ tags }) => isSelected(tags, selection));
        const tags = sorted(play.keywords.tags);
        listed.push({ playbook: file, name, pattern, hosts: hosts.map((host) => host.name), tags, tasks });
      }
    }
    return listed;
  });
}
