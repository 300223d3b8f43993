/** The part of the Kubernetes client that users' modules may rely on. The rest is free to change. */
import { connect as connectClient, type KubeClient } from '../../module_utils/k8s/client.ts';
import type { AuthParams, WaitParams } from '../../module_utils/k8s/spec.ts';
import { applyDefinitions as applyAll } from '../../module_utils/k8s/write/apply.ts';
import type { ModuleContext, ModuleResult, RunContext } from '../../module_utils/module.ts';
import type { Dict } from '../../module_utils/values.ts';
import { fromUser } from '../../templating/plugins.ts';

interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** The namespace is ignored for a cluster-wide kind. Without one, a list covers all namespaces. */
interface Collection {
  readonly resource: Resource;
  readonly namespace?: string | undefined;
}

interface Selectors {
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
}

export interface KubernetesClient {
  /** The context's namespace under `use_context_namespace`. `applyDefinitions` uses it by itself. */
  readonly defaultNamespace?: string | undefined;
  /** Finds a kind by its name, plural or short name. Throws when the cluster does not serve it. */
  resolve(kind: string, apiVersion?: string): Promise<Resource>;
  /** Gives `undefined` when there is no such object. */
  get(
    target: Collection & { readonly name: string; readonly subresource?: 'status' | 'scale' | 'approval' },
  ): Promise<Dict | undefined>;
  list(collection: Collection, selectors?: Selectors): Promise<{ readonly items: Dict[] }>;
}

interface ApplyOptions {
  readonly state?: 'present' | 'patched' | 'absent' | undefined;
  readonly force?: boolean | undefined;
  readonly apply?: boolean | undefined;
  /** Writes only `status`, `spec.replicas` or an approval's `status.conditions`, of objects that exist. */
  readonly subresource?: 'status' | 'scale' | 'approval' | undefined;
  /** The parameters of `waitSpec`. */
  readonly wait?: WaitParams | undefined;
}

/** `params` are those of `authSpec`. */
export function connect(params: AuthParams, context: RunContext): KubernetesClient {
  return connectClient(params, context);
}

/** Does what a `k8s` task does with whole objects, and gives its result. A key set to `undefined` is left out. */
export function applyDefinitions(
  client: KubernetesClient,
  objects: readonly object[],
  { state = 'present', force = false, apply = false, wait, subresource }: ApplyOptions,
  context: ModuleContext,
): Promise<ModuleResult> {
  return applyAll(
    client as KubeClient,
    objects.map(fromUser) as Dict[],
    { state, force, apply, wait, subresource },
    context,
  );
}
