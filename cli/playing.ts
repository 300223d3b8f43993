import type { Environment } from '../module_utils/files.ts';
import type { Ledger } from '../runner/ledger.ts';
import type { RunResult } from '../runner/options.ts';
import { runPlaybooks } from '../runner/run.ts';
import { EXIT } from './exit-codes.ts';
import { type LoadedProject, loadProject, type PlaySettings } from './project.ts';
import type { Session } from './session.ts';

/** Keeps a record of a run, as state does. */
export interface Keeper {
  readonly ledger?: Ledger | undefined;
  /** Runs after the plays, however they went, and before the recap. Given the exit code so far, it gives the final one. */
  afterPlays(outcome: RunResult, exitCode: number): Promise<number>;
  /** Always called, last. */
  close(): Promise<void>;
}

/** Called once the playbooks have loaded and any sandbox is up. `options.env` is the environment of the run. */
export type OpenKeeper = (loaded: LoadedProject) => Promise<Keeper | undefined>;

/** Loads and runs playbooks, and gives the exit code. */
export async function playPlaybooks(
  session: Session,
  settings: PlaySettings,
  openKeeper?: OpenKeeper,
): Promise<number> {
  const loaded = await loadProject(session, settings);
  if (!loaded) return EXIT.notLoaded;
  const { project } = loaded;
  const playIn = async (env: Environment): Promise<number> => {
    const options = { ...loaded.options, env };
    const keeper = await openKeeper?.({ project, options });
    try {
      const outcome = await runPlaybooks(project, { ...options, ledger: keeper?.ledger });
      const code = outcome.refused ? EXIT.notLoaded : outcome.failed ? EXIT.failed : EXIT.ok;
      return (await keeper?.afterPlays(outcome, code)) ?? code;
    } finally {
      await keeper?.close();
    }
  };
  return settings.sandbox ? inSandbox(session, playIn) : playIn(session.env);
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
