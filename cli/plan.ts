import { type Command, Option } from 'commander';
import type { Session } from '../engine/session.ts';
import { type PlanDisplay, showSession } from './display.ts';
import { addPlayFlags, type PlayFlags, playSettings } from './play-flags.ts';
import { addAllowFlag, addStateFlag } from './state-flags.ts';

export function define(command: Command, exit: (code: number) => void): void {
  command
    .option('--detailed-exitcode', 'exit with 0 for nothing to do, 2 for changes, 1 for an error')
    .option('--run-read-only', 'run the commands that have changed_when: false')
    .option('-D, --diff', 'show each change as a diff (the default)')
    .option('--no-diff', 'list the changes without their diffs')
    .addOption(new Option('--changes-only', 'show only the tasks that change, fail or are unknown').conflicts('json'))
    .option('--markdown <file>', 'also write the plan as Markdown, for a pull request comment');
  addAllowFlag(addStateFlag(addPlayFlags(command)))
    .option(
      '--prune',
      'require a state and the whole playbook, as `play --prune` does; any plan with a state lists what to delete',
    )
    .action(async (playbooks: string[], flags: PlayFlags & PlanDisplay & { readonly detailedExitcode?: boolean }) => {
      const work = async (session: Session): Promise<number> => {
        const { planPlaybooks } = await import('../engine/plan.ts');
        return planPlaybooks(session, playSettings(playbooks, flags));
      };
      exit(await showSession('plan', flags, work, flags));
    });
}
