import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, type TestCluster, testCluster, uniqueName } from '../support/cluster.ts';
import { startRunbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const FREE_PORTS = ['--health-probe-bind-address=127.0.0.1:0', '--metrics-bind-address=127.0.0.1:0', '--proxy-port=0'];

const ROLE_VARS = `
me: "{{ ansible_operator_meta.name }}"
here: "{{ ansible_operator_meta.namespace }}"
folder: "{{ role_path | dirname | dirname }}"`;

export type RunningOperator = ReturnType<typeof startOperator>;

/** Every line of its output must be JSON. */
export function startOperator(cwd: string, env: Record<string, string>, flags: string[] = []) {
  const started = startRunbook(['operator', ...flags, ...FREE_PORTS], { cwd, env });
  const lines = (): any[] =>
    started.output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const logged = (message: string) =>
    eventually(() => {
      const line = lines().find(({ msg }) => msg.includes(message));
      if (line || started.child.exitCode === null) return line;
      throw new Error(`The operator ended:\n${started.output.stdout}${started.output.stderr}`);
    });
  const address = async (what: string) => `127.0.0.1:${(await logged(`Serving ${what}`)).port}`;
  return {
    ...started,
    lines,
    logged,
    address,
    /** How many runs of this object have ended. */
    runs: (name: string) => lines().filter((line) => line.name === name && 'seconds' in line).length,
    metrics: async () => (await fetch(`http://${await address('metrics')}/metrics`)).text(),
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      started.child.kill(signal);
      return started.done;
    },
  };
}

export function conditionOf(object: any, type: string) {
  return object?.status?.conditions?.find((each: any) => each.type === type);
}

/** A kind `Shop` in a group of its own, a namespace for it, and the operators that a test starts on it. */
export async function shopFixture(given?: TestCluster) {
  const cluster = given ?? (await testCluster());
  const group = `${uniqueName('operator')}.example.test`;
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: OPEN, status: OPEN } } };
  const versions = [{ name: 'v1', served: true, storage: true, subresources: { status: {} }, schema }];
  const spec = { group, scope: 'Namespaced', names: { kind: 'Shop', plural: 'shops' }, versions };
  await cluster.send('POST', CRDS, { metadata: { name: `shops.${group}` }, spec });
  const namespace = await cluster.namespace('operator');
  const shops = `/apis/${group}/v1/namespaces/${namespace}/shops`;
  await eventually(() => cluster.get(shops));
  const operators: RunningOperator[] = [];
  const read = (name: string) => cluster.get(`${shops}/${name}`);
  const once = (name: string, type: string) =>
    eventually(async () => {
      const shop = await read(name);
      return conditionOf(shop, type)?.status === 'True' && shop;
    }).catch((error: Error) => {
      throw new Error(`${name} is not ${type}:\n${operators.at(-1)?.output.stdout.slice(-3000)}`, { cause: error });
    });
  return {
    cluster,
    group,
    namespace,
    shops,
    read,
    core: (path: string, where = namespace) => `/api/v1/namespaces/${where}/${path}`,
    /** A folder with one watch of the role `shop`. `tasks` is its main file. */
    project: (tasks: string, watch: object = {}, files: Record<string, string> = {}) =>
      tempFolder({
        'watches.yaml': JSON.stringify([{ group, version: 'v1', kind: 'Shop', role: 'shop', ...watch }]),
        'roles/shop/tasks/main.yaml': tasks,
        'roles/shop/vars/main.yaml': ROLE_VARS,
        ...files,
      }),
    start(folder: string, flags: string[] = [], env: Record<string, string> = {}) {
      const ours = { WATCH_NAMESPACE: namespace, ANSIBLE_GATHERING: 'explicit', API_GROUP: group };
      operators.push(startOperator(folder, { ...cluster.env, ...ours, ...env }, flags));
      return operators.at(-1)!;
    },
    create: (name: string, spec: object = {}, metadata: object = {}) =>
      cluster.send('POST', shops, { apiVersion: `${group}/v1`, kind: 'Shop', metadata: { name, ...metadata }, spec }),
    patch: (name: string, patch: object) => cluster.send('PATCH', `${shops}/${name}`, patch),
    succeeded: (name: string) => once(name, 'Successful'),
    failure: async (name: string) => conditionOf(await once(name, 'Failure'), 'Failure'),
    /** Ends the operators, and deletes the shops. */
    async reset() {
      await Promise.all(operators.splice(0).map((operator) => operator.stop('SIGTERM')));
      for (const { metadata } of (await cluster.get(shops)).items) {
        await cluster.request('PATCH', `${shops}/${metadata.name}`, { metadata: { finalizers: null } });
      }
      await cluster.send('DELETE', shops);
    },
    remove: () => cluster.send('DELETE', `${CRDS}/shops.${group}`),
  };
}

export type ShopFixture = Awaited<ReturnType<typeof shopFixture>>;

/** Gives the tests of one `describe` a fixture, which is reset after each. */
export function useShops(): ShopFixture {
  const fixture = {} as ShopFixture;
  before(async () => void Object.assign(fixture, await shopFixture()));
  afterEach(() => fixture.reset());
  after(() => fixture.remove());
  return fixture;
}

/** The task that keeps `text` in a ConfigMap named after the object. */
export const KEEP_PAGE = `
- k8s:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: "{{ me }}", namespace: "{{ here }}"}
      data: {text: "{{ text | default('none') }}"}
`;

/** A command that makes the file `NAME.began` in the project's folder, and waits there for `NAME.go`. */
export const HOLD = `
- shell: cd {{ folder }}; touch {{ me }}.began; until test -e {{ me }}.go; do sleep 0.05; done
  when: hold | default(false)
`;

export function textOf(folder: string, name: string): string {
  return readFileSync(join(folder, name), 'utf8');
}
