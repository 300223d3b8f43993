import { type TestCluster, testCluster, uniqueName } from './cluster.ts';
import { type FaultProxy, type ProxyOptions, startFaultProxy } from './fault-proxy.ts';
import { playTasks, type TestPlayOptions } from './play.ts';

export function configMap(name: string, data: object = { key: 'value' }, metadata: object = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data };
}

export function secret(name: string, stringData: object) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}

export function service(name: string, ports: object[], spec: object = {}) {
  return { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { ports, ...spec } };
}

export function container(name = 'main', fields: object = {}) {
  return { name, image: 'busybox', command: ['sleep', '3600'], ...fields };
}

/** A pod with this spec is never scheduled. */
export const NOWHERE = { nodeSelector: { 'example.test/nowhere': 'true' } };

export function deployment(name: string, spec: object = {}, pod: object = {}) {
  const labels = { app: name };
  const template = {
    metadata: { labels },
    spec: { terminationGracePeriodSeconds: 0, containers: [container()], ...pod },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { replicas: 0, selector: { matchLabels: labels }, template, ...spec },
  };
}

export function job(name: string, spec: object = {}, pod: object = {}) {
  const template = { spec: { restartPolicy: 'Never', containers: [container('main', { command: ['true'] })], ...pod } };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: { template, ...spec } };
}

/** A CRD in a group of its own, and a maker of its objects. */
export function lamps(version: object = {}) {
  const group = `${uniqueName('lamps')}.example.test`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `lamps.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Lamp', plural: 'lamps' },
      versions: [{ name: 'v1', served: true, storage: true, schema, ...version }],
    },
  };
  const lamp = (name: string, fields: object = {}) => ({
    apiVersion: `${group}/v1`,
    kind: 'Lamp',
    metadata: { name },
    ...fields,
  });
  return { group, crd, lamp };
}

export interface Bench {
  cluster: TestCluster;
  namespace: string;
  /** Every request of `run` goes through it. */
  proxy: FaultProxy;
  /** Runs tasks whose Kubernetes modules default to the namespace. `results` has each task's, in order. */
  run(tasks: object[], options?: TestPlayOptions): Promise<Awaited<ReturnType<typeof playTasks>> & { results: any[] }>;
  /** The result of one `k8s` task. */
  k8s(args: object, options?: TestPlayOptions): Promise<any>;
  /** A path in the namespace, such as `configmaps/a` or `deployments/web`. */
  path(rest: string): string;
  live(rest: string): Promise<any>;
}

const groups: Record<string, string> = { deployments: 'apps', statefulsets: 'apps', jobs: 'batch' };

/** Gives each test of a suite a new namespace, and a proxy that records its requests. */
export function useBench(open: () => Promise<TestCluster> = testCluster): Bench {
  const bench = {
    async run(tasks, options = {}) {
      const defaults = { namespace: bench.namespace };
      const modules = ['k8s', 'k8s_info', 'k8s_scale', 'k8s_json_patch', 'k8s_service'];
      const block = {
        block: tasks,
        ignore_errors: true,
        module_defaults: Object.fromEntries(modules.map((name) => [name, defaults])),
      };
      const run = await playTasks([block], { ...options, env: { KUBECONFIG: bench.proxy.kubeconfig, ...options.env } });
      if (run.tasks.length === 0) throw new Error(run.text);
      return { ...run, results: run.tasks.map((task) => task.result) };
    },
    k8s: async (args, options) => (await bench.run([{ k8s: args }], options)).results[0],
    path(rest) {
      const group = groups[rest.split('/')[0] ?? ''];
      return `${group ? `/apis/${group}/v1` : '/api/v1'}/namespaces/${bench.namespace}/${rest}`;
    },
    live: (rest) => bench.cluster.get(bench.path(rest)),
  } as Bench;
  beforeEach(async () => {
    bench.cluster = await open();
    bench.namespace = await bench.cluster.namespace('k8s');
    bench.proxy = await startFaultProxy(bench.cluster);
  });
  afterEach(() => bench.proxy.close());
  return bench;
}

/** Spoils the first requests that match, one fault each. */
export function spoil(
  matches: (request: FaultProxy['requests'][number]) => boolean,
  ...faults: any[]
): ProxyOptions['fault'] {
  return (request) => (matches(request) ? faults.shift() : undefined);
}
