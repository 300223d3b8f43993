/** The ways to bring an existing object in line with a definition. */
import { compactJson } from '../../json.ts';
import { OWNER_ANNOTATION } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient, WriteOptions } from '../client.ts';
import { isApiError } from '../errors.ts';
import { immutableFields } from '../failure.ts';
import {
  dictAt,
  dictsAt,
  groupKindOf,
  liveIdentityOf,
  textAt,
  versionOf,
  withAnnotation,
  withMetadata,
  without,
} from '../objects.ts';
import { describeTarget, type Target } from '../target.ts';
import { sameOwnership } from './compare.ts';
import type { Edit } from './edit.ts';
import { lostItems, protectRepeatedKeys } from './list-safety.ts';
import { lastAppliedOf, recordApplied, threeWayPatch } from './three-way.ts';
import { isSatisfied } from './unchanged.ts';

export type MergeType = 'strategic-merge' | 'merge';

export interface ServerSide {
  readonly field_manager: string;
  readonly force_conflicts: boolean;
}

export interface Wanted {
  readonly client: KubeClient;
  readonly target: Target;
  readonly definition: Dict;
}

export const APPLY_FAILED = 'Failed to apply object';

const REVISION = 'deployment.kubernetes.io/revision';

/** The server drops the namespace of a cluster-wide object, so it would never be found to match. */
function scoped(body: Dict, { resource }: Target): Dict {
  return resource.namespaced ? body : { ...body, metadata: without(dictAt(body, 'metadata'), 'namespace') };
}

function pinned(body: Dict, live: Dict): Dict {
  return versionOf(body) ? body : withMetadata(body, { resourceVersion: versionOf(live) });
}

function keepOwner(body: Dict, live: Dict): Dict {
  const { owner } = liveIdentityOf(live);
  return owner === undefined ? body : withAnnotation(body, OWNER_ANNOTATION, owner);
}

function warnOfLoss(target: Target, live: Dict, predicted: Dict): string[] {
  const lost = lostItems(live, predicted).join(', ');
  const why = 'which the definition does not mention, because a JSON merge patch replaces whole lists';
  return lost ? [`${describeTarget(target)}: the update removes ${lost}, ${why}`] : [];
}

/** A strategic merge fails on some valid changes, such as `value` to `valueFrom`, that a JSON merge makes. */
function mayDoBetter(error: unknown): boolean {
  return isApiError(error, 400, 415, 422, 500) && immutableFields(error).length === 0;
}

export function patchEdit({ client, target, definition }: Wanted, asked: readonly MergeType[] | undefined): Edit {
  const body = scoped(definition, target);
  const { mergeOnly } = client.session;
  const kind = groupKindOf(definition);
  let types: readonly MergeType[] = asked?.length ? asked : ['strategic-merge', 'merge'];
  if (mergeOnly.has(kind) && types.includes('merge')) types = ['merge'];
  async function send(live: Dict, options: WriteOptions): Promise<Dict> {
    const [type = 'merge', ...others] = types;
    // `annotations: null` would take the owner along with the rest.
    const owned = dictAt(body, 'metadata').annotations === null ? clearingAnnotations(body, live) : body;
    try {
      return await client.patch(target, type, type === 'merge' ? owned : protectRepeatedKeys(owned, live), options);
    } catch (error) {
      if (others.length === 0 || !mayDoBetter(error)) throw error;
      if (isApiError(error, 415)) mergeOnly.add(kind);
      types = others;
      return send(live, options).catch((next: unknown) => {
        throw isApiError(error, 415) || !mayDoBetter(next) ? next : error;
      });
    }
  }
  return {
    lead: 'Failed to patch object',
    exact: versionOf(body) !== '',
    satisfiedBy: (live) => isSatisfied(body, live, types[0]),
    send,
    cautions: (live, predicted) => (types[0] === 'merge' ? warnOfLoss(target, live, predicted) : []),
  };
}

function clearingAnnotations(body: Dict, live: Dict): Dict {
  const names = Object.keys(dictAt(live, 'metadata', 'annotations'));
  return keepOwner(withMetadata(body, { annotations: Object.fromEntries(names.map((name) => [name, null])) }), live);
}

/** Its controller would only put it back, which would make every run a change. */
function keepRevision(body: Dict, live: Dict): Dict {
  const revision = textAt(live, 'metadata', 'annotations', REVISION);
  return revision === undefined ? body : withAnnotation(body, REVISION, revision);
}

export function replaceEdit({ client, target, definition }: Wanted): Edit {
  return {
    lead: 'Failed to replace object',
    exact: versionOf(definition) !== '',
    send: (live, options) =>
      client.replace(target, pinned(keepRevision(keepOwner(definition, live), live), live), options),
  };
}

export function clientSideApplyEdit({ client, target, definition }: Wanted): Edit {
  const patchFor = (live: Dict): Dict =>
    scoped(threeWayPatch(lastAppliedOf(live) ?? {}, recordApplied(definition, live), live), target);
  return {
    lead: APPLY_FAILED,
    exact: versionOf(definition) !== '',
    satisfiedBy: (live) => isSatisfied(patchFor(live), live, 'merge'),
    // The patch holds whole lists made from the live ones, so it must not land on a later version.
    send: (live, options) => client.patch(target, 'merge', pinned(patchFor(live), live), options),
  };
}

export function applyOnServer(
  { client, target }: Wanted,
  body: Dict,
  how: ServerSide,
  options: WriteOptions,
): Promise<Dict> {
  const query = { fieldManager: how.field_manager, force: how.force_conflicts };
  return client.patch(target, 'apply', body, { ...options, query });
}

export function serverSideApplyEdit(wanted: Wanted, how: ServerSide): Edit {
  // A manager that has applied the owner annotation would remove it by leaving it out.
  const holdsOwner = (live: Dict): boolean =>
    dictsAt(live, 'metadata', 'managedFields').some(
      (entry) =>
        entry.manager === how.field_manager &&
        entry.operation === 'Apply' &&
        compactJson(entry).includes(`"f:${OWNER_ANNOTATION}"`),
    );
  const { definition } = wanted;
  return {
    lead: APPLY_FAILED,
    exact: versionOf(definition) !== '',
    send: (live, options) =>
      applyOnServer(wanted, holdsOwner(live) ? keepOwner(definition, live) : definition, how, options),
    alsoChanged: (live, predicted) => !sameOwnership(live, predicted),
  };
}
