/** Takes one decision through the gate. A change stays open, after its write, until its wait is over. */
import { ModuleError } from '../../errors.ts';
import type { ModuleContext } from '../../module.ts';
import { maskSecretDiff } from '../../redaction.ts';
import { type Change, type Diff, type OpenOperation, type Operation, OWNER_ANNOTATION } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { isComputedLocally } from '../local-dry-run.ts';
import { noteDeleted, noteWritten } from '../preview-store.ts';
import { hideFields } from '../hidden-fields.ts';
import { nameOf, liveIdentityOf, uidOf, withoutAnnotations } from '../objects.ts';
import { pathOf, type Target } from '../target.ts';
import { afterWrite } from '../wait/goals.ts';
import { expectReactions } from '../read-after-write/reads.ts';
import type { WaitItem, WaitOutcome } from '../wait/wait.ts';
import { sameObject } from './compare.ts';
import type { Decision, Write } from './steps.ts';

export interface WriteResult {
  decision: Decision;
  changed: boolean;
  /** The reply to the write, or the live object where there was none. */
  object?: Dict | undefined;
  error?: unknown;
  readonly warnings: string[];
  /** The wait that is still to come. */
  pending?: WaitItem | undefined;
  waited?: WaitOutcome | undefined;
  /** Ends the change that `pending` holds open. */
  close?: ((succeeded: boolean) => Promise<void>) | undefined;
}

export interface Setting {
  readonly client: KubeClient;
  readonly context: ModuleContext;
  readonly waits: boolean;
  readonly hiddenFields?: readonly string[] | undefined;
}

/** Both sides of a change as they may be shown. */
export function maskedSides(
  before: Dict | undefined,
  after: Dict | undefined,
  hidden?: readonly string[],
): { before: Dict; after: Dict } {
  const masked = maskSecretDiff(before, after);
  const show = (side: Dict | undefined): Dict => hideFields(withoutAnnotations(side ?? {}, OWNER_ANNOTATION), hidden);
  return { before: show(masked.before), after: show(masked.after) };
}

/** As in Ansible, such a write is made and is not the task's change, so a time stamp notifies no handler. */
function changesOnlyHidden(live: Dict | undefined, write: Write, reply: Dict, hidden: readonly string[] = []): boolean {
  if (!live || write.action !== 'update' || hidden.length === 0) return false;
  const after = write.predicted ?? reply;
  return !sameObject(live, after) && sameObject(hideFields(live, hidden), hideFields(after, hidden));
}

function notePreview(client: KubeClient, target: Target, write: Write, object: Dict): void {
  const { objects, deleted, updated } = client.session.preview;
  if (write.action === 'delete') noteDeleted(client, object);
  else noteWritten(client, object);
  if (!target.name) return;
  const { checkMode } = client.context;
  const path = pathOf(target);
  if (checkMode && write.action === 'delete') deleted.add(path);
  else deleted.delete(path);
  if (checkMode && ['update', 'replace'].includes(write.action)) updated.set(path, object);
  else updated.delete(path);
  if (checkMode && write.action === 'create') objects.set(path, object);
  else if (!checkMode || write.action === 'delete') objects.delete(path);
}

function waitItem({ decision, object }: WriteResult, target: Target): WaitItem | undefined {
  if (!decision.goal || !target.name) return undefined;
  if (decision.subject?.intent === 'absent') return { target, goal: decision.goal };
  return { target, goal: decision.write ? afterWrite(decision.goal, decision.live) : decision.goal, current: object };
}

/** The change ends as soon as its own object is ready, while the task may still wait for others. */
function holdOpen(operation: OpenOperation, item: WaitItem, outcome: WriteResult): void {
  let completing: Promise<void> | undefined;
  const complete = (): Promise<void> => (completing ??= operation.complete());
  // `close` reports a failure to record it.
  outcome.pending = {
    ...item,
    onReady: () => void complete().catch(() => {}),
    onReason: (why) => operation.waiting(why),
  };
  outcome.close = async (succeeded) => (succeeded || completing ? complete() : operation.fail());
}

/** Resolves once the write is done. The outcome is filled in as it goes, so it is true even if this throws. */
export async function carryOut({ client, context, waits, hiddenFields }: Setting, outcome: WriteResult): Promise<void> {
  const { subject, live, write } = outcome.decision;
  const warn = (text: string): void => {
    outcome.warnings.push(text);
    context.warn(text);
  };
  outcome.decision.warnings?.forEach(warn);
  outcome.object = live;
  if (!subject) return;
  const resource = { ...client.ref(subject.target), ...(subject.generated && { generated: true }) };
  // A previewed object has a UID that no real one will ever have.
  const real = live && !(context.checkMode && client.session.preview.objects.get(pathOf(subject.target)) === live);
  if (resource.name) await context.claim(resource, subject.intent, real ? liveIdentityOf(live) : undefined);
  if (!write) {
    outcome.pending = waits ? waitItem(outcome, subject.target) : undefined;
    return;
  }

  const { action, reason, unverified } = write;
  const change: Change & { diff?: Diff | undefined; unverified?: boolean | undefined } = {
    resource,
    action,
    reason,
    unverified,
  };
  async function send(operation: Operation): Promise<WaitItem | undefined> {
    const reply = await write?.run(warn).catch((error: unknown) => {
      outcome.changed = error instanceof ModuleError && error.result.changed === true;
      throw error;
    });
    if (action === 'delete') outcome.object = reply;
    if (!subject || !write || !reply) return undefined;
    Object.assign(outcome, { changed: !changesOnlyHidden(live, write, reply, hiddenFields), object: reply });
    if (isComputedLocally(reply)) change.unverified = true;
    const after = action === 'delete' ? undefined : reply;
    const target = subject.generated ? { ...subject.target, name: nameOf(reply) } : subject.target;
    if (context.diffMode) change.diff = maskedSides(live, after, hiddenFields);
    notePreview(client, target, write, after ?? live ?? {});
    if (target.name && !context.checkMode) expectReactions(client, { target, action, reply, before: live });
    if (after && action !== 'update' && uidOf(after))
      await operation.written({ ...liveIdentityOf(after), name: target.name });
    return waits ? waitItem(outcome, target) : undefined;
  }

  const operation = await context.begin(change);
  try {
    const item = await send(operation);
    if (item && !(item.current && item.goal(item.current).state === 'ready')) holdOpen(operation, item, outcome);
    else await operation.complete();
  } catch (error) {
    operation.fail();
    throw error;
  }
}
