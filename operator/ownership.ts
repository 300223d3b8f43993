/** What one reconcile's requests mean for ownership. Native modules and the proxy both ask here. */
import { compactJson } from '../module_utils/json.ts';
import type { KubeClient } from '../module_utils/k8s/client.ts';
import type { ApiRequest } from '../module_utils/k8s/connection/transport.ts';
import type { DiscoveredResource } from '../module_utils/k8s/discovery.ts';
import { isApiError } from '../module_utils/k8s/errors.ts';
import { dictAt, dictsAt, textAt, withMetadata } from '../module_utils/k8s/objects.ts';
import { type Dict, isDict } from '../module_utils/values.ts';
import {
  type Marks,
  marksOf,
  OWNER_NAME,
  OWNER_TYPE,
  type Owner,
  ownersOf,
  typeOf,
  typeOfReference,
} from './owners.ts';

/** A collection or one of its objects, never a subresource. */
export interface Address {
  readonly resource: DiscoveredResource;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
}

export interface Write {
  readonly verb: 'create' | 'apply' | 'replace';
  readonly address: Address;
  /** Of the body. */
  readonly metadata: Dict;
  readonly fieldManager: string | undefined;
}

export interface OwnershipOptions {
  readonly client: KubeClient;
  readonly owner: Owner;
  readonly ownerTypes: ReadonlySet<string>;
  /** Whether a kind is to be watched for this owner's kind, and is not yet. */
  needsWatch(resource: DiscoveredResource): boolean;
  watch(resource: DiscoveredResource, seen?: readonly Dict[]): Promise<void>;
}

const API_PATH = /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?\/?$/;

export function verbOf(method: string | undefined, contentType = ''): Write['verb'] | undefined {
  if (method === 'POST') return 'create';
  if (method === 'PUT') return 'replace';
  return method === 'PATCH' && contentType.startsWith('application/apply-patch') ? 'apply' : undefined;
}

export function withMarks(object: Dict, { ownerReferences, annotations }: Marks): Dict {
  return withMetadata(object, {
    ...(ownerReferences.length > 0 && {
      ownerReferences: [...dictsAt(object, 'metadata', 'ownerReferences'), ...ownerReferences],
    }),
    ...(Object.keys(annotations).length > 0 && {
      annotations: { ...dictAt(object, 'metadata', 'annotations'), ...annotations },
    }),
  });
}

export class Ownership {
  readonly #options: OwnershipOptions;

  constructor(options: OwnershipOptions) {
    this.#options = options;
  }

  /** Gives `undefined` for a path that is not of a kind that can be watched. */
  async addressOf(path: string): Promise<Address | undefined> {
    const [, core, grouped, namespace, plural, name] = API_PATH.exec(path) ?? [];
    const apiVersion = core ?? grouped;
    // Such a path is the subresource of a namespace.
    if (!apiVersion || !plural || (core && namespace && ['status', 'finalize'].includes(plural))) return undefined;
    const resource = await this.#options.client.find(plural, apiVersion);
    if (!resource?.verbs.includes('watch') || (namespace && !resource.namespaced)) return undefined;
    return { resource, namespace, name: name && decodeURIComponent(name) };
  }

  /** What to add to a write. A new object gets its owner. One that exists is never adopted, and keeps what it has. */
  async marksFor(write: Write): Promise<Marks> {
    const { verb, address, metadata } = write;
    const live = verb === 'create' ? undefined : await this.#metadataAt(address);
    const marks = live ? this.#kept(live, write) : marksOf(this.#options.owner, address.namespace);
    if (!live && this.#options.needsWatch(address.resource)) await this.#options.watch(address.resource);
    const given = new Set(dictsAt(metadata, 'ownerReferences').map(({ uid }) => uid));
    return { ...marks, ownerReferences: marks.ownerReferences.filter(({ uid }) => !given.has(uid)) };
  }

  /** For a request by another program, whose reply is passed on unread. */
  async lookAt({ resource, namespace, name }: Address): Promise<void> {
    if (!name || !this.#options.needsWatch(resource)) return;
    const live = await this.#metadataAt({ resource, namespace, name });
    if (live && this.#isDependent(live)) await this.#options.watch(resource);
  }

  /** For a request by a native module. */
  async exchange(request: ApiRequest, send: (request: ApiRequest) => Promise<Dict>): Promise<Dict> {
    const { path, method, contentType, body, query } = request;
    const verb = verbOf(method, contentType);
    const address = verb && isDict(body) ? await this.addressOf(path) : undefined;
    if (verb && address && isDict(body)) {
      const fieldManager = query?.fieldManager?.toString();
      const marks = await this.marksFor({ verb, address, metadata: dictAt(body, 'metadata'), fieldManager });
      return send({ ...request, body: withMarks(body, marks) });
    }
    const reply = await send(request);
    if ((method ?? 'GET') === 'GET') await this.#noticeRead(request, reply);
    return reply;
  }

  /** After a restart nothing is created, so reading a dependent starts its watch too. A long manifest is read as a list. */
  async #noticeRead({ path, accept }: ApiRequest, reply: Dict): Promise<void> {
    const seen = [reply, ...dictsAt(reply, 'items')].filter((object) => this.#isDependent(object));
    const address = seen.length > 0 ? await this.addressOf(path) : undefined;
    if (address && this.#options.needsWatch(address.resource)) {
      await this.#options.watch(address.resource, accept ? [] : seen);
    }
  }

  #isDependent(object: Dict): boolean {
    const ownType = typeOf(this.#options.owner.resource);
    return ownersOf(object).some(({ type }) => type === ownType);
  }

  /** An object that may not be read counts as one that exists and has no owner. */
  async #metadataAt({ resource, namespace, name }: Address): Promise<Dict | undefined> {
    if (!name || (resource.namespaced && !namespace)) return {};
    return this.#options.client.get({ resource, namespace, name }, { metadataOnly: true }).catch((error: unknown) => {
      if (isApiError(error, 403, 405)) return {};
      throw error;
    });
  }

  /** The marks that a replace, or an apply by the manager that set them, would take away unasked. */
  #kept(live: Dict, { verb, metadata, fieldManager }: Write): Marks {
    const { ownerTypes } = this.#options;
    const applied = dictsAt(live, 'metadata', 'managedFields').filter(
      ({ manager, operation }) => manager === fieldManager && operation === 'Apply',
    );
    const wouldDrop = (text = ''): boolean => verb === 'replace' || compactJson(applied).includes(text);
    const given = metadata.ownerReferences;
    const isCleared = given === null || (Array.isArray(given) && given.length === 0);
    const references = dictsAt(live, 'metadata', 'ownerReferences').filter(
      (reference) => !isCleared && ownerTypes.has(typeOfReference(reference)) && wouldDrop(textAt(reference, 'uid')),
    );
    const [name, type = ''] = [OWNER_NAME, OWNER_TYPE].map((key) => textAt(live, 'metadata', 'annotations', key));
    const isMentioned = OWNER_NAME in dictAt(metadata, 'annotations');
    const keepsAnnotations = name && ownerTypes.has(type) && wouldDrop(OWNER_NAME) && !isMentioned;
    return {
      ownerReferences: references,
      annotations: keepsAnnotations ? { [OWNER_NAME]: name, [OWNER_TYPE]: type } : {},
    };
  }
}
