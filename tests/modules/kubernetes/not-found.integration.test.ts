import { expect } from 'chai';
import { helmBench } from '../../support/helm.ts';
import { playTasks } from '../../support/play.ts';

describe('a plan, after a task that it cannot preview', () => {
  it('takes whatever is missing for unknown, and any other fault for a failure', async () => {
    const { env, namespace } = await helmBench('helm4');
    const [named, pod] = [
      { namespace, name: 'missing' },
      { namespace, pod: 'missing' },
    ];
    const missing = [
      { k8s: { ...named, kind: 'Ghost', api_version: 'ghosts.example.test/v1' } },
      { k8s: { kind: 'ConfigMap', name: 'a', namespace: `${namespace}-missing` } },
      { k8s_scale: { ...named, kind: 'Deployment', replicas: 1 } },
      { k8s_json_patch: { ...named, kind: 'ConfigMap', patch: [] } },
      { k8s_restart: named },
      { k8s_status: { ...named, kind: 'Service' } },
      { k8s_log: named },
      { k8s_cp: { ...pod, content: 'a', remote_path: '/a' } },
      { k8s_drain: { name: 'missing' } },
      { k8s_taint: { name: 'missing', taints: [] } },
      { helm: { ...named, chart_ref: './missing' } },
      { helm: { ...named, chart_ref: 'missing/chart' } },
    ];
    const invalid = { k8s: { kind: 'ConfigMap', namespace, name: 'not found' } };
    const { tasks } = await playTasks([{ command: 'true' }, ...missing, invalid], { env, check: true, plan: true });
    expect(tasks.slice(1).map(({ result }) => result.unknown ?? result.msg.slice(0, 23))).to.deep.equal([
      ...missing.map(() => true),
      'Failed to create object',
    ]);
  });
});
