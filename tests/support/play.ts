import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Engine } from '../../engine/engine.ts';
import { playPlaybooks } from '../../engine/play.ts';
import type { PlaySettings } from '../../engine/options.ts';
import type { SessionOptions } from '../../engine/session.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { compactJson } from '../../module_utils/json.ts';
import type { ModuleDefinition, ModuleEntry } from '../../module_utils/module.ts';
import { OWN_MODULE_TRAITS } from '../../module_utils/traits.ts';
import { createRegistry } from '../../modules/registry.ts';
import type { EventBody, HostStats } from '../../events/types.ts';
import { checkResult } from '../../sanity/results.ts';
import { repeatsFailure } from '../../views/diagnostic.ts';
import { createStyle } from '../../views/style.ts';
import { TextView } from '../../views/text.ts';
import { ISOLATED } from './command.ts';
import { streamProblems } from './events.ts';
import { tempFolder } from './folders.ts';

export interface TestPlayOptions
  extends Omit<PlaySettings, 'playbooks' | 'createRegistry'>,
    Partial<Pick<SessionOptions, 'signal' | 'clock' | 'prompt'>> {
  /** Added to PATH and an empty HOME. Nothing else of the caller's environment is passed on. */
  env?: Record<string, string | undefined>;
  /** A new empty folder by default. A playbook given as text is written there, as play.yaml. */
  cwd?: string;
  /** Written into `cwd` first. */
  files?: Record<string, string | Uint8Array>;
  /** Modules that exist only for this test. */
  modules?: ModuleDefinition<any>[];
  onEvent?: (event: any) => void;
}

export interface TaskResult {
  name: string;
  module: string;
  host: string;
  status: 'ok' | 'changed' | 'skipped' | 'failed';
  /** As registered, with no masking. */
  result: any;
  items: { label: any; status: string; result: any }[];
}

export interface PlayRun {
  code: number;
  cwd: string;
  /** As `--json` would print them. */
  events: any[];
  /** In the order that they ended. */
  tasks: TaskResult[];
  /** The last task of this name. Throws if there is none. */
  task(name: string, host?: string): TaskResult;
  recap: Record<string, HostStats>;
  /** The recap of the first host. */
  stats: HostStats;
  /** Of diagnostics and failed tasks. */
  errors: string[];
  warnings: string[];
  /** What the plain text view prints, stdout and stderr together. */
  text: string;
}

/** Wraps each shipped module so that what it returns is checked against its docs. */
function checkedRegistry(problems: string[], testModules: ModuleDefinition[]): typeof createRegistry {
  const checked = (entry: ModuleEntry): ModuleEntry => ({
    ...entry,
    async load() {
      const definition = await entry.load();
      return {
        ...definition,
        async run(params, context) {
          try {
            const result = await definition.run(params, context);
            problems.push(...(await checkResult(entry, result)));
            return result;
          } catch (error) {
            if (error instanceof ModuleError)
              problems.push(...(await checkResult(entry, { ...error.result, failed: true })));
            throw error;
          }
        },
      };
    },
  });
  const own = testModules.map((one) => ({
    name: one.name,
    collection: 'local',
    groups: [],
    traits: OWN_MODULE_TRAITS,
    docFile: '',
    load: async () => one,
  }));
  return (userModules = []) => {
    const registry = createRegistry([...userModules, ...own]);
    const wrapped = new Map(
      registry.entries.map((entry) => [entry, entry.collection === 'local' ? entry : checked(entry)]),
    );
    return { entries: [...wrapped.values()], find: (name) => wrapped.get(registry.find(name) as ModuleEntry) };
  };
}

function collectTasks(tasks: TaskResult[]): (event: EventBody) => void {
  const items = new Map<number, TaskResult['items']>();
  return (event) => {
    if (event.type !== 'task_complete') return;
    const { task, item, status, result } = event;
    const earlier = items.get(task.id) ?? [];
    items.set(task.id, earlier);
    if (item) earlier.push({ label: item.label, status, result });
    else tasks.push({ name: task.name, module: task.module, host: task.host, status, result, items: earlier });
  };
}

