import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import { RunbookError } from '../errors.ts';
import { parseJson } from '../json.ts';
import type { RunContext } from '../module.ts';
import { READ_AHEAD } from '../read-ahead.ts';
import type { ClusterRef, ObjectRef } from '../resources.ts';
import { remember } from '../shared-fetch.ts';
import { type Dict, isDict, type Value } from '../values.ts';
import { USER_AGENT } from './connection/connection.ts';
import { type ConnectParams, loadSettings, type Settings } from './connection/settings.ts';
import { type ApiRequest, type Query, readBody, send } from './connection/transport.ts';
import type { ChannelListener } from './connection/websocket.ts';
import type { ApiResource, DiscoveredResource, GroupVersion } from './discovery.ts';
import { isApiError, isNotFoundStatus, UnknownKindError } from './errors.ts';
import { dictAt, dictsAt, groupOf, nameOf, sameJson, textAt, uidOf, valueAt, versionOf } from './objects.ts';
import { localDryRun, needsLocalDryRun } from './local-dry-run.ts';
import { openSession, type Session } from './session.ts';
import { type Collection, NAMESPACES, pathOf, requireNamespace, type Target } from './target.ts';

export interface Selectors {
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
}

export interface ListOptions extends Selectors, Pick<ApiRequest, 'signal'> {
  readonly metadataOnly?: boolean | undefined;
  /** Reads only a first page of this size. */
  readonly limit?: number | undefined;
}

export interface Listing {
  /** Each with its `apiVersion` and `kind`. */
  readonly items: Dict[];
  readonly resourceVersion: string;
  /** False when `limit` left some out. */
  readonly complete: boolean;
}

export interface WriteOptions extends Pick<ApiRequest, 'onWarning'> {
  /** Check mode implies it. */
  readonly dryRun?: boolean | undefined;
  /** Such as `fieldManager` and `force`. */
  readonly query?: Query | undefined;
}

const patchTypes = {
  'strategic-merge': 'application/strategic-merge-patch+json',
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  apply: 'application/apply-patch+yaml',
} as const;

export type PatchType = keyof typeof patchTypes;

const PAGE_SIZE = 500;
/** How long a kind may take to be served after its CRD was written. */
const NEW_KIND_MS = 15_000;

export function metadataAs(kind: string): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;
}

function isPinned(body: Value | undefined): boolean {
  if (Array.isArray(body)) return textAt(body[0], 'path') === '/metadata/resourceVersion';
  return Boolean(textAt(body, 'metadata', 'resourceVersion'));
}

/** Tells our own create from someone else's object of that name, by the parts that a server leaves as they are sent. */
function couldComeFrom(body: Dict, object: Dict): boolean {
  const managers = dictsAt(object, 'metadata', 'managedFields').map(({ manager }) => manager);
  const kept = (...path: string[]): boolean =>
    Object.entries(dictAt(body, ...path)).every(
      ([key, value]) => value === null || sameJson(value, valueAt(object, ...path, key)),
    );
  const ours = managers.length === 0 || managers.includes(USER_AGENT);
  return ours && kept('metadata', 'annotations') && kept('metadata', 'labels') && kept('data');
}

/** What any account knows of a cluster's identity: its server, and a digest of its CA. */
export function endpointId({ server, ca }: Settings): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  const digest = createHash('sha256').update(ca ?? '');
  return `${server}#${digest.digest('hex').slice(0, 16)}`;
}

async function identify(client: KubeClient): Promise<string> {
  const system = await client.get({ resource: NAMESPACES, name: 'kube-system' }).catch((error: unknown) => {
    if (isApiError(error, 403)) return undefined;
    throw error;
  });
  return system ? uidOf(system) : endpointId(client.settings);
}

/** A client for one task. Its sockets, credentials and discovery are shared with other tasks and runs. */
export function connect(params: ConnectParams, context: RunContext): KubeClient {
  const settings = loadSettings(params, context);
  const namespace = params.use_context_namespace ? settings.namespace || 'default' : undefined;
  return new KubeClient(openSession(settings, context), context, namespace);
}

/** Raw JSON in and out. In check mode the write methods send dry runs. */
export class KubeClient {
  readonly session: Session;
  readonly context: RunContext;
  readonly settings: Settings;
  readonly cluster: ClusterRef;
  /** For a task that names no namespace. There is one only with `use_context_namespace`. */
  readonly defaultNamespace: string | undefined;

  constructor(session: Session, context: RunContext, defaultNamespace?: string) {
    this.defaultNamespace = defaultNamespace;
    this.session = session;
    this.context = context;
    this.settings = session.settings;
    this.cluster = {
      server: this.settings.server,
      settings: this.settings,
      identify: () => this.share(session.facts, 'identity', identify),
    };
  }

