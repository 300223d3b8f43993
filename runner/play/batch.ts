/** Chooses a play's hosts, and cuts them into batches. */
import type { Play } from '../../loader/playbook.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { pythonStr } from '../../module_utils/python/repr.ts';
import { convert } from '../../module_utils/spec/convert.ts';
import { render, type SourceDict } from '../../templating/index.ts';
import { EMPTY_FRAME, type Frame, playFrame } from './frame.ts';
import { addHandlers } from './handlers.ts';
import { keywordValue } from '../task/keyword-values.ts';
import { type Batch, type Host, hostNamed, type Run } from '../model.ts';
import { renderName } from '../task/names.ts';
import { registerRoles } from './roles.ts';
import { Scope } from '../vars/scope.ts';
import { refreshVarsFiles } from '../vars/vars-files.ts';

export interface PlayHosts {
  readonly name: string;
  readonly pattern: readonly string[];
  readonly hosts: readonly Host[];
  readonly answers: SourceDict;
  /** For the keywords that are rendered once for the play. */
  readonly scope: Scope;
}

/** The keywords that ansible.cfg sets for every play. */
function configuredKeywords({ options: { language } }: Run, { position }: Play): Frame['keywords'] {
  return {
    ...(language?.ANY_ERRORS_FATAL && { any_errors_fatal: { value: true, position } }),
    ...(language?.DEFAULT_NO_LOG && { no_log: { value: true, position } }),
    ...(language?.TASK_TIMEOUT && { timeout: { value: language.TASK_TIMEOUT, position } }),
  };
}

export function createBatch(
  run: Run,
  play: Play,
  playHosts: Omit<PlayHosts, 'scope' | 'pattern'>,
  hosts: readonly Host[],
): { batch: Batch; frame: Frame } {
  const batch: Batch = {
    run,
    play,
    context: { ...run.context, cwd: play.folder },
    name: playHosts.name,
    allHosts: playHosts.hosts,
    hosts,
    answers: playHosts.answers,
    varsFiles: new Map(),
    varsByFile: new Map(),
    roleVars: new Map(),
    roleDefaults: new Map(),
    roleNames: { direct: [], dependencies: new Set() },
    completedRoles: new Map(),
    handlers: [],
    ended: new Set(),
    maxFailPercentage: undefined,
    stop: undefined,
  };
  const frame = {
    ...playFrame({ ...configuredKeywords(run, play), ...play.keywords }),
    keys: run.outline.ofPlay(play),
  };
  registerRoles(batch, [...play.roles, ...play.preTasks, ...play.tasks, ...play.postTasks], frame);
  addHandlers(batch, play.handlers, { ...frame, when: [] });
  return { batch, frame };
}

function shuffled(names: readonly string[]): string[] {
  const { randomInt } = process.getBuiltinModule('node:crypto');
  const drawn = names.map((name) => ({ name, lot: randomInt(2 ** 32) }));
  return drawn.sort((a, b) => a.lot - b.lot).map(({ name }) => name);
}

const ORDERS: ReadonlyMap<string, (names: readonly string[]) => readonly string[]> = new Map([
  ['inventory', (names: readonly string[]) => names],
  ['reverse_inventory', (names) => names.toReversed()],
  ['sorted', (names) => names.toSorted()],
  ['reverse_sorted', (names) => names.toSorted().reverse()],
  ['shuffle', shuffled],
]);

export async function selectHosts(run: Run, play: Play, answers: SourceDict = {}): Promise<PlayHosts> {
  const { batch } = createBatch(run, play, { name: play.name ?? '', hosts: [], answers }, []);
  // A file that is missing is an error only once it is known that the play has hosts.
  await refreshVarsFiles(batch, undefined).catch((error: unknown) => {
    if (!(error instanceof RunbookError)) throw error;
  });
  const scope = new Scope(batch, { frame: EMPTY_FRAME });
  const pattern = [(await render(play.hosts.value, scope.environment())) ?? []].flat(2).map(pythonStr);
  const orderName = (await keywordValue('str', play.order, scope)) ?? 'inventory';
  const order = ORDERS.get(orderName);
  if (!order) throw new RunbookError(`order must be one of: ${[...ORDERS.keys()].join(', ')}`, play.order);
  const hosts = order(run.options.inventory.select(pattern, run.options.limit)).map((name) => hostNamed(run, name));
  const name = play.name === undefined ? pattern.join(',') : await renderName(play.name, scope, play);
  return { name, pattern, hosts, answers, scope };
}

/** `serial` is a count, a percentage, or a list of them whose last entry repeats. */
export async function splitIntoBatches({ serial }: Play, { hosts, scope }: PlayHosts): Promise<Host[][]> {
  const sizes = [(await keywordValue('raw', serial, scope)) ?? []].flat().map((size) => {
    const [, percent] = /^([\d.]+)%$/.exec(pythonStr(size)) ?? [];
    return percent === undefined ? convert('int', size) : Math.floor((Number(percent) * hosts.length) / 100) || 1;
  });
  const batches: Host[][] = [];
  for (let start = 0; start < hosts.length; start += batches.at(-1)?.length ?? 0) {
    const size = sizes[batches.length] ?? sizes.at(-1) ?? 0;
    batches.push(hosts.slice(start, size > 0 ? start + size : undefined));
  }
  return batches;
}
