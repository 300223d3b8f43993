import { dirname, resolve } from 'node:path';
import { projectSetting } from '../loader/project-file.ts';
import { RunbookError } from '../module_utils/errors.ts';
import type { Environment } from '../module_utils/files.ts';
import { runPlaybooks } from '../runner/run.ts';
import { missingState } from '../state/location.ts';
import { EXIT } from './exit-codes.ts';
import type { PlaySettings } from './options.ts';
import { prepareRun } from './prepare.ts';
import type { Session } from './session.ts';

/** Loads and runs playbooks, and gives the exit code. */
export async function playPlaybooks(session: Session, settings: PlaySettings): Promise<number> {
  const loaded = await prepareRun(session, settings);
  if (!loaded) return EXIT.notLoaded;
  const { project } = loaded;
  const location = stateLocation(session, settings);
  const playIn = async (env: Environment): Promise<number> => {
    const options = { ...loaded.options, env };
    const hooks =
      location === undefined
        ? undefined
        : await (await import('./state-hooks.ts')).openStateHooks(session, settings, location, { project, options });
    try {
      const outcome = await runPlaybooks(project, { ...options, ledger: hooks?.ledger });
      if (outcome.unknown > 0)
        session.emit({
          type: 'log',
          text: `\nTasks known only in a real run, which may change more: ${outcome.unknown}.`,
        });
      const code = outcome.refused ? EXIT.notLoaded : outcome.failed ? EXIT.failed : EXIT.ok;
      return (await hooks?.afterPlays(code)) ?? code;
    } finally {
      await hooks?.close();
    }
  };
  return settings.sandbox ? inSandbox(session, playIn) : playIn(session.env);
}

function stateLocation({ cwd, env }: Session, settings: PlaySettings): string | undefined {
  const { state, sandbox, prune, plan, playbooks } = settings;
  // A throwaway cluster's objects do not belong in the project's own state.
  const unasked = sandbox && state === undefined;
  const folder = dirname(resolve(cwd, playbooks[0] ?? ''));
  const location = unasked ? undefined : projectSetting('state', state, { folder, cwd, env });
  const ofPruning = {
    '--allow': settings.allow,
    '--allow-mass-prune': settings.allowMassPrune,
    '--delete-timeout': settings.deleteTimeout,
  };
  const [stray] = Object.entries(ofPruning).find(([, given]) => given) ?? [];
  if (stray && !prune && !plan) throw new RunbookError(`${stray} has a meaning only with --prune`);
  if (location === undefined && (prune || stray)) throw missingState(stray && !prune ? stray : '--prune');
  return location;
}

async function inSandbox(session: Session, work: (env: Environment) => Promise<number>): Promise<number> {
  const { startSandbox } = await import('../sandbox/index.ts');
  const { env, signal, emit } = session;
  const sandbox = await startSandbox({ env, signal, progress: (text) => emit({ type: 'log', text }) });
  try {
    return await work(sandbox.env);
  } finally {
    await sandbox.stop();
  }
}