/**
 * Runs a playbook in this process: a path, several paths, or its text (anything with a line break). It throws if an
 * event breaks the schema, a start has no end, or a module returns what its docs do not describe.
 */
export async function play(playbook: string | string[], options: TestPlayOptions = {}): Promise<PlayRun> {
  const cwd = options.cwd ?? tempFolder();
  const isText = typeof playbook === 'string' && playbook.includes('\n');
  for (const [name, content] of Object.entries({ ...options.files, ...(isText && { 'play.yaml': playbook }) })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const playbooks = isText
    ? ['play.yaml']
    : [playbook].flat().map((path) => (options.cwd || options.files ? path : resolve(path)));

  const events: any[] = [];
  const tasks: TaskResult[] = [];
  const problems: string[] = [];
  let text = '';
  const append = (lines: string) => {
    text += lines;
  };
  const view = new TextView(
    { out: append, error: append, size: () => undefined },
    { style: createStyle(false), verbosity: options.verbosity ?? 0, cwd, profile: false, live: false },
  );
  const engine = new Engine({
    cwd,
    env: { PATH: process.env.PATH, HOME: tempFolder(), ...ISOLATED, ...options.env },
  });
  const session = engine.session({
    operation: options.check ? 'plan' : 'apply',
    signal: options.signal ?? new AbortController().signal,
    clock: options.clock,
    prompt: options.prompt,
    listener(event) {
      events.push(JSON.parse(compactJson(event)));
      view.handle(event);
      options.onEvent?.(events.at(-1));
    },
  });
  const { emit } = session;
  const collect = collectTasks(tasks);
  Object.assign(session, { emit: (event: EventBody) => (collect(event), emit(event)) });
  const settings = { ...options, playbooks, createRegistry: checkedRegistry(problems, options.modules ?? []) };
  const code = await session.run(() => playPlaybooks(session, settings));
  await engine.close();

  problems.push(...streamProblems(events));
  if (problems.length > 0) throw new Error(`${[...new Set(problems)].join('\n')}\n${text}`);
  const recap = events.at(-1).hosts;
  const summaries = (severity: string) =>
    events
      .filter((event) => event.diagnostic?.severity === severity && !repeatsFailure(event))
      .map((event) => event.diagnostic.summary);
  return {
    code,
    cwd,
    events,
    tasks,
    recap,
    text,
    stats: Object.values<HostStats>(recap)[0] as HostStats,
    errors: summaries('error'),
    warnings: summaries('warning'),
    task(name, host) {
      const found = tasks.findLast((task) => task.name === name && (host === undefined || task.host === host));
      if (!found) throw new Error(`No task named '${name}' ended:\n${text}`);
      return found;
    },
  };
}

/** Runs a task list, as YAML text or as data, in one play on localhost. */
export function playTasks(tasks: string | unknown[], options: TestPlayOptions = {}): Promise<PlayRun> {
  const list = typeof tasks === 'string' ? tasks : compactJson(tasks);
  return play(`- hosts: localhost\n  gather_facts: false\n  tasks:\n${list.replace(/^(?=.)/gm, '    ')}\n`, options);
}

/** Throws, with the run's output, unless it exited with 0. */
export function succeeded(run: PlayRun): PlayRun {
  if (run.code !== 0) throw new Error(`The run exited with ${run.code}:\n${run.text}`);
  return run;
}

/** Plays twice, and throws unless both runs succeed and the second changes nothing. */
export async function playTwice(
  playbook: string | string[],
  options: TestPlayOptions = {},
): Promise<[PlayRun, PlayRun]> {
  const first = succeeded(await play(playbook, options));
  const again =
    (typeof playbook === 'string' && playbook.includes('\n')) || options.files
      ? { ...options, cwd: first.cwd }
      : options;
  const second = succeeded(await play(playbook, again));
  if (Object.values(second.recap).some((stats) => stats.changed > 0))
    throw new Error(`The second run changed something:\n${second.text}`);
  return [first, second];
}
