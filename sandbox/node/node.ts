import type { Api } from '../api.ts';
import { attempt, follow, type Reconcile } from './follow.ts';
import {
  ifUnchanged,
  KUBELET_PORT,
  type KubeObject,
  NO_CONTAINERS,
  NODE_ADDRESS,
  NODE_NAME,
  objectPath,
} from './objects.ts';
import { podReconciler } from './pods.ts';
import { type Claim, createDefaultClass, reconcileClaim, reconcileVolume, type Volume } from './volumes.ts';

/** Roomy enough for any real stack, yet finite, so that an absurd request stays unschedulable. */
const CAPACITY = { cpu: '256', memory: '1Ti', 'ephemeral-storage': '10Ti', pods: '10000' };

interface Service extends KubeObject {
  readonly spec: { readonly type: string; readonly loadBalancerIP?: string };
  readonly status: { readonly loadBalancer: { readonly ingress?: readonly object[] } };
}

async function register(api: Api): Promise<void> {
  const { gitVersion, platform } = (await api.send('GET', '/version')) as { gitVersion: string; platform: string };
  const architecture = platform.split('/')[1];
  const now = new Date().toISOString();
  const ready = { type: 'Ready', status: 'True', reason: 'Simulated', message: NO_CONTAINERS };
  await api.send('POST', '/api/v1/nodes', {
    metadata: {
      name: NODE_NAME,
      labels: { 'kubernetes.io/hostname': NODE_NAME, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': architecture },
    },
    status: {
      capacity: CAPACITY,
      allocatable: CAPACITY,
      conditions: [{ ...ready, lastHeartbeatTime: now, lastTransitionTime: now }],
      addresses: [
        { type: 'InternalIP', address: NODE_ADDRESS },
        { type: 'Hostname', address: NODE_NAME },
      ],
      daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
      nodeInfo: { architecture, operatingSystem: 'linux', kubeletVersion: gitVersion },
    },
  });
}

/** Gives each LoadBalancer an address from the range reserved for documentation, where nothing answers. */
function serviceReconciler(api: Api): Reconcile<Service> {
  let count = 0;
  return async (service) => {
    if (service.spec.type !== 'LoadBalancer' || service.status.loadBalancer.ingress?.length) return;
    const ip = service.spec.loadBalancerIP ?? `192.0.2.${(count++ % 254) + 1}`;
    const status = { loadBalancer: { ingress: [{ ip }] } };
    await attempt(api, 'PATCH', `${objectPath('services', service)}/status`, { ...ifUnchanged(service), status });
  };
}

/** Registers the simulated node, which then works until the signal aborts. The real scheduler places its pods. */
export async function startNode(api: Api, signal: AbortSignal): Promise<void> {
  await Promise.all([register(api), createDefaultClass(api)]);
  void follow(api, `/api/v1/pods?fieldSelector=spec.nodeName=${NODE_NAME}`, signal, podReconciler(api));
  void follow(api, '/api/v1/persistentvolumeclaims', signal, (claim: Claim) => reconcileClaim(api, claim));
  void follow(api, '/api/v1/persistentvolumes', signal, (volume: Volume) => reconcileVolume(api, volume));
  void follow(api, '/api/v1/services', signal, serviceReconciler(api));
}
