import type { Command } from 'commander';
import { showSession } from './display.ts';
import { addPlayFlags, type PlayFlags, playSettings } from './play-flags.ts';
import type { ListingFlags } from './play-listing.ts';
import { addRemovalFlags, addStateFlag } from './state-flags.ts';

export function define(command: Command, exit: (code: number) => void): void {
  command
    .option('-C, --check', 'change nothing; report what would change')
    .option('-D, --diff', 'show each change as a diff');
  addRemovalFlags(addStateFlag(addPlayFlags(command)))
    .option('--prune', 'delete what the playbook created earlier and no longer names')
    .option('--allow-mass-prune', 'allow a prune that deletes everything, or over half of ten or more resources')
    .optionsGroup('Instead of running:')
    .option('--syntax-check', 'only load the playbooks')
    .option('--list-hosts', "list each play's hosts")
    .option('--list-tasks', 'list the tasks that would run')
    .option('--list-tags', 'list the tags')
    .action(async (playbooks: string[], flags: PlayFlags & ListingFlags) => {
      const listing = flags.syntaxCheck || flags.listHosts || flags.listTasks || flags.listTags;
      const code = await showSession(flags.check ? 'plan' : 'apply', flags, async (session) => {
        const settings = playSettings(playbooks, flags);
        if (listing) return (await import('./play-listing.ts')).listPlaybooks(session, settings, flags);
        return (await import('../engine/play.ts')).playPlaybooks(session, settings);
      });
      exit(code);
    });
}
