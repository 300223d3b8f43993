import { resolve } from 'node:path';
import { describePath, fileTask } from '../../module_utils/builtin/attributes.ts';
import { statsOf } from '../../module_utils/builtin/paths.ts';
import { connectionStates, countConnections, probePort } from '../../module_utils/builtin/sockets.ts';
import { wholeSeconds } from '../../module_utils/builtin/times.ts';
import { ModuleError } from '../../module_utils/errors.ts';
import { isFile, readBytes } from '../../module_utils/files.ts';
import { defineModule, type ModuleContext } from '../../module_utils/module.ts';
import { compileRegex, type RegexMatch } from '../../module_utils/python/regex.ts';
import type { Params } from '../../module_utils/spec/types.ts';
import { dictFrom } from '../../module_utils/values.ts';

const spec = {
  host: { type: 'str', default: '127.0.0.1' },
  port: { type: 'int' },
  path: { type: 'path' },
  state: { type: 'str', default: 'started', choices: ['absent', 'drained', 'present', 'started', 'stopped'] },
  search_regex: { type: 'str' },
  timeout: { type: 'int', default: 300 },
  connect_timeout: { type: 'int', default: 5 },
  delay: { type: 'int', default: 0 },
  sleep: { type: 'int', default: 1 },
  msg: { type: 'str' },
  exclude_hosts: { type: 'list', elements: 'str' },
  active_connection_states: {
    type: 'list',
    elements: 'str',
    default: ['ESTABLISHED', 'FIN_WAIT1', 'FIN_WAIT2', 'SYN_RECV', 'SYN_SENT', 'TIME_WAIT'],
  },
} as const;

type WaitParams = Params<typeof spec>;

/** Keeps `sleep: 0` from taking a whole core. */
const SHORTEST_PAUSE_MILLISECONDS = 20;

interface Condition {
  /** Completes "waiting for". */
  readonly subject: string;
  /** False until it holds; then the match, if there is a pattern. */
  readonly check: (millisecondsLeft: number) => Promise<RegexMatch | boolean>;
}

function faultIn({ port, path, state, exclude_hosts, active_connection_states }: WaitParams): string | undefined {
  if (port && path) return 'port and path parameter can not both be passed to wait_for';
  if (port && (port < 0 || port > 65_535)) return `port must be from 1 to 65535, not ${port}`;
  if (path && (state === 'stopped' || state === 'drained'))
    return `state=${state} should only be used for checking a port in the wait_for module`;
  if (exclude_hosts && state !== 'drained') return 'exclude_hosts should only be with state=drained';
  const unknown = active_connection_states.find((name) => !connectionStates.includes(name));
  return unknown && `unknown active_connection_state (${unknown}) defined`;
}

function conditionOf(params: WaitParams, { cwd, signal }: ModuleContext): Condition {
  const { host, port = 0, path, state } = params;
  const place = path || `${host}:${port}`;
  const gone = state === 'absent' || state === 'stopped';
  const pattern =
    params.search_regex && !gone ? compileRegex(params.search_regex, { multiline: true, signal }) : undefined;
  const read = async (millisecondsLeft: number): Promise<string | undefined> => {
    if (path) {
      const file = resolve(cwd, path);
      return (
        statsOf(file, true) && (pattern && isFile(file) ? readBytes(file).toString().replaceAll('\r\n', '\n') : '')
      );
    }
    // A greeting may take the whole wait. A port is called closed only after a full try.
    const connecting = params.connect_timeout * 1000;
    const timeoutMilliseconds = gone
      ? connecting
      : Math.max(pattern ? millisecondsLeft : Math.min(connecting, millisecondsLeft), 100);
    return probePort({
      host,
      port,
      timeoutMilliseconds,
      signal,
      until: pattern && (async (text) => (await pattern.search(text)) !== undefined),
    });
  };
  if (state === 'drained') {
    const count = (): Promise<number> =>
      countConnections(host, port, params.active_connection_states, params.exclude_hosts ?? []);
    return { subject: `${place} to drain`, check: async () => (await count()) === 0 };
  }
  if (gone)
    return {
      subject: `${place} to ${path ? 'be absent' : 'stop'}.`,
      check: async (left) => (await read(left)) === undefined,
    };
  return {
    subject: pattern ? `search string ${params.search_regex} in ${place}` : path ? `file ${path}` : place,
    async check(left) {
      const text = await read(left);
      return text !== undefined && (!pattern || ((await pattern.search(text)) ?? false));
    },
  };
}

export default defineModule({
  name: 'wait_for',
  spec,
  checkMode: 'none',
  run: fileTask(async (params, context) => {
    const { clock, signal } = context;
    const fault = faultIn(params);
    if (fault) throw new ModuleError(fault, { result: { elapsed: 0 } });
    const started = clock.now();
    const elapsed = (): number => wholeSeconds(clock.now() - started);
    const left = (): number => started + params.timeout * 1000 - clock.now();

    async function waitFor({ subject, check }: Condition): Promise<RegexMatch | undefined> {
      for (;;) {
        const outcome = await check(left());
        signal.throwIfAborted();
        if (outcome) return outcome === true ? undefined : outcome;
        if (left() <= 0)
          throw new ModuleError(params.msg ?? `Timeout when waiting for ${subject}`, {
            result: { elapsed: elapsed() },
          });
        context.progress({ reason: `waiting for ${subject}` });
        await clock.sleep(Math.max(Math.min(params.sleep * 1000, left()), SHORTEST_PAUSE_MILLISECONDS), signal);
      }
    }

    const condition = params.port || params.path ? conditionOf(params, context) : undefined;
    await clock.sleep((params.delay + (condition ? 0 : params.timeout)) * 1000, signal);
    const match = condition && (await waitFor(condition));
    const names = match
      ? [...(params.search_regex ?? '').matchAll(/(?<!\\)\(\?P<(\w+)>/g)].map(([, name = '']) => name)
      : [];
    return {
      state: params.state,
      port: params.port ?? null,
      path: params.path ?? null,
      search_regex: params.search_regex ?? null,
      match_groups: match?.groups.map((group) => group ?? null) ?? [],
      match_groupdict: dictFrom(names.map((name) => [name, match?.group(name) ?? null])),
      elapsed: elapsed(),
      ...(params.path && describePath(resolve(context.cwd, params.path))),
    };
  }),
});
