import { Console } from 'node:console';
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Writable } from 'node:stream';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { Engine } from '../engine/engine.ts';
import { errorMessage, RunbookError } from '../module_utils/errors.ts';
import { createFolder } from '../module_utils/files.ts';
import type { ChangeSummary, RunEvent } from '../events/types.ts';
import { jsonLine } from '../events/json.ts';
import { JUnitReport } from '../views/junit.ts';
import { LiveArea } from '../views/live.ts';
import { planMarkdown } from '../views/markdown.ts';
import { PlanReport } from '../views/plan.ts';
import { createStyle, printable } from '../views/style.ts';
import { type Screen, TextView } from '../views/text.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { exitNow, watchInterrupts } from './interrupts.ts';
import { flush, isTerminal, useColour, write } from './output.ts';
import { readAnswer } from './prompt.ts';
import type { Session } from '../engine/session.ts';
import type { UserOptions } from '../engine/user-channel.ts';

export interface DisplayFlags {
  readonly json?: boolean;
  readonly junit?: string;
  readonly profile?: boolean;
  readonly verbose?: number;
}

/** What `runbook plan` adds. */
export interface PlanDisplay {
  readonly changesOnly?: boolean;
  readonly markdown?: string;
}

/** The flags of every command that shows a session. */
export function addDisplayFlags(command: Command): Command {
  return command
    .optionsGroup('Output:')
    .option('-v, --verbose', 'show results; -vvv adds arguments', (_: string, level?: number) => (level ?? 0) + 1)
    .option('--json', 'write one JSON event a line, and nothing else, to stdout')
    .option('--junit <file>', 'also write the run as JUnit XML')
    .option('--profile', 'list the slowest tasks');
}

const processScreen: Screen = {
  out: (text) => write(process.stdout, text),
  error: (text) => write(process.stderr, text),
  size: () =>
    isTerminal(process.stdout) ? { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 } : undefined,
};

/** Runs work in a session that is shown on this process's terminal, obeys its signals and asks its user. */
export async function showSession(
  operation: ChangeSummary['operation'],
  flags: DisplayFlags & Pick<UserOptions, 'namesClusters'>,
  work: (session: Session) => Promise<number>,
  planDisplay?: PlanDisplay,
): Promise<number> {
  const cwd = process.cwd();
  const style = createStyle(useColour(process.stdout));
  const live =
    !flags.json && isTerminal(process.stdout) && !process.env.CI ? new LiveArea(processScreen, style) : undefined;
  const screen = live ?? processScreen;
  const plan = planDisplay && new PlanReport(cwd);
  const viewOptions = {
    plan,
    changesOnly: planDisplay?.changesOnly,
    style,
    cwd,
    verbosity: flags.verbose ?? 0,
    profile: flags.profile ?? false,
    live: live !== undefined,
  };
  const text = flags.json ? undefined : new TextView(screen, viewOptions);
  const junit = flags.junit === undefined ? undefined : { file: flags.junit, report: new JUnitReport(cwd) };
  let asking: Promise<unknown> | undefined;

  const listener = (event: RunEvent): void => {
    junit?.report.handle(event);
    plan?.handle(event);
    live?.handle(event);
    if (!text) screen.out(jsonLine(event));
    else if (!(asking && event.type === 'task_progress')) text.handle(event);
    // A program reads the JSON, but a sign-in code is for a person.
    if (!text && event.type === 'log' && event.stream) screen.error(`${printable(event.text)}\n`);
  };
  // Hosts run side by side, but the user answers one question at a time.
  const lendTerminal = async <T>(work: () => Promise<T>): Promise<T> => {
    while (asking) await asking;
    live?.hide(true);
    flush();
    const done = work().finally(() => {
      asking = undefined;
      live?.hide(false);
    });
    asking = done.catch(() => undefined);
    return done;
  };
  const ask = (question: string, echo: boolean): Promise<string | undefined> =>
    lendTerminal(() => readAnswer(question, echo, interrupts.signal));
  const saveReport = (): void => {
    if (junit) writeReport('JUnit', junit.file, junit.report.xml());
    if (plan && planDisplay.markdown !== undefined) writeReport('Markdown', planDisplay.markdown, planMarkdown(plan));
  };
  const abandon = (exitCode: number): void => {
    session.abandon(exitCode);
    saveReport();
  };
  // A stray rejection in a user's module must not cost the recap, or leave a child process behind.
  const onCrash = (error: unknown): void =>
    exitNow(EXIT.bug, () => {
      abandon(session.report(error, EXIT.bug));
      interrupts.abort();
    });
  process.on('uncaughtException', onCrash);
  // Nor may its console.log break the stream or the live area, or overtake lines that are held back.
  const aside = (chunk: Buffer, _encoding: string, done: () => void): void => {
    screen[flags.json ? 'error' : 'out'](chunk.toString());
    done();
  };
  globalThis.console = new Console(new Writable({ write: aside }), process.stderr);
  const interrupts = watchInterrupts({
    onFirst: () =>
      screen.error(
        `${live ? '\r' : ''}${style.red('Stopping: waiting for what is running. Interrupt again to exit at once.')}\n`,
      ),
    onSecond: () => abandon(EXIT.interrupted),
  });
  const canAsk = isatty(0);
  const engine = new Engine({ cwd });
  const session = engine.session({
    operation,
    listener,
    signal: interrupts.signal,
    prompt: canAsk && !flags.json ? (question, options) => ask(question, options?.echo ?? true) : undefined,
    lendTerminal: canAsk ? lendTerminal : undefined,
    namesClusters: flags.namesClusters,
    askPassword: (question) => ask(question, false),
  });
  let reportWritable = false;
  try {
    const code = await session.run(() => {
      // A path that cannot be written is better found before anything is changed.
      saveReport();
      reportWritable = true;
      return work(session);
    });
    if (reportWritable) saveReport();
    return code;
  } finally {
    await engine.close();
    interrupts.stop();
    process.off('uncaughtException', onCrash);
  }
}

function writeReport(format: string, file: string, text: string): void {
  try {
    createFolder(dirname(file));
    writeFileSync(file, text);
  } catch (cause) {
    throw new RunbookError(`Could not write the ${format} report ${file}: ${errorMessage(cause)}`, { cause });
  }
}
