import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, testCluster } from '../support/cluster.ts';
import { runbook } from '../support/command.ts';
import { streamProblems } from '../support/events.ts';
import { tempFolder } from '../support/folders.ts';
import { playTasks, type TestPlayOptions } from '../support/play.ts';

/** Runs the built command with --json, and checks its stream. */
export async function command(args: string[], options: Parameters<typeof runbook>[1]) {
  const { code, stdout, stderr } = await runbook([...args, '--json'], options);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line || JSON.stringify(stderr)));
  const problems = streamProblems(events);
  if (problems.length > 0) throw new Error(problems.join('\n'));
  const text = events.map((event) => `${event['@message']} ${event.diagnostic?.summary ?? ''}`).join('\n');
  return { code, events, text, changes: events.at(-2).changes };
}

/** A namespace, a project folder and a local state in it. */
export async function stateBench() {
  const cluster = await testCluster();
  const namespace = await cluster.namespace('state');
  const cwd = tempFolder();
  const state = join(cwd, 'state.json');
  const maps = `/api/v1/namespaces/${namespace}/configmaps`;
  const object = (name: string, metadata = {}) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace, ...metadata },
  });
  const play = (tasks: unknown[], options: TestPlayOptions = {}) =>
    playTasks(tasks, { cwd, env: cluster.env, state, ...options });
  const stored = () => JSON.parse(readFileSync(state, 'utf8'));
  return {
    cluster,
    namespace,
    cwd,
    state,
    maps,
    object,
    play,
    stored,
    /** A task named after the one ConfigMap that it makes. */
    task: (name: string, keywords = {}) => ({ name, k8s: { definition: object(name) }, ...keywords }),
    prune: (tasks: unknown[], options: TestPlayOptions = {}) => play(tasks, { prune: true, yes: true, ...options }),
    run: (args: string[], env = {}) => command([...args, '--state', state], { cwd, env: { ...cluster.env, ...env } }),
    write: (tasks: unknown[]) => writeFileSync(join(cwd, 'play.yaml'), JSON.stringify([{ hosts: 'localhost', tasks }])),
    /** The token of an account that has only these rights, and only on the namespace's ConfigMaps and Deployments. */
    async scopedToken(verbs: string[]): Promise<string> {
      const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;
      const metadata = { name: 'scoped' };
      const user = `system:serviceaccount:${namespace}:default`;
      const rules = [{ apiGroups: ['', 'apps'], resources: ['configmaps', 'deployments'], verbs }];
      const subjects = [{ kind: 'User', name: user }];
      await cluster.send('POST', `${rbac}/roles`, { metadata, rules });
      await cluster.send('POST', `${rbac}/rolebindings`, {
        metadata,
        roleRef: { kind: 'Role', ...metadata },
        subjects,
      });
      const spec = { user, resourceAttributes: { namespace, resource: 'configmaps', verb: 'get' } };
      const review = () => cluster.send('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
      await eventually(async () => (await review()).status.allowed);
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/default/token`;
      return (await cluster.send('POST', path, { spec: {} })).status.token;
    },
    recorded: () => stored().entries.map(({ name }: any) => name),
    live: async () =>
      (await cluster.get(maps)).items
        .map((item: any) => item.metadata.name)
        .filter((name: string) => !name.startsWith('kube-')),
  };
}
