/** Playbooks as an operator plays them: many times, each time with its own variables and environment, and with no state. */
import { diagnosticAt } from '../events/diagnostics.ts';
import { asWritten } from '../loader/data.ts';
import { parseExtraVars } from '../loader/extra-vars.ts';
import { Vault } from '../loader/vault.ts';
import type { Environment } from '../module_utils/files.ts';
import type { Dict } from '../module_utils/values.ts';
import { runPlaybooks } from '../runner/run.ts';
import { type SourceDict, WrittenTexts } from '../templating/index.ts';
import { EXIT } from './exit-codes.ts';
import type { PlaySettings } from './options.ts';
import { prepareRun } from './prepare.ts';
import type { Session } from './session.ts';

export interface ReconcileSettings extends PlaySettings {
  /** Extra variables over those of `-e`, of which the caller decides what is a template. */
  readonly variables: (written: WrittenTexts) => SourceDict;
}

async function extraVarsOf(session: Session, settings: ReconcileSettings, written: WrittenTexts): Promise<SourceDict> {
  const { cwd, env, secret } = session;
  const vault = new Vault((await session.projects.sourceFor(session, settings)).passwords, secret);
  const texts = Array.isArray(settings.extraVars) ? (settings.extraVars as string[]) : [];
  return { ...parseExtraVars(texts, { cwd, vault, env, written }), ...settings.variables(written) };
}

/** `env` is added for the tasks only. The project and its Python worker are shared, and keep the engine's. */
export async function playReconcile(session: Session, settings: ReconcileSettings, env: Environment): Promise<number> {
  const written = new WrittenTexts();
  const extraVars = await extraVarsOf(session, settings, written);
  const loaded = await prepareRun(session, { ...settings, extraVars: asWritten(extraVars) as Dict });
  if (!loaded) return EXIT.notLoaded;
  const own = { extraVars, written: written.include(loaded.options.written), env: { ...loaded.options.env, ...env } };
  const { refused, failed } = await runPlaybooks(loaded.project, { ...loaded.options, ...own });
  return refused ? EXIT.notLoaded : failed ? EXIT.failed : EXIT.ok;
}

/** Loads playbooks before any object is known, and reports their problems. An import may need an object's variables. */
export async function loadAhead(session: Session, settings: ReconcileSettings): Promise<void> {
  const extraVars = asWritten(await extraVarsOf(session, settings, new WrittenTexts())) as Dict;
  const source = await session.projects.sourceFor(session, settings);
  const { problems } = await source.project(session, settings, extraVars);
  const others = problems.filter(({ code }) => code !== 'early-variable');
  if (others.length === problems.length) {
    await prepareRun(session, { ...settings, extraVars });
    return;
  }
  for (const { severity, message, position, hint, neededBy } of others) {
    const diagnostic = diagnosticAt(neededBy ? 'warning' : severity, message, position, hint);
    session.emit({ type: 'diagnostic', diagnostic });
  }
}
