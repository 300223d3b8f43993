/** Which kinds a cluster serves. Each group is asked about once, and again when a kind is not in it or seems to have gone. */
import { type Dict, isDict } from '../values.ts';
import type { KubeClient } from './client.ts';
import { pauseBefore } from './connection/retry.ts';
import { ApiError, isApiError, isNotFoundStatus } from './errors.ts';
import { dictsAt, groupOf, textAt, textsAt } from './objects.ts';
import { refuseOldServer } from './version.ts';

export interface ApiResource {
  /** With its group: `apps/v1`. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface DiscoveredResource extends ApiResource {
  readonly singular: string;
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
  readonly subresources: readonly string[];
  readonly verbs: readonly string[];
}

export interface GroupVersion {
  readonly apiVersion: string;
  readonly preferred: boolean;
  /** An aggregated API whose server does not answer. Its kinds are unknown, not absent. */
  readonly stale: boolean;
  readonly resources: readonly DiscoveredResource[];
}

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json';

export function apiPath(apiVersion: string): string {
  return `/${groupOf(apiVersion) ? 'apis' : 'api'}/${encodeURIComponent(apiVersion).replaceAll('%2F', '/')}`;
}

export function isSameKind(a: ApiResource, b: ApiResource | undefined): boolean {
  return a.apiVersion === b?.apiVersion && a.plural === b.plural && a.namespaced === b.namespaced;
}

function describe(apiVersion: string, entry: Dict, subresources: string[]): DiscoveredResource {
  const kind = textAt(entry, 'kind') ?? textAt(entry, 'responseKind', 'kind') ?? '';
  return {
    apiVersion,
    kind,
    plural: textAt(entry, 'name') ?? textAt(entry, 'resource') ?? '',
    namespaced: entry.namespaced === true || entry.scope === 'Namespaced',
    singular: textAt(entry, 'singularName') || textAt(entry, 'singularResource') || kind.toLowerCase(),
    shortNames: textsAt(entry, 'shortNames'),
    categories: textsAt(entry, 'categories'),
    subresources,
    verbs: textsAt(entry, 'verbs'),
  };
}

/** An API server's lists of kinds follow a CRD's coming or going by a moment. These looks span about 1.5 s. */
const LOOKS = 6;

function pauseAfter(look: number, { context }: KubeClient): Promise<void> {
  return context.clock.sleep(pauseBefore(look + 1), context.signal);
}

async function isUnlisted(client: KubeClient, apiVersion: string): Promise<boolean> {
  const list = await client.json({ path: '/apis' });
  const versions = dictsAt(list, 'groups').flatMap((group) => dictsAt(group, 'versions'));
  return list.kind === 'APIGroupList' && !versions.some(({ groupVersion }) => groupVersion === apiVersion);
}

/** An unknown group gets a plain 404, as from a gateway with no route, so only the list of groups shows it absent. */
async function fetchResourceList(client: KubeClient, apiVersion: string, tries?: number): Promise<Dict> {
  for (let look = 1; ; look++) {
    try {
      return await client.json({ path: apiPath(apiVersion), tries });
    } catch (error) {
      if (!isApiError(error, 404) || !groupOf(apiVersion)) throw error;
      if (isNotFoundStatus(error) || (await isUnlisted(client, apiVersion))) return {};
      if (look === LOOKS) throw error;
    }
    await pauseAfter(look, client);
  }
}

async function fetchResources(client: KubeClient, apiVersion: string, tries?: number): Promise<DiscoveredResource[]> {
  const list = await fetchResourceList(client, apiVersion, tries);
  const entries = dictsAt(list, 'resources');
  // The list tells an old server for free, so a current one is never asked for its version.
  if (entries.some(({ name, version }) => name === 'pods/eviction' && version === 'v1beta1')) {
    await refuseOldServer(client);
  }
  const names = entries.map((entry) => (textAt(entry, 'name') ?? '').split('/'));
  return entries.flatMap((entry, index) => {
    const [plural, part] = names[index] ?? [];
    const subresources = names.flatMap(([parent, name]) => (parent === plural && name ? [name] : []));
    return part ? [] : [describe(apiVersion, entry, subresources)];
  });
}

/** Servers before 1.30 list only the names of groups, and each is then asked in turn. */
async function fetchEachGroup(client: KubeClient, groups: Dict[]): Promise<GroupVersion[]> {
  const fetches = groups.flatMap((group) =>
    dictsAt(group, 'versions').map(async (version): Promise<GroupVersion> => {
      const apiVersion = textAt(version, 'groupVersion') ?? '';
      const resources = await fetchResources(client, apiVersion, 3).catch((error: unknown) => {
        if (isApiError(error)) return undefined;
        throw error;
      });
      const preferred = apiVersion === textAt(group, 'preferredVersion', 'groupVersion');
      return { apiVersion, preferred, stale: !resources, resources: resources ?? [] };
    }),
  );
  return Promise.all(fetches);
}

