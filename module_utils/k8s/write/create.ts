import { RunbookError } from '../../errors.ts';
import { OWNER_ANNOTATION } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { WriteOptions } from '../client.ts';
import { isApiError, isNameTaken } from '../errors.ts';
import { failingAs, failure } from '../failure.ts';
import { isPreviewOnly, lacksPreviewed } from '../preview-store.ts';
import { textAt, withAnnotation, withMetadata } from '../objects.ts';
import { requireNamespace, targetOf } from '../target.ts';
import { completed } from '../read-after-write/reads.ts';
import { APPLY_FAILED, applyOnServer, type ServerSide, type Wanted } from './methods.ts';
import { Overtaken, type Decision } from './steps.ts';
import { mergePatch, recordApplied } from './three-way.ts';
import { foldStringData } from './unchanged.ts';

export interface CreateOptions {
  readonly apply: boolean;
  readonly serverSide?: ServerSide | undefined;
  readonly owner: string | undefined;
  /** The kind cannot be read, so only the create can show that the object is already there. */
  readonly unreadable?: boolean | undefined;
  /** The object is only taken to be missing, from an earlier list. */
  readonly unread?: boolean | undefined;
}

/** The server's own alphabet and lengths. */
const SUFFIX_LETTERS = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const PREFIX_LENGTH = 58;

/** Named here and not by the server, so that a create whose answer was lost can be repeated without making two. */
function generateName(prefix: string): string {
  const letter = (): string => SUFFIX_LETTERS.charAt(Math.random() * SUFFIX_LETTERS.length);
  return prefix.slice(0, PREFIX_LENGTH) + Array.from({ length: SUFFIX_LENGTH }, letter).join('');
}

/** The body of a create, with the annotations that runbook adds. */
export function creationBody({ definition, target }: Wanted, { apply, serverSide, owner }: CreateOptions): Dict {
  const prefix = target.name ? undefined : textAt(definition, 'metadata', 'generateName');
  const recorded = apply && !serverSide ? withoutNulls(recordApplied(definition)) : definition;
  const named = prefix ? withMetadata(recorded, { name: generateName(prefix) }) : recorded;
  return owner !== undefined && (target.name || prefix) ? withAnnotation(named, OWNER_ANNOTATION, owner) : named;
}

/** To a later apply a null means "no such key", while a create would store it as an empty text. */
function withoutNulls(object: Dict): Dict {
  return mergePatch({}, object);
}

export function sendCreation(
  wanted: Wanted,
  body: Dict,
  how: CreateOptions,
  options: WriteOptions = {},
): Promise<Dict> {
  if (how.apply && how.serverSide) return applyOnServer(wanted, body, how.serverSide, options);
  return wanted.client.create(wanted.target, body, options);
}

/** With `rehearse`, a dry run finds out whether the create is sure to succeed. Check mode always has one. */
export async function decideCreate(wanted: Wanted, how: CreateOptions, rehearse = false): Promise<Decision> {
  const { client, target } = wanted;
  const lead = how.apply ? APPLY_FAILED : 'Failed to create object';
  const body = creationBody(wanted, how);
  const warnings: string[] = [];
  const dryRun = (): Promise<Dict> =>
    sendCreation(wanted, body, how, { dryRun: true, onWarning: (text) => warnings.push(text) });
  const overtaken = (error: unknown): unknown =>
    isNameTaken(error) ? new Overtaken(error.message, { cause: error }) : error;
  await failingAs(lead, async () => {
    requireNamespace(target);
    if (how.apply && !target.name) {
      throw new RunbookError(`name is required to apply ${target.resource.apiVersion}.${target.resource.kind}`);
    }
  });

  if (client.context.checkMode) {
    const checked = isPreviewOnly(client, target.resource)
      ? undefined
      : await dryRun().catch((error: unknown) => {
          if (lacksPreviewed(client, error) || (how.unreadable && isNameTaken(error))) return undefined;
          throw failure(lead, overtaken(error));
        });
    const predicted = checked ?? foldStringData(body);
    return {
      warnings,
      write: { action: 'create', predicted, unverified: !checked, run: () => Promise.resolve(predicted) },
    };
  }

  // A failed dry run proves nothing: what it lacks may be written by an earlier step.
  const sure = rehearse ? await dryRun().then(Boolean, () => false) : undefined;
  const run = async (onWarning: (text: string) => void): Promise<Dict | undefined> => {
    const created = await sendCreation(wanted, body, how, { onWarning }).catch(async (error: unknown) => {
      // The server checks rights, quotas and content before the name, so any refusal may hide a conflict.
      if (how.unread && isApiError(error) && (await client.get(target).catch(() => undefined))) {
        throw new Overtaken(error.message, { cause: error });
      }
      if (!how.unreadable || !isNameTaken(error)) throw failure(lead, overtaken(error));
      onWarning(`${target.name} was not found, but creating it returned a 409 Conflict error, so it is taken to exist`);
    });
    return created ? completed(client, targetOf(target.resource, created), created) : undefined;
  };
  return { write: { action: 'create', sure, run } };
}