  /** Names an object for `context.claim` and `context.change`. */
  ref({ resource: { apiVersion, kind, namespaced }, namespace, name }: Target): ObjectRef {
    const { cluster } = this;
    return { type: 'object', cluster, apiVersion, kind, namespace: namespaced ? namespace : undefined, name };
  }

  /** Fetches once for all who use this connection. A caller that is interrupted leaves, and the fetch goes on. */
  async share<Key, T>(cache: Map<Key, Promise<T>>, key: Key, fetch: (client: KubeClient) => Promise<T>): Promise<T> {
    const { session, context } = this;
    const fetching = remember(cache, key, () => fetch(new KubeClient(session, session.connection.detach(context))));
    try {
      return await session.connection.waitFor(fetching, context);
    } finally {
      session.connection.maskCredentials(context);
    }
  }

  /** The body of a successful reply. Any other is thrown as an `ApiError`. */
  async request(request: ApiRequest): Promise<Buffer> {
    const { changedBy, until } = this.session.access;
    const pause = changedBy === this.session ? 0 : until - this.context.clock.now();
    if (pause > 0) await this.context.clock.sleep(pause, this.context.signal);
    const sending = (): Promise<Buffer> => send(this.session.connection, this.context, request, readBody);
    const onlyReads = (request.method ?? 'GET') === 'GET' || request.query?.dryRun !== undefined;
    return onlyReads ? sending() : this.context.shared(READ_AHEAD).without(sending, 'write');
  }

  json(request: ApiRequest): Promise<Dict> {
    const { direct } = this.session;
    return direct ? direct.exchange(request, (owned) => this.fetchJson(owned)) : this.fetchJson(request);
  }

  private async fetchJson(request: ApiRequest): Promise<Dict> {
    const text = (await this.request(request)).toString();
    const reply = text.trimStart().startsWith('{') ? parseJson(text) : undefined;
    if (isDict(reply)) return reply;
    throw new RunbookError(`${this.settings.server} did not answer ${request.path} with a JSON object`, {
      hint: 'Check that it is the address of a Kubernetes API server.',
    });
  }

  /** A reply to read as it comes. The deadline ends with the headers; the caller destroys the stream. */
  stream(request: ApiRequest): Promise<IncomingMessage> {
    return send(this.session.connection, this.context, { ...request, streamed: true }, (response) =>
      Promise.resolve(response),
    );
  }

  /** The open socket of an exec. To write, send a frame whose first byte is the channel; 0 is stdin. */
  async openChannels(request: Pick<ApiRequest, 'path' | 'query'>, listener: ChannelListener): Promise<WebSocket> {
    const { openChannels } = await import('./connection/websocket.ts');
    return openChannels(this.session.connection, this.context, request, listener);
  }

  /** Every API group and version with its kinds, as seen no earlier than this run. */
  groups(): Promise<GroupVersion[]> {
    if (!this.session.hasListedGroups) this.session.discovery.forgetGroups();
    this.session.hasListedGroups = true;
    return this.session.discovery.all(this);
  }

  /** Finds a kind by its name, plural, singular or short name. Throws `UnknownKindError` when there is none. */
  async resolve(kind: string, apiVersion = 'v1'): Promise<DiscoveredResource> {
    const { discovery, definedAt } = this.session;
    const { clock, signal } = this.context;
    for (let tries = 0; ; tries++) {
      const [found, ...others] = await discovery.search(this, kind, apiVersion);
      if (found && others.length === 0) return found;
      const failure = `Failed to find exact match for ${apiVersion}.${kind} by [kind, name, singularName, shortNames]`;
      if (found) {
        const versions = [found, ...others].map((each) => each.apiVersion).join(', ');
        throw new RunbookError(failure, {
          hint: `Several APIs have this kind. Set api_version to one of ${versions}.`,
        });
      }
      const defined = definedAt.get(`${kind}.${groupOf(apiVersion)}`) ?? Number.NEGATIVE_INFINITY;
      if (tries > 0 && clock.now() > defined + NEW_KIND_MS) {
        throw new UnknownKindError(failure, {
          hint: 'Check the kind and its API version, and that its CRD is installed.',
        });
      }
      if (tries > 0) await clock.sleep(Math.min(20 * tries, 500), signal);
      discovery.forget(apiVersion);
    }
  }

  /** As `resolve`, but gives `undefined` for a kind that the cluster does not serve. */
  find(kind: string, apiVersion = 'v1'): Promise<DiscoveredResource | undefined> {
    return this.resolve(kind, apiVersion).catch((error: unknown) => {
      if (error instanceof UnknownKindError) return undefined;
      throw error;
    });
  }

