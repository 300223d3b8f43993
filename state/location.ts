import { RunbookError } from '../module_utils/errors.ts';

export function missingState(subject: string): RunbookError {
  return new RunbookError(`${subject} needs a state`, {
    hint: 'Give --state, set RUNBOOK_STATE, or name one in runbook.yaml.',
  });
}
