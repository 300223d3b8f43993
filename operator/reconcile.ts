/** One reconcile of one object, from reading it to its final status. */
import { DURATION_HINT, parseDuration } from '../module_utils/go-duration.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { isLeaving, textAt } from '../module_utils/k8s/objects.ts';
import { labelFilter } from '../module_utils/k8s/selectors.ts';
import type { Target } from '../module_utils/k8s/target.ts';
import type { RunningReconcile } from '../module_utils/reconcile.ts';
import type { Dict } from '../module_utils/values.ts';
import { whenFailed, whenStarted, whenSucceeded } from './conditions.ts';
import { CustomResource, finalizersOf } from './custom-resource.ts';
import type { Log } from './log.ts';
import type { Metrics } from './metrics.ts';
import type { Ownership } from './ownership.ts';
import type { Played, Player } from './player.ts';
import type { ApiProxy } from './proxy/proxy.ts';
import type { Outcome } from './queue.ts';
import { MOST_VERBOSITY } from './settings.ts';
import { variablesFor, withheldNames } from './variables.ts';
import type { Watch } from './watches.ts';

/** What all the reconciles of one kind share. */
export interface Reconciler {
  readonly watch: Watch;
  readonly client: KubeClient;
  readonly player: Player;
  readonly proxy: ApiProxy;
  readonly metrics: Metrics;
  /** In milliseconds; zero for none. */
  readonly period: number;
  readonly verbosity: number;
  /** Gives `undefined` when owners are not injected. */
  ownershipFor(object: Dict): Ownership | undefined;
}

const SOONEST_REQUEUE_MS = 1000;
const NOTHING_TO_DO: Outcome = { failed: false };

function annotation(object: Dict, name: string): string | undefined {
  return textAt(object, 'metadata', 'annotations', `ansible.sdk.operatorframework.io/${name}`);
}

function verbosityOf(object: Dict, fallback: number, log: Log): number {
  const text = annotation(object, 'verbosity');
  if (text !== undefined && /^\d+$/.test(text)) return Math.min(Number(text), MOST_VERBOSITY);
  if (text !== undefined) log.write('warn', 'The verbosity annotation is not a whole number, and has no effect');
  return fallback;
}

async function play(
  reconciler: Reconciler,
  object: Dict,
  log: Log,
): Promise<Played & { readonly requeueAfter: number | undefined }> {
  const { watch, client, player, proxy, metrics } = reconciler;
  const finalizing = isLeaving(object);
  const withheld = withheldNames(watch, object);
  if (withheld.length > 0) log.write('warn', 'Under markUnsafe, a spec cannot set connection variables', { withheld });
  const ownership = reconciler.ownershipFor(object);
  const pass = proxy.admit(ownership);
  let requeueAfter: number | undefined;
  const reconcile: RunningReconcile = {
    directAccess({ server, identity, impersonation }) {
      if (server !== proxy.url || identity.authorization !== `Bearer ${pass.token}`) return undefined;
      return {
        settings: { ...client.settings, impersonation: { ...impersonation, ...client.settings.impersonation } },
        exchange: (request, send) => ownership?.exchange(request, send) ?? send(request),
      };
    },
    requeueAfter: (milliseconds) => void (requeueAfter = milliseconds),
    updateMetric: (update) => metrics.update(update),
  };
  const began = performance.now();
  try {
    const played = await player.play({
      content: (finalizing && watch.finalizer?.content) || watch.content,
      variables: (written) => variablesFor(watch, object, finalizing, written),
      verbosity: verbosityOf(object, reconciler.verbosity, log),
      pass,
      reconcile,
      log,
    });
    const seconds = Math.round(performance.now() - began) / 1000;
    metrics.countPlay(watch, seconds);
    const ending = played.outcome === 'interrupted' ? 'was interrupted' : played.outcome;
    const level = played.outcome === 'failed' ? 'error' : 'info';
    log.write(level, `${finalizing ? 'The finalizer' : 'The reconcile'} ${ending}`, {
      ...played.counts,
      seconds,
    });
    return { ...played, requeueAfter };
  } finally {
    pass.revoke();
  }
}

function isOursToPlay({ finalizer }: Watch, object: Dict): boolean {
  return !isLeaving(object) || (finalizer !== undefined && finalizersOf(object).includes(finalizer.name));
}

export async function reconcile(reconciler: Reconciler, target: Target, log: Log): Promise<Outcome> {
  const { watch, client, metrics } = reconciler;
  const found = await client.get(target);
  if (!found || !labelFilter([watch.selector])(found) || !isOursToPlay(watch, found)) return NOTHING_TO_DO;
  const resource = new CustomResource(client, target, found);
  const finish = async (result: 'succeeded' | 'failed', edit: (conditions: Dict[]) => Dict[]): Promise<void> => {
    if (!watch.manageStatus) return;
    await resource.editConditions(await resource.read(), edit);
    metrics.countResult(watch, result);
  };

  const periodText = annotation(found, 'reconcile-period');
  const period = periodText === undefined ? reconciler.period : parseDuration(periodText);
  if (period === undefined) {
    const message = `Unable to parse reconcile period annotation: '${periodText}' is not a duration. ${DURATION_HINT}`;
    log.write('error', message);
    await finish('failed', (conditions) => whenFailed(conditions, message, undefined, new Date()));
    return { failed: true };
  }

  const finalizer = watch.finalizer?.name;
  let object: Dict | undefined = found;
  if (finalizer) {
    object = await resource.editFinalizers(object, (names) =>
      names.includes(finalizer) ? names : [...names, finalizer],
    );
  }
  if (watch.manageStatus) object = await resource.editConditions(object, (each) => whenStarted(each, new Date()));
  if (!object || !isOursToPlay(watch, object)) return NOTHING_TO_DO;

  const { outcome, failureMessage, counts, requeueAfter } = await play(reconciler, object, log);
  if (outcome === 'interrupted') return NOTHING_TO_DO;
  const now = new Date();
  const result = { ...counts, completion: now.toISOString().replace('Z', '000+00:00') };
  if (outcome === 'failed') {
    await finish('failed', (conditions) => whenFailed(conditions, failureMessage, result, now));
    return { failed: true };
  }
  // A finalizer that asks for another run is not done. A deletion that began during the run has queued the object.
  if (isLeaving(object) && requeueAfter === undefined) {
    await resource.editFinalizers(await resource.read(), (names) => names.filter((name) => name !== finalizer));
  }
  await finish('succeeded', (conditions) => whenSucceeded(conditions, result, now));
  const next = requeueAfter === undefined ? period : Math.max(requeueAfter, SOONEST_REQUEUE_MS);
  return { failed: false, requeueAfter: next > 0 ? next : undefined };
}
