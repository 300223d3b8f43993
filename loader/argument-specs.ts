/** The tasks that check a role's or a play's variables against an `argument_specs` entry. */
import { isFile } from '../module_utils/files.ts';
import type { SourceDict } from '../templating/source.ts';
import { isMapping, startOf } from './data.ts';
import { PlaybookEntry } from './entry.ts';
import { BARE_TASK, type Task } from './playbook.ts';
import { readFile, type Site } from './site.ts';
import { renderEarly } from './static-values.ts';

export function validationTask(spec: PlaybookEntry, entryPoint: string, title: string): Task {
  const options = spec.child('options') && (spec.field('options')?.value as SourceDict);
  return {
    ...BARE_TASK,
    name: `Validating arguments against arg spec ${title}`,
    position: spec.position,
    keywords: { when: [], tags: ['always'] },
    action: { type: 'validate_argument_spec', options: options ?? {}, entryPoint },
    actionName: 'validate_argument_spec',
  };
}

/** For `validate_argspec`, whose specs are in PLAYBOOK.meta.yml. `true` means the one that is named as the play is. */
export async function playValidationTasks(play: PlaybookEntry, site: Site): Promise<Task[]> {
  const field = play.field('validate_argspec');
  const wanted = field && (await renderEarly(field, site));
  if (!wanted) return [];
  const refuse = (message: string): Task[] => play.invalid('validate_argspec', message) ?? [];
  const playName = wanted === true ? play.field('name') : undefined;
  const name = playName ? await renderEarly(playName, site) : wanted;
  if (typeof name !== 'string') return refuse("validate_argspec must name a spec, or be true in a play with a 'name'");
  const stem = play.position.file.replace(/\.\w+$/, '');
  const file = ['yml', 'yaml', 'json'].map((extension) => `${stem}.meta.${extension}`).find(isFile);
  if (file === undefined) return refuse(`A playbook meta file is required: ${stem}.meta.yml`);
  const meta = readFile(site, file, play.position);
  const specs = isMapping(meta) ? new PlaybookEntry(meta, site, startOf(file)).child('argument_specs') : undefined;
  const spec = specs?.child(name);
  return spec?.has('options')
    ? [validationTask(spec, name, name)]
    : refuse(`No argument spec named '${name}' in ${file}`);
}
