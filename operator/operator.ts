/** The operator, from reading watches.yaml to a clean stop. It never prints. */
import { once, setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { KnownSecrets } from '../events/known-secrets.ts';
import { readConfig } from '../loader/config.ts';
import { systemClock } from '../module_utils/clock.ts';
import { formatPosition } from '../module_utils/errors.ts';
import { connect, type KubeClient } from '../module_utils/k8s/client.ts';
import { unlessAborted } from '../module_utils/shared-fetch.ts';
import { SharedResources } from '../module_utils/shared.ts';
import { Controller } from './controller.ts';
import { Dependents } from './dependents.ts';
import { Election } from './election.ts';
import { serveMetrics, serveProbes } from './endpoints.ts';
import { Log, type LogSink } from './log.ts';
import { Metrics } from './metrics.ts';
import { typeOf } from './owners.ts';
import { Player } from './player.ts';
import { ApiProxy } from './proxy/proxy.ts';
import { type OperatorSettings, watchedNamespaces } from './settings.ts';
import { variablesFor } from './variables.ts';
import { apiVersionOf, readWatches, type Watch } from './watches.ts';

export interface OperatorHooks {
  readonly sink: LogSink;
  /** Asks for a clean stop. */
  readonly signal: AbortSignal;
  /** Must end the process without waiting: another may be acting already, or the reconciles will not end. */
  abandon(error?: Error): void;
}

/** How long an interrupted reconcile gets to wind down. */
const WIND_DOWN_MS = 5000;

async function loadAll(player: Player, watches: readonly Watch[], log: Log): Promise<void> {
  for (const watch of watches) {
    const { content, finalizer, kind } = watch;
    const load = (finalizing: boolean, what: Watch['content']): Promise<void> =>
      player.load(what, (written) => variablesFor(watch, {}, finalizing, written), log.with({ kind }));
    await load(false, content);
    if (finalizer && finalizer.content.path !== content.path) await load(true, finalizer.content);
  }
}

/** The operator's own client, and a log that masks its credentials. */
function connectOperator(
  { cwd, env, kubeconfig }: OperatorSettings,
  player: Player,
  sink: LogSink,
  signal: AbortSignal,
): { client: KubeClient; log: Log } {
  const secrets = new KnownSecrets();
  const log = new Log((level, message, fields) =>
    sink(
      level,
      secrets.mask(message),
      typeof fields.error === 'string' ? { ...fields, error: secrets.mask(fields.error) } : fields,
    ),
  );
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (!warned.has(message) && warned.size < 100) log.write('warn', message);
    if (warned.size < 100) warned.add(message);
  };
  const shared = new SharedResources(player.pool).get;
  const secret = (text: string): void => secrets.add(text);
  const client = connect(
    { kubeconfig },
    { checkMode: false, signal, clock: systemClock, env, cwd, shared, warn, secret },
  );
  return { client, log };
}

/** Lets the running reconciles finish, and interrupts those that take too long. */
async function drain(
  controllers: readonly Controller[],
  player: Player,
  patience: number,
  hooks: OperatorHooks,
): Promise<void> {
  const drained = new AbortController();
  const after = (milliseconds: number, act: () => void): void =>
    void systemClock.sleep(milliseconds, drained.signal).then(act, () => {});
  if (patience >= 0) {
    after(patience, () => player.interrupt());
    after(patience + WIND_DOWN_MS, () => hooks.abandon());
  }
  await Promise.all(controllers.map((controller) => controller.stop()));
  drained.abort();
}

/** Resolves after a clean stop, and throws for what keeps it from starting. */
export async function runOperator(settings: OperatorSettings, hooks: OperatorHooks): Promise<void> {
  const { cwd, env } = settings;
  const { sink, signal } = hooks;
  const { rolesPath, collectionsPath } = readConfig(cwd, env);
  const watches = readWatches(resolve(cwd, settings.watchesFile), {
    cwd,
    env,
    rolesPath,
    collectionsPath,
    warn: (message, position) => sink('warn', message, { at: formatPosition(position) }),
  });
  const player = new Player(settings, watches, rolesPath);
  const ended = new AbortController();
  const cleanUps: (() => unknown)[] = [() => player.close(), () => ended.abort()];
  setMaxListeners(0, signal, ended.signal);
  try {
    await loadAll(player, watches, new Log(sink));
    const { client, log } = connectOperator(settings, player, sink, ended.signal);
    const election = settings.election && new Election(client, settings.election, log);
    const metrics = new Metrics();
    const proxy = new ApiProxy(client);
    const ownerTypes = new Set(watches.map((watch) => typeOf({ apiVersion: apiVersionOf(watch), kind: watch.kind })));
    const dependents = new Dependents({
      client,
      namespaces: watchedNamespaces(env),
      ownerTypes,
      log,
      signal: ended.signal,
    });
    const runtime = { settings, client, player, proxy, metrics, dependents, ownerTypes, log };
    const controllers = watches.map((watch) => new Controller(watch, runtime));

    await proxy.listen(settings.proxyPort);
    cleanUps.push(() => proxy.close());
    if (settings.probes) cleanUps.push(await serveProbes(settings.probes, log));
    if (settings.metrics) cleanUps.push(await serveMetrics(settings.metrics, metrics.registry, client, log));
    if (election) {
      metrics.setLeading(settings.election.id, false);
      await election.acquire(signal, (error) => hooks.abandon(error));
      cleanUps.push(() => election.release());
      metrics.setLeading(settings.election.id, true);
    }
    cleanUps.push(() => drain(controllers, player, settings.gracefulShutdownTimeout, hooks));
    await unlessAborted(Promise.all(controllers.map((controller) => controller.start(ended.signal))), signal);
    if (!signal.aborted) await once(signal, 'abort');
    log.write('info', 'Stopping');
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  }
}