  /** Gives `undefined` only when the server says that there is no such object. */
  async get(target: Target, { metadataOnly }: Pick<ListOptions, 'metadataOnly'> = {}): Promise<Dict | undefined> {
    const { apiVersion, kind } = target.resource;
    try {
      if (!metadataOnly) return await this.json({ path: pathOf(target) });
      return {
        ...(await this.json({ path: pathOf(target), accept: metadataAs('PartialObjectMetadata') })),
        apiVersion,
        kind,
      };
    } catch (error) {
      await this.rethrowUnlessMissing(error, target.resource);
      return undefined;
    }
  }

  /**
   * Returns only for the API server's NotFound, or for a kind that it no longer lists. A removed CRD's address gives a
   * plain 404, but so does a gateway with no route.
   */
  async rethrowUnlessMissing(error: unknown, resource: ApiResource): Promise<void> {
    if (isNotFoundStatus(error)) return;
    if (!isApiError(error, 404) || !(await this.session.discovery.isRemoved(this, resource))) throw error;
  }

  async list(collection: Collection, options: ListOptions = {}): Promise<Listing> {
    const { apiVersion, kind } = collection.resource;
    const path = pathOf({ resource: collection.resource, namespace: collection.namespace });
    const selectors = {
      labelSelector: options.labelSelector || undefined,
      fieldSelector: options.fieldSelector || undefined,
    };
    const accept = options.metadataOnly ? metadataAs('PartialObjectMetadataList') : undefined;
    const readPages = async (limit: number | undefined): Promise<Listing> => {
      const items: Dict[] = [];
      for (let next: string | undefined; ; ) {
        const query = { ...selectors, limit, continue: next };
        const page = await this.json({ path, query, accept, signal: options.signal });
        for (const item of dictsAt(page, 'items')) items.push(Object.assign(item, { apiVersion, kind }));
        next = textAt(page, 'metadata', 'continue');
        if (!next || options.limit) return { items, resourceVersion: versionOf(page), complete: !next };
      }
    };
    return readPages(options.limit ?? PAGE_SIZE).catch((error: unknown) => {
      // The snapshot behind the pages has expired; a single reply needs none.
      if (isApiError(error, 410)) return readPages(undefined);
      throw error;
    });
  }

  /** A named create whose answer was lost gives the object that it made. */
  async create(collection: Collection, body: Dict, options: WriteOptions = {}): Promise<Dict> {
    const { resource, namespace } = collection;
    requireNamespace(collection);
    const once = !nameOf(body) && textAt(body, 'metadata', 'generateName') !== undefined;
    try {
      return await this.write({ method: 'POST', path: pathOf({ resource, namespace }), body, once }, options);
    } catch (error) {
      const ours = isApiError(error) && error.maybeApplied && nameOf(body) !== '';
      const created = ours && (await this.get({ resource, namespace, name: nameOf(body) }));
      if (!created || !couldComeFrom(body, created)) throw error;
      return created;
    }
  }

  /** A JSON patch is sent again after a lost answer only if its first operation pins the resourceVersion. */
  patch(target: Target, type: PatchType, body: Value, options: WriteOptions = {}): Promise<Dict> {
    const once = Array.isArray(body) && !isPinned(body);
    return this.write({ method: 'PATCH', path: pathOf(target), contentType: patchTypes[type], body, once }, options);
  }

  replace(target: Target, body: Dict, options: WriteOptions = {}): Promise<Dict> {
    return this.write({ method: 'PUT', path: pathOf(target), body }, options);
  }

  /** Takes the fields of DeleteOptions. Gives the object or a Status, or `undefined` when there was nothing to delete. */
  async delete(target: Target, deleteOptions: Dict = {}): Promise<Dict | undefined> {
    const dryRun = this.context.checkMode ? ['All'] : (deleteOptions.dryRun ?? null);
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', ...deleteOptions, dryRun };
    try {
      return await this.sendWrite({ method: 'DELETE', path: pathOf(target), body });
    } catch (error) {
      await this.rethrowUnlessMissing(error, target.resource);
      return isApiError(error) && error.maybeApplied
        ? { apiVersion: 'v1', kind: 'Status', status: 'Success' }
        : undefined;
    }
  }

  private sendWrite(request: ApiRequest): Promise<Dict> {
    if (!this.context.checkMode) return this.json(request);
    return this.json(request).catch((error: unknown) => {
      if (!needsLocalDryRun(this, error)) throw error;
      return localDryRun(this, request);
    });
  }

  private write(request: ApiRequest, { dryRun, query, onWarning }: WriteOptions): Promise<Dict> {
    const dry = dryRun || this.context.checkMode;
    return this.sendWrite({
      ...request,
      onWarning,
      pinned: isPinned(request.body),
      query: { ...query, dryRun: dry ? 'All' : undefined },
    });
  }
}
