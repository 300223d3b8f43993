/** Decides what to write for one definition of a `k8s` task. */
import { RunbookError } from '../../errors.ts';
import { compactJson } from '../../json.ts';
import type { ModuleContext } from '../../module.ts';
import { learnSecret } from '../../redaction.ts';
import { OWNER_ANNOTATION } from '../../resources.ts';
import type { Dict } from '../../values.ts';
import type { KubeClient } from '../client.ts';
import { type ApiResource, isSameKind } from '../discovery.ts';
import { isApiError, UnknownKindError } from '../errors.ts';
import { failure, notFound, READ_FAILED } from '../failure.ts';
import { isPreviewedGone, isPreviewOnly, resolveKind } from '../preview-store.ts';
import {
  dictsAt,
  groupKindOf,
  groupOf,
  nameOf,
  namespaceOf,
  textAt,
  valueAt,
  withMetadata,
  without,
  withoutAnnotations,
} from '../objects.ts';
import { describeTarget, requireNamespace, targetOf } from '../target.ts';
import type { Goal } from '../wait/goals.ts';
import { isExpected, rereadIfChanging } from '../read-after-write/reads.ts';
import { type CreateOptions, decideCreate } from './create.ts';
import { type Edit, decideEdit } from './edit.ts';
import {
  clientSideApplyEdit,
  type MergeType,
  patchEdit,
  replaceEdit,
  serverSideApplyEdit,
  type Wanted,
} from './methods.ts';
import type { Decision, Step, Turn } from './steps.ts';
import { decidePreviewedPatch, previewCreate } from './preview.ts';
import { type EarlyRead, PROBABLY_MISSING } from './read-ahead.ts';
import { Reader } from './reader.ts';
import { decideRecreate } from './recreate.ts';
import { decideDelete } from './remove.ts';
import { droppedStatusWarnings } from './status.ts';
import { decideSubresource, narrowTo, requireSubresource, type Subresource } from './subresource.ts';

export interface DocumentOptions extends Omit<CreateOptions, 'owner'> {
  readonly state: 'present' | 'patched' | 'absent';
  readonly force: boolean;
  readonly mergeTypes?: readonly MergeType[] | undefined;
  /** Allows recreating, and bounds the wait for the old object to go. */
  readonly recreate?: { readonly timeoutSeconds: number } | undefined;
  readonly deleteOptions?: Dict | undefined;
  /** Tests the definition or, for a delete, the live object. */
  readonly selected?: ((object: Dict) => boolean) | undefined;
  readonly goal?: Goal | undefined;
  readonly subresource?: Subresource | undefined;
}

interface Task {
  readonly client: KubeClient;
  readonly context: ModuleContext;
  readonly options: DocumentOptions;
  readonly reader: Reader;
}

function normalise(definition: Dict, { apiVersion, kind }: ApiResource): Dict {
  // An object copied from the cluster must not bring its owner along.
  const object = withoutAnnotations({ ...definition, apiVersion, kind }, OWNER_ANNOTATION);
  // A controller fills in these rules, and emptying them on every run would briefly take permissions away.
  const aggregated = kind === 'ClusterRole' && object.aggregationRule && dictsAt(object, 'rules').length === 0;
  return aggregated ? without(object, 'rules') : object;
}

function filtered(definition: Dict, context: ModuleContext): Decision {
  context.incomplete('filtered');
  const what = `kind=${textAt(definition, 'kind')},name=${nameOf(definition)},namespace=${namespaceOf(definition) ?? 'None'}`;
  return { report: { msg: `resource '${what}' filtered by label_selectors.` } };
}

/** Some kinds, such as reviews and OpenShift's ProjectRequest, can only be created. */
const UNREADABLE = Symbol('unreadable');

/** A server-side apply would not fail on an object that is there, but change it. */
function createsOrFails({ state, subresource, apply, serverSide }: DocumentOptions): boolean {
  return state === 'present' && !subresource && !(apply && serverSide);
}

async function readLive(task: Task, given: Dict, { client, target }: Wanted, turn: Turn): Promise<EarlyRead> {
  const mayGuess = createsOrFails(task.options) && !task.context.checkMode && !isExpected(client, target);
  const found = await (turn.early ? task.reader.early(given, target, mayGuess) : client.get(target));
  return found === PROBABLY_MISSING ? found : rereadIfChanging(client, target, found);
}

