import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { load } from 'js-yaml';
import { packageRoot } from '../../../module_utils/package-root.ts';
import { eventually, testCluster } from '../../support/cluster.ts';
import { playTasks } from '../../support/play.ts';

describe('the role in docs/connecting.md', () => {
  it('is enough to create, update and wait for a Deployment', async () => {
    const cluster = await testCluster();
    const namespace = await cluster.namespace('rbac');
    const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(join(packageRoot, 'docs/connecting.md'), 'utf8'));
    const metadata = { name: 'deployer', namespace };
    const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;
    await cluster.send('POST', `${rbac}/roles`, { ...(load(example) as object), metadata });
    const binding = { roleRef: { kind: 'Role', name: 'deployer' }, subjects: [{ kind: 'User', name: 'ada' }] };
    await cluster.send('POST', `${rbac}/rolebindings`, { metadata, ...binding });
    const spec = {
      user: 'ada',
      resourceAttributes: { namespace, group: 'apps', resource: 'deployments', verb: 'get' },
    };
    const reviews = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    await eventually(async () => (await cluster.send('POST', reviews, { spec })).status.allowed);

    const tasks = ['web:1', 'web:2', 'web:2'].map((image) => {
      const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image }] } };
      const definition = { metadata, spec: { replicas: 0, selector: { matchLabels: { app: 'web' } }, template } };
      const as = { impersonate_user: 'ada', wait: true, wait_sleep: 0 };
      return { k8s: { api_version: 'apps/v1', kind: 'Deployment', definition, ...as } };
    });
    const run = await playTasks(tasks, { env: cluster.env });
    expect(
      run.tasks.map(({ status }) => status),
      run.text,
    ).to.deep.equal(['changed', 'changed', 'ok']);
  });
});
