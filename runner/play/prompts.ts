import type { Play, Prompt, Task } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { convert } from '../../module_utils/spec/convert.ts';
import { dictGet, dictSet } from '../../module_utils/values.ts';
import { type Source, type SourceDict, trustText } from '../../templating/index.ts';
import type { Run } from '../model.ts';
import { withRolePrefix, writtenName } from '../task/names.ts';
import type { Frame } from './frame.ts';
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

async function hashed(answer: Source, { encrypt, salt, saltSize }: Prompt): Promise<Source> {
  if (encrypt === undefined) return answer;
  const { hashPassword } = await import('../../templating/filters/password-hash.ts');
  const options = { salt, saltSize: saltSize === undefined ? undefined : convert('int', saltSize) };
  return hashPassword(pythonStr(asWritten(answer)), encrypt, options);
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
    if (value !== undefined) dictSet(answers, entry.name, await hashed(value, entry));
  }
  return answers;
}

/** Asks whether to run a task, for `--step`. */
export async function confirmTask(run: Run, task: Task, frame: Frame): Promise<boolean> {
  const name = withRolePrefix(writtenName(task), frame);
  const answer = await run.options.confirmTask?.(`Perform task: ${name} (N)o/(y)es/(c)ontinue: `);
  if (answer === undefined) throw new RunbookError('--step needs an answer for each task, and the input has ended');
  if (/^c(?:ontinue)?$/i.test(answer.trim())) run.stepping = false;
  if (!run.stepping || /^y(?:es)?$/i.test(answer.trim())) return true;
  run.options.ledger?.blockPrune(`--step left '${name}' unrun`);
  return false;
}