async function fetchGroups(client: KubeClient): Promise<GroupVersion[]> {
  const list = await client.json({ path: '/apis', accept: AGGREGATED });
  if (list.kind !== 'APIGroupDiscoveryList') return fetchEachGroup(client, dictsAt(list, 'groups'));
  return dictsAt(list, 'items').flatMap((group) =>
    dictsAt(group, 'versions').map((version, index) => {
      const apiVersion = `${textAt(group, 'metadata', 'name')}/${textAt(version, 'version')}`;
      const resources = dictsAt(version, 'resources')
        .filter((entry) => isDict(entry.responseKind) && entry.responseKind.kind)
        .map((entry) => {
          const subresources = dictsAt(entry, 'subresources').map((part) => textAt(part, 'subresource') ?? '');
          return describe(apiVersion, entry, subresources);
        });
      return { apiVersion, preferred: index === 0, stale: version.freshness === 'Stale', resources };
    }),
  );
}

/** The ways to name a kind, best first. */
const namings: readonly ((resource: DiscoveredResource, name: string) => boolean)[] = [
  (resource, name) => resource.kind === name,
  (resource, name) => resource.plural === name || resource.singular === name,
  (resource, name) => resource.shortNames.includes(name),
  (resource, name) => `${resource.kind}List` === name,
  (resource, name) => [resource.kind.toLowerCase(), resource.plural].includes(name.toLowerCase()),
];

function matching(resources: readonly DiscoveredResource[], name: string): DiscoveredResource[] {
  for (const names of namings) {
    const found = resources.filter((resource) => names(resource, name));
    if (found.length > 0) return found;
  }
  return [];
}

export class Discovery {
  private readonly resources = new Map<string, Promise<DiscoveredResource[]>>();
  private readonly groups = new Map<'all', Promise<GroupVersion[]>>();
  /** Replaced and not cleared, so that a search that is under way cannot bring back what was forgotten. */
  private answers = new Map<string, DiscoveredResource[]>();

  /** Every group and version, the core one first. */
  async all(client: KubeClient): Promise<GroupVersion[]> {
    const [resources, groups] = await Promise.all([this.inVersion(client, 'v1'), this.inGroups(client)]);
    return [{ apiVersion: 'v1', preferred: true, stale: false, resources }, ...groups];
  }

  /** The kinds that answer to a name. A long manifest asks the same for each of its objects. */
  async search(client: KubeClient, name: string, apiVersion: string): Promise<DiscoveredResource[]> {
    const { answers } = this;
    const question = `${apiVersion} ${name}`;
    const found = answers.get(question) ?? (await this.lookUp(client, name, apiVersion));
    if (found.length > 0) answers.set(question, found);
    return found;
  }

  /** A version without a group, such as the default `v1`, is sought in every group. */
  private async lookUp(client: KubeClient, name: string, apiVersion: string): Promise<DiscoveredResource[]> {
    if (groupOf(apiVersion)) return matching(await this.inVersion(client, apiVersion), name);
    const core = apiVersion === 'v1' ? matching(await this.inVersion(client, 'v1'), name) : [];
    if (core.length > 0) return core;
    const groups = (await this.inGroups(client)).filter((group) => group.apiVersion.endsWith(`/${apiVersion}`));
    const found = matching(
      groups.flatMap((group) => group.resources),
      name,
    );
    const stale = groups.find((group) => group.stale);
    if (found.length > 0 || !stale) return found;
    this.forget(apiVersion);
    throw new ApiError(503, `Cannot tell whether the kind ${name} exists: the API ${stale.apiVersion} is unavailable`);
  }

  /** Asks afresh whether a kind is no longer served at the address that it had. */
  async isRemoved(client: KubeClient, resource: ApiResource): Promise<boolean> {
    const { apiVersion } = resource;
    if (!groupOf(apiVersion)) return false;
    for (let look = 1; ; look++) {
      this.forget(apiVersion);
      const served = await this.inVersion(client, apiVersion);
      if (!served.some((each) => isSameKind(resource, each))) return true;
      if (look === LOOKS) return false;
      await pauseAfter(look, client);
    }
  }

  forgetGroups(): void {
    this.groups.clear();
    this.answers = new Map();
  }

  /** Forgets what could have changed about one API version, or about all. The core group never changes. */
  forget(apiVersion?: string): void {
    this.forgetGroups();
    for (const known of this.resources.keys()) {
      if (known !== 'v1' && (apiVersion === undefined || known === apiVersion)) this.resources.delete(known);
    }
  }

  private inVersion(client: KubeClient, apiVersion: string): Promise<DiscoveredResource[]> {
    return client.share(this.resources, apiVersion, (detached) => fetchResources(detached, apiVersion));
  }

  private inGroups(client: KubeClient): Promise<GroupVersion[]> {
    return client.share(this.groups, 'all', fetchGroups);
  }
}
