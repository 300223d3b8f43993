import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../api.ts';
import { attempt } from './follow.ts';
import { ifUnchanged, type KubeObject, objectPath } from './objects.ts';

const PROVISIONER = 'runbook.io/sandbox';
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';
/** The volume controller's request for a new volume, made once it has found no existing one that fits. */
const PROVISIONER_WANTED = 'volume.kubernetes.io/storage-provisioner';
/** How long a claim whose class the sandbox lacks is left for a volume of the playbook's own to bind. */
const STATIC_BINDING_MS = 1000;
const STORAGE_CLASSES = '/apis/storage.k8s.io/v1/storageclasses';

export interface Claim extends KubeObject {
  readonly spec: {
    readonly accessModes: readonly string[];
    readonly resources: { readonly requests: { readonly storage: string } };
    readonly storageClassName?: string;
    readonly volumeMode?: string;
    readonly volumeName?: string;
    readonly selector?: object;
  };
  readonly status: { readonly phase: string; readonly capacity?: { readonly storage: string } };
}

export interface Volume extends KubeObject {
  readonly spec: { readonly persistentVolumeReclaimPolicy: string };
  readonly status: { readonly phase: string };
}

export async function createDefaultClass(api: Api): Promise<void> {
  await api.send('POST', STORAGE_CLASSES, {
    metadata: { name: 'sandbox', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: PROVISIONER,
    allowVolumeExpansion: true,
  });
}

function volumeName(claim: Claim): string {
  return `pvc-${claim.metadata.uid}`;
}

async function provision(api: Api, claim: Claim): Promise<void> {
  const { name, namespace, uid, annotations, resourceVersion } = claim.metadata;
  const { accessModes, resources, storageClassName, volumeMode } = claim.spec;
  const storageClass = storageClassName
    ? await api.request('GET', `${STORAGE_CLASSES}/${storageClassName}`)
    : undefined;
  const known = storageClass?.status === 200 ? (storageClass.body as { reclaimPolicy: string }) : undefined;
  if (!annotations?.[PROVISIONER_WANTED]) {
    if (known) return;
    await sleep(STATIC_BINDING_MS, undefined, { ref: false });
    const { body } = await api.request('GET', objectPath('persistentvolumeclaims', claim));
    if ((body as Claim).metadata.resourceVersion !== resourceVersion) return;
  }
  await attempt(api, 'POST', '/api/v1/persistentvolumes', {
    metadata: { name: volumeName(claim), annotations: { [PROVISIONED_BY]: PROVISIONER } },
    spec: {
      accessModes,
      capacity: resources.requests,
      storageClassName,
      volumeMode,
      persistentVolumeReclaimPolicy: known?.reclaimPolicy ?? 'Delete',
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace, uid },
      // A driver that does not exist, so that no controller ever acts on a folder of this machine.
      csi: { driver: 'sandbox.runbook.io', volumeHandle: uid },
    },
  });
}

async function expand(api: Api, claim: Claim): Promise<void> {
  const capacity = claim.spec.resources.requests;
  await attempt(api, 'PATCH', `/api/v1/persistentvolumes/${volumeName(claim)}`, { spec: { capacity } });
  const path = `${objectPath('persistentvolumeclaims', claim)}/status`;
  await attempt(api, 'PATCH', path, { ...ifUnchanged(claim), status: { capacity } });
}

/** Gives a volume to every claim, whatever its class, unless the claim asks for particular volumes. */
export async function reconcileClaim(api: Api, claim: Claim): Promise<void> {
  const { spec, status, metadata } = claim;
  if (metadata.deletionTimestamp || spec.selector) return;
  if (!spec.volumeName) return provision(api, claim);
  const grown = status.phase === 'Bound' && status.capacity?.storage !== spec.resources.requests.storage;
  if (grown && spec.volumeName === volumeName(claim)) await expand(api, claim);
}

export async function reconcileVolume(api: Api, volume: Volume): Promise<void> {
  const ours = volume.metadata.annotations?.[PROVISIONED_BY] === PROVISIONER && !volume.metadata.deletionTimestamp;
  if (ours && volume.status.phase === 'Released' && volume.spec.persistentVolumeReclaimPolicy === 'Delete') {
    await attempt(api, 'DELETE', objectPath('persistentvolumes', volume));
  }
}
