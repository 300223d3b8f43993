/** The few fields of Kubernetes objects that the simulated node reads. */
export interface KubeObject {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation?: number;
    readonly deletionTimestamp?: string;
    readonly deletionGracePeriodSeconds?: number;
    readonly annotations?: Readonly<Record<string, string>>;
    readonly ownerReferences?: readonly { readonly kind: string }[];
  };
}

export const NODE_NAME = 'sandbox';
export const NODE_ADDRESS = '127.0.0.1';
export const KUBELET_PORT = 10250;
export const NO_CONTAINERS = 'no container runs in a runbook sandbox';

export function objectPath(plural: string, { metadata: { namespace, name } }: KubeObject): string {
  return `/api/v1${namespace ? `/namespaces/${namespace}` : ''}/${plural}/${name}`;
}

/** Makes a patch fail if the object has changed since it was seen; the newer version then arrives by the watch. */
export function ifUnchanged({ metadata: { resourceVersion } }: KubeObject): { metadata: object } {
  return { metadata: { resourceVersion } };
}
