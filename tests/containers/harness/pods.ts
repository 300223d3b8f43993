import { eventually, type TestCluster } from '../../support/cluster.ts';

/** A container that runs a script and then idles until it is told to stop. */
export function idling(name: string, script = 'true', extra = {}) {
  return {
    name,
    image: 'busybox',
    command: ['sh', '-c', `${script}; trap 'exit 0' TERM; sleep 9999 & wait`],
    ...extra,
  };
}

/** Creates a pod, and by default waits until it is ready. */
export async function startPod(cluster: TestCluster, metadata: any, spec: object, until = isReady): Promise<any> {
  const pods = `/api/v1/namespaces/${metadata.namespace}/pods`;
  await cluster.send('POST', pods, { metadata, spec });
  return eventually(async () => {
    const pod = await cluster.get(`${pods}/${metadata.name}`);
    return until(pod) && pod;
  });
}

export function isReady(pod: any): boolean {
  return pod.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
}
