/** Changing an existing object: ask the server what would change, and write only if something would. */
import { learnSecret } from '../../redaction.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient, WriteOptions } from '../client.ts';
import { isRace, MAX_TRIES, pauseBefore } from '../connection/retry.ts';
import { isApiError } from '../errors.ts';
import { failingAs, failure } from '../failure.ts';
import { versionOf, without } from '../objects.ts';
import type { Target } from '../target.ts';
import { contentOf, sameObject, showsChange } from './compare.ts';
import { Overtaken, type Decision } from './steps.ts';

export interface Edit {
  /** Leads its failures, such as "Failed to patch object". */
  readonly lead: string;
  /** The user gave the resourceVersion, so a conflict is the answer and not a race to run again. */
  readonly exact?: boolean | undefined;
  /** True only if the edit is certain to change nothing. */
  satisfiedBy?(live: Dict): boolean;
  send(live: Dict, options: WriteOptions): Promise<Dict>;
  /** For a change that does not show in the object's content. */
  alsoChanged?(live: Dict, predicted: Dict): boolean;
  /** What the user should know about the change. */
  cautions?(live: Dict, predicted: Dict): string[];
}

/** An object that moves during this many dry runs is compared without its status. */
const STILL_TRIES = 4;

async function reread(client: KubeClient, target: Target, error?: unknown): Promise<Dict> {
  const live = await client.get(target);
  if (!live) throw new Overtaken('the object was deleted by someone else', { cause: error });
  return live;
}

interface Forecast {
  readonly live: Dict;
  readonly changes: boolean;
  readonly predicted?: Dict;
  readonly warnings: string[];
}

async function forecast(client: KubeClient, target: Target, first: Dict, edit: Edit): Promise<Forecast> {
  for (let live = first, tries = 1; ; live = await reread(client, target), tries++) {
    const warnings: string[] = [];
    if (edit.satisfiedBy?.(live)) return { live, changes: false, warnings };
    try {
      const predicted = await edit.send(live, { dryRun: true, onWarning: (text) => warnings.push(text) });
      // A dry run answers with the resourceVersion that it started from, which shows if a controller got in between.
      const moved = versionOf(predicted) !== versionOf(live);
      if (moved && tries < STILL_TRIES) continue;
      const same = moved
        ? sameObject(without(live, 'status'), without(predicted, 'status'))
        : sameObject(live, predicted);
      return { live, predicted, warnings, changes: !same || edit.alsoChanged?.(live, predicted) === true };
    } catch (error) {
      const noDryRuns = isApiError(error, 400) && /dry.?run/i.test(error.message) && !client.context.checkMode;
      if (noDryRuns) return { live, changes: true, warnings };
      if (isApiError(error, 404)) await reread(client, target, error);
      if (isRace(error) && !edit.exact && tries < MAX_TRIES) continue;
      learnSecret(live, client.context, 'read');
      throw error;
    }
  }
}

async function commit(client: KubeClient, target: Target, expected: Forecast, edit: Edit): Promise<Dict | undefined> {
  const { clock, signal } = client.context;
  const { predicted } = expected;
  for (let live = expected.live, tries = 1; ; tries++) {
    try {
      const written = await edit.send(live, predicted ? { onWarning: () => {} } : {});
      return predicted || versionOf(written) !== versionOf(live) ? written : undefined;
    } catch (error) {
      if (!isApiError(error, 404) && !isRace(error)) throw error;
      live = await reread(client, target, error);
      const ours = isApiError(error) && error.maybeApplied && predicted;
      if (ours && showsChange(contentOf(live), contentOf(expected.live), contentOf(predicted))) return live;
      if (!isRace(error) || edit.exact || tries >= MAX_TRIES) throw error;
      if (tries > 1) await clock.sleep(pauseBefore(tries), signal);
    }
  }
}

export async function decideEdit(client: KubeClient, target: Target, live: Dict, edit: Edit): Promise<Decision> {
  const expected = await forecast(client, target, live, edit).catch((error: unknown) => {
    throw failure(edit.lead, error);
  });
  const { predicted, warnings } = expected;
  if (!expected.changes) return { live: expected.live, warnings };
  const run = (): Promise<Dict | undefined> =>
    client.context.checkMode
      ? Promise.resolve(predicted)
      : failingAs(edit.lead, () => commit(client, target, expected, edit));
  return {
    live: expected.live,
    warnings: [...warnings, ...((predicted && edit.cautions?.(expected.live, predicted)) ?? [])],
    write: { action: 'update', predicted, sure: predicted !== undefined, run },
  };
}

/** The change to an object that check mode would have created earlier, which the server cannot check. */
export function decidePreviewedEdit(client: KubeClient, path: string, live: Dict, after: Dict | undefined): Decision {
  if (after && sameObject(live, after)) return { live };
  const predicted = after ?? live;
  const run = (): Promise<Dict> => {
    client.session.preview.objects.set(path, predicted);
    return Promise.resolve(predicted);
  };
  return { live, write: { action: 'update', predicted, unverified: true, run } };
}