async function read(task: Task, given: Dict, wanted: Wanted, turn: Turn): Promise<EarlyRead | typeof UNREADABLE> {
  const { client, target } = wanted;
  const unaddressed = !target.name || (target.resource.namespaced && !target.namespace);
  if (unaddressed || isPreviewOnly(client, target.resource)) return undefined;
  try {
    return await task.context.refresh(client.ref(target), () => readLive(task, given, wanted, turn));
  } catch (error) {
    const { kind, apiVersion } = target.resource;
    const lacksGet = isApiError(error, 403) && !(await client.resolve(kind, apiVersion)).verbs.includes('get');
    if (lacksGet || isApiError(error, 405)) return UNREADABLE;
    throw failure(READ_FAILED, error);
  }
}

/** Whether two writes that each pass a dry run could still stand in each other's way. */
async function competes({ reader }: Task, { definition, target }: Wanted): Promise<boolean> {
  if (groupKindOf(definition).endsWith('.admissionregistration.k8s.io')) return true;
  if (definition.kind === 'Service' && /"(nodePort|clusterIPs?)":\[?"?\d/.test(compactJson(definition))) return true;
  return reader.mayHaveQuota(target.namespace);
}

function chooseEdit(wanted: Wanted, { apply, serverSide, force, mergeTypes }: DocumentOptions): [string, Edit] {
  if (apply) return ['apply', serverSide ? serverSideApplyEdit(wanted, serverSide) : clientSideApplyEdit(wanted)];
  return force ? ['replace', replaceEdit(wanted)] : ['update', patchEdit(wanted, mergeTypes)];
}

async function decideUpdate({ options }: Task, wanted: Wanted, live: Dict): Promise<Decision> {
  const [method, edit] = chooseEdit(wanted, options);
  try {
    return { ...(await decideEdit(wanted.client, wanted.target, live, edit)), report: { method } };
  } catch (error) {
    if (!options.recreate || options.state !== 'present') throw error;
    const how = { ...options, ...options.recreate, owner: undefined };
    return { ...(await decideRecreate(wanted, live, error, how)), report: { method: 'recreate' } };
  }
}

function decideMissingPatch(wanted: Wanted): Decision {
  const { target } = wanted;
  const previewed = decidePreviewedPatch(wanted);
  if (previewed) return previewed;
  const what = `resource 'kind=${target.resource.kind},name=${target.name}'`;
  return {
    provisional: true,
    warnings: [`${what} was not found but will not be created as 'state' parameter has been set to 'patched'`],
  };
}

/** A subresource creates nothing, so `state: present` needs the object. */
async function decideThrough(
  subresource: Subresource,
  { options }: Task,
  wanted: Wanted,
  live: Dict | undefined,
): Promise<Decision> {
  const { client, target } = wanted;
  if (!target.name) throw new RunbookError(`name is required to write the ${subresource} of a ${target.resource.kind}`);
  requireNamespace(target);
  await requireSubresource(client, target.resource, subresource);
  const subject = { target, intent: 'patched' } as const;
  if (live) return { ...(await decideSubresource(wanted, live, subresource, options)), subject, goal: options.goal };
  const missing = decideMissingPatch({ ...wanted, definition: narrowTo(subresource, wanted) });
  if (!missing.live && options.state === 'present') throw failure(READ_FAILED, notFound(target));
  return { ...missing, subject };
}

async function decideAbsent(
  task: Task,
  { client, target, definition }: Wanted,
  live: Dict | undefined,
  turn: Turn,
): Promise<Decision> {
  const { selected, deleteOptions = {} } = task.options;
  const report = { method: 'delete' };
  if (target.name && target.resource.namespaced && !target.namespace) {
    return { report, warnings: [`${target.resource.kind} ${target.name} was not looked for: no namespace is given`] };
  }
  if (live && selected && !selected(live)) return filtered(definition, task.context);
  const decision = live && (await decideDelete(client, target, live, deleteOptions, turn.overlap));
  return { ...decision, report, subject: target.name ? { target, intent: 'absent' } : undefined };
}

/** Once a CRD is gone, so are its objects. A misspelt built-in kind, or a version no longer served, is still an error. */
async function isUndefinedKind(client: KubeClient, kind: string, apiVersion: string): Promise<boolean> {
  const group = groupOf(apiVersion);
  if (!group.includes('.')) return false;
  const versions = (await client.groups()).filter((each) => groupOf(each.apiVersion) === group);
  return !versions.some(({ stale, resources }) => stale || resources.some((resource) => resource.kind === kind));
}

async function decideDocument(task: Task, given: Dict, turn: Turn): Promise<Decision> {
  const { client, context, options } = task;
  const { state } = options;
  const [kind = '', apiVersion = 'v1'] = [textAt(given, 'kind'), textAt(given, 'apiVersion')];
  // As in Ansible, a definition with no labels matches no selector, not even a negated one.
  const passedOver = options.selected && !(valueAt(given, 'metadata', 'labels') && options.selected(given));
  if (state !== 'absent' && passedOver) return filtered(given, context);
  let resource: ApiResource;
  try {
    resource = await resolveKind(client, kind, apiVersion);
  } catch (error) {
    if (!(error instanceof UnknownKindError)) throw failure(READ_FAILED, error);
    if (state !== 'absent' || !(await isUndefinedKind(client, kind, apiVersion))) throw error;
    return {
      report: { method: 'delete' },
      warnings: [`The cluster has no kind ${kind} in ${apiVersion}, so there is nothing to delete`],
    };
  }
  const definition = normalise(given, resource);
  learnSecret(definition, context);
  const target = targetOf(resource, definition);
  const wanted = { client, target, definition };
  const found = await read(task, given, wanted, turn);
  const live = typeof found === 'symbol' ? undefined : found;
  // The read may have shown that the kind's CRD was removed or replaced since the kind was looked up.
  if (!live && !isPreviewOnly(client, resource) && !isSameKind(resource, await client.find(kind, apiVersion))) {
    return decideDocument(task, given, turn);
  }
  if (state === 'absent') return decideAbsent(task, wanted, live, turn);
  if (options.subresource) return decideThrough(options.subresource, task, wanted, live);
  if (!live && state === 'patched') return { ...decideMissingPatch(wanted), subject: { target, intent: state } };

  if (textAt(live, 'metadata', 'deletionTimestamp')) context.warn(`${describeTarget(target)} is being deleted`);
  const overlap = async (): Promise<boolean> => turn.overlap && !context.checkMode && !(await competes(task, wanted));
  const how = { ...options, unreadable: found === UNREADABLE, unread: found === PROBABLY_MISSING };
  let decision: Decision;
  if (live && !isPreviewedGone(client, target)) decision = await decideUpdate(task, wanted, live);
  else if (context.checkMode) decision = await previewCreate(wanted, { ...how, owner: undefined }, live);
  else decision = await decideCreate(wanted, { ...how, owner: context.owner }, await overlap());
  const prefix = target.name ? undefined : textAt(definition, 'metadata', 'generateName');
  return {
    report: { method: options.apply ? 'apply' : 'create' },
    ...decision,
    warnings: [...(decision.warnings ?? []), ...(await droppedStatusWarnings(wanted, live))],
    write: decision.write && { ...decision.write, sure: decision.write.sure && (await overlap()) },
    subject: { target: prefix ? { ...target, name: prefix } : target, intent: state, generated: Boolean(prefix) },
    goal: options.goal,
  };
}

/** A kind has several spellings and versions, but all begin alike; a false match only costs some speed. */
function identityOf(definition: Dict): string {
  return `${textAt(definition, 'kind')?.slice(0, 1).toLowerCase()} ${namespaceOf(definition)} ${nameOf(definition)}`;
}

export function documentSteps(
  client: KubeClient,
  context: ModuleContext,
  definitions: readonly Dict[],
  options: DocumentOptions,
): Step[] {
  const task = {
    client,
    context,
    options,
    reader: new Reader(client, definitions),
  };
  return definitions.map((definition) => ({
    kind: groupKindOf(definition),
    identity: identityOf(definition),
    decide: (turn) => decideDocument(task, definition, turn),
  }));
}

/** A definition that only names a live object. */
export function addressOf(object: Dict): Dict {
  const namespace = namespaceOf(object);
  const named = { apiVersion: object.apiVersion ?? null, kind: object.kind ?? null };
  return withMetadata(named, { name: nameOf(object), ...(namespace && { namespace }) });
}
