import { join, resolve } from 'node:path';
import { RunbookError } from '../module_utils/errors.ts';
import { type Environment, expandPath, isFile, readText } from '../module_utils/files.ts';
import { didYouMean } from '../module_utils/suggest.ts';
import { isDict } from '../module_utils/values.ts';
import { keyPositionOf, parseSource, positionOf } from '../module_utils/yaml/parse.ts';

function absolute(location: string, folder: string, env: Environment): string {
  return /^\w+:\/\//.test(location) ? location : resolve(folder, expandPath(location, env));
}

function fromProjectFile(folder: string, env: Environment): string | undefined {
  const file = join(folder, 'runbook.yaml');
  const settings = isFile(file) ? parseSource(readText(file), { file }) : null;
  // A list is a playbook that happens to have this name.
  if (settings === null || Array.isArray(settings)) return undefined;
  const hint = 'Write: state: PATH, k8s://NAMESPACE/NAME or s3://BUCKET/KEY.';
  if (!isDict(settings))
    throw new RunbookError('Expected a map of settings', { position: { file, line: 1, column: 1 }, hint });
  const unknown = Object.keys(settings).find((key) => key !== 'state');
  if (unknown !== undefined) {
    const position = keyPositionOf(settings, unknown);
    throw new RunbookError(`Unknown setting '${unknown}'`, { position, hint: didYouMean(unknown, ['state']) ?? hint });
  }
  const { state } = settings;
  if (typeof state === 'string' && state !== '') return absolute(state, folder, env);
  throw new RunbookError('state must be a path or a URL', { position: positionOf(settings, 'state'), hint });
}

/** From the flag, else RUNBOOK_STATE, else the runbook.yaml in `projectFolder`. A path is made absolute. */
export function findLocation(
  flag: string | undefined,
  projectFolder: string,
  cwd: string,
  env: Environment,
): string | undefined {
  if (flag === '') throw new RunbookError('--state is empty');
  const given = flag ?? env.RUNBOOK_STATE;
  return given ? absolute(given, cwd, env) : fromProjectFile(projectFolder, env);
}

export function missingState(subject: string): RunbookError {
  return new RunbookError(`${subject} needs a state`, {
    hint: 'Give --state, set RUNBOOK_STATE, or name one in runbook.yaml.',
  });
}
