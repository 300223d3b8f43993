import type { Play, Prompt } from '../../loader/playbook.ts';
import { dictGet, dictSet } from '../../module_utils/values.ts';
import { type SourceDict, trustText } from '../../templating/index.ts';
import type { Run } from '../model.ts';
import { warn } from '../task/outcome.ts';
import { asWritten } from '../../loader/data.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';

async function ask(run: Run, entry: Prompt): Promise<string | undefined> {
  const { prompt } = run.options;
  const shown = entry.default === undefined ? entry.prompt : `${entry.prompt} [${pythonStr(asWritten(entry.default))}]`;
  for (;;) {
    const answer = await prompt?.(`${shown}: `, { echo: !entry.private });
    if (answer === undefined || !entry.confirm) return answer;
    if (answer === (await prompt?.(`confirm ${shown}: `, { echo: !entry.private }))) return answer;
    run.options.emit({ type: 'log', text: 'The two answers differ. Try again.' });
  }
}

/** Asks for a play's `vars_prompt`, except what `-e` gives. */
export async function askVariables(run: Run, play: Play): Promise<SourceDict> {
  const answers: SourceDict = {};
  for (const entry of play.prompts.filter(({ name }) => dictGet(run.options.extraVars ?? {}, name) === undefined)) {
    const answer = await ask(run, entry);
    if (answer === undefined) warn(run, `Not prompting for '${entry.name}', as there is no terminal. Give it with -e.`);
    if (answer && entry.private) run.context.secret(answer);
    const typed = answer === undefined || entry.unsafe ? answer : trustText(answer, entry.position, run.written);
    const value = answer ? typed : (entry.default ?? typed);
    if (value !== undefined) dictSet(answers, entry.name, value);
  }
  return answers;
}
