/** Writes a definition through a subresource. The object itself is what is compared, shown and waited for. */
import { RunbookError } from '../../errors.ts';
import type { Dict, Value } from '../../values.ts';
import type { KubeClient, WriteOptions } from '../client.ts';
import type { ApiResource } from '../discovery.ts';
import { failingAs, failure, notFound, READ_FAILED } from '../failure.ts';
import { dictAt, dictsAt, numberAt, valueAt, versionOf, withMetadata } from '../objects.ts';
import { isPreviewOnly } from '../preview-store.ts';
import { describeTarget } from '../target.ts';
import { decideEdit, type Edit } from './edit.ts';
import { type MergeType, patchEdit, type ServerSide, serverSideApplyEdit, type Wanted } from './methods.ts';
import { holdsAll, mergeConditions } from './status.ts';
import type { Decision } from './steps.ts';
import { mergePatch } from './three-way.ts';

export const SUBRESOURCES = ['status', 'scale', 'approval'] as const;

export type Subresource = (typeof SUBRESOURCES)[number];

interface How {
  readonly force: boolean;
  readonly apply: boolean;
  readonly serverSide?: ServerSide | undefined;
  readonly mergeTypes?: readonly MergeType[] | undefined;
}

/** The one field of a definition that each subresource writes. */
const WRITTEN: Readonly<Record<Subresource, readonly string[]>> = {
  status: ['status'],
  scale: ['spec', 'replicas'],
  approval: ['status', 'conditions'],
};

export function checkSubresourceOptions(subresource: Subresource, how: How & { readonly state: string }): void {
  if (!SUBRESOURCES.includes(subresource))
    throw new RunbookError(`subresource must be one of ${SUBRESOURCES.join(', ')}`);
  if (how.state === 'absent') throw new RunbookError('subresource cannot be used with state: absent');
  if (how.apply && !how.serverSide) {
    throw new RunbookError('subresource cannot be used with apply, unless server_side_apply is set', {
      hint: 'A subresource cannot store the annotation in which apply keeps the last definition.',
    });
  }
}

export async function requireSubresource(client: KubeClient, resource: ApiResource, name: string): Promise<void> {
  const { kind, apiVersion } = resource;
  const isServed = async (): Promise<boolean> => (await client.resolve(kind, apiVersion)).subresources.includes(name);
  if (isPreviewOnly(client, resource) || (await isServed())) return;
  // Its CRD may have gained the subresource since the kind was looked up.
  client.session.discovery.forget(apiVersion);
  if (!(await isServed()))
    throw new RunbookError(`Resource ${apiVersion}.${kind} does not support the ${name} subresource`);
}

/** The definition with only its address and the field that the subresource writes. */
export function narrowTo(subresource: Subresource, { definition, target }: Wanted): Dict {
  const path = WRITTEN[subresource];
  const value = valueAt(definition, ...path);
  if (value === undefined || value === null) {
    throw new RunbookError(
      `${describeTarget(target)}: the ${subresource} subresource needs ${path.join('.')} in the definition`,
    );
  }
  const { apiVersion = null, kind = null } = definition;
  const version = versionOf(definition);
  const metadata = {
    name: target.name,
    ...(target.namespace && { namespace: target.namespace }),
    ...(version && { resourceVersion: version }),
  };
  return { apiVersion, kind, metadata, ...(path.reduceRight((inner, key) => ({ [key]: inner }), value) as Dict) };
}

function statusEdit(wanted: Wanted, subresource: Subresource, how: How): Edit {
  const { client, definition } = wanted;
  const target = { ...wanted.target, subresource };
  if (how.apply && how.serverSide) return serverSideApplyEdit({ ...wanted, target }, how.serverSide);
  if (!how.force && subresource === 'status') return patchEdit({ ...wanted, target }, how.mergeTypes);
  // The server stamps each condition of an approval, so one that is already there is sent back as it is.
  const statusFor = (live: Dict): Dict => {
    if (subresource === 'status') return dictAt(definition, 'status');
    const conditions = mergeConditions(
      dictsAt(live, 'status', 'conditions'),
      dictsAt(definition, 'status', 'conditions'),
    );
    return { ...dictAt(live, 'status'), conditions };
  };
  const body = (live: Dict): Dict =>
    withMetadata({ ...live, status: statusFor(live) }, { resourceVersion: versionOf(definition) || versionOf(live) });
  return {
    lead: `Failed to replace ${subresource}`,
    exact: versionOf(definition) !== '',
    send: (live, options) => client.replace(target, body(live), options),
  };
}

/** Only the Scale object knows where a custom resource keeps its count. */
async function decideScale(wanted: Wanted, live: Dict, how: How): Promise<Decision> {
  const { client } = wanted;
  const target = { ...wanted.target, subresource: 'scale' };
  const definition = { ...wanted.definition, apiVersion: 'autoscaling/v1', kind: 'Scale' };
  const scale = await failingAs(READ_FAILED, () => client.get(target));
  if (!scale) throw failure(READ_FAILED, notFound(target));
  const edit: Edit =
    how.apply && how.serverSide
      ? serverSideApplyEdit({ client, target, definition }, how.serverSide)
      : {
          lead: 'Failed to patch object',
          exact: versionOf(definition) !== '',
          send: (_scale: Dict, options: WriteOptions) => client.patch(target, 'merge', definition, options),
        };
  const { write, warnings } = await decideEdit(client, target, scale, edit);
  if (!write) return { live, warnings };
  const count = (object: Dict | undefined): number => numberAt(object, 'spec', 'replicas') ?? 0;
  const hasCount = numberAt(live, 'spec', 'replicas') !== undefined;
  const predicted = hasCount ? mergePatch(live, { spec: { replicas: count(write.predicted) } }) : live;
  const run = async (onWarning: (text: string) => void): Promise<Dict | undefined> => {
    if (!(await write.run(onWarning))) return undefined;
    return (!client.context.checkMode && (await client.get(wanted.target))) || predicted;
  };
  const reason = `${count(scale)} to ${count(definition)} replicas`;
  return { live, warnings, write: { action: 'update', reason, run } };
}

/** Whether the definition asks for a change that lies outside the subresource's field. */
function asksForMore(definition: Dict, live: Dict, subresource: Subresource): boolean {
  const removal = WRITTEN[subresource].reduceRight<Value>((inner, key) => ({ [key]: inner }), null) as Dict;
  const rest = mergePatch(definition, { ...removal, metadata: { resourceVersion: null, namespace: null } });
  return !holdsAll(mergePatch(live, removal), rest);
}

export async function decideSubresource(
  wanted: Wanted,
  live: Dict,
  subresource: Subresource,
  how: How,
): Promise<Decision> {
  const { client, target } = wanted;
  const narrowed = { ...wanted, definition: narrowTo(subresource, wanted) };
  const decision = await (subresource === 'scale'
    ? decideScale(narrowed, live, how)
    : decideEdit(client, target, live, statusEdit(narrowed, subresource, how)));
  const warnings = [...(decision.warnings ?? [])];
  if (asksForMore(wanted.definition, live, subresource)) {
    const field = WRITTEN[subresource].join('.');
    warnings.push(
      `${describeTarget(target)}: the ${subresource} subresource writes only ${field}, so the definition's other changes are left out`,
    );
  }
  return { ...decision, warnings, report: { method: how.apply ? 'apply' : 'update' } };
}
