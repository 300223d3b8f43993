import { join } from 'node:path';
import { expect } from 'chai';
import { runbook } from '../../support/command.ts';
import { tempFolder } from '../../support/folders.ts';
import { listen } from '../../support/http-server.ts';
import { playTasks } from '../../support/play.ts';
import { certificateChain, emptyApi, kubeconfigFor } from '../../support/stand-in-api.ts';

/** Shows the folder `account` in the place of a pod's service account. */
const POD = `const fs = require('fs');
for (const name of ['existsSync', 'openSync']) {
  const real = fs[name];
  fs[name] = (path, ...rest) =>
    real(String(path).replace('/var/run/secrets/kubernetes.io/serviceaccount', __dirname + '/account'), ...rest);
}`;
const release = { name: 'shop', namespace: 'shop' };

describe("Helm's choice of a cluster", () => {
  let chain: ReturnType<typeof certificateChain>;
  let own;
  let named;
  const cluster = () => ({ server: named.url, 'certificate-authority-data': btoa(chain.root) });

  before(async () => {
    chain = certificateChain('IP:127.0.0.1,DNS:api.example.test');
    [own, named] = [await listen(emptyApi, chain.tls), await listen(emptyApi, chain.tls)];
  });
  after(() => [own, named].forEach((server) => server.close()));

  async function serversAskedInPod(task: object, files: Record<string, string>) {
    const asked = new Set<string>();
    own.server.once('request', () => asked.add('own'));
    named.server.once('request', () => asked.add('named'));
    const cwd = tempFolder({
      'pod.cjs': POD,
      'account/token': 'made-up-token',
      'account/ca.crt': chain.root,
      'play.yaml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks: [task] }]),
      ...files,
    });
    const pod = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(own.port) };
    const env = { ...pod, HOME: cwd, NODE_OPTIONS: `--require ${join(cwd, 'pod.cjs')}` };
    const { code, stdout, stderr } = await runbook(['play', 'play.yaml'], { cwd, env });
    expect(code, stdout + stderr).to.equal(0);
    return [...asked];
  }

  it("is ~/.kube/config before the pod's own, where that of the k8s modules is the opposite", async () => {
    const files = { '.kube/config': JSON.stringify(kubeconfigFor(cluster())) };
    expect(await serversAskedInPod({ helm_info: release }, files)).to.deep.equal(['named']);
    expect(await serversAskedInPod({ k8s_info: { kind: 'Namespace' } }, files)).to.deep.equal(['own']);
  });

  it("is the pod's own when that file is missing or selects nothing", async () => {
    expect(await serversAskedInPod({ helm_info: release }, {})).to.deep.equal(['own']);
    expect(await serversAskedInPod({ helm_info: release }, { '.kube/config': 'kind: Config' })).to.deep.equal(['own']);
  });

  it('takes the name to check from HELM_KUBETLS_SERVER_NAME', async () => {
    const tasks = ['api.example.test', 'other.example.test'].map((HELM_KUBETLS_SERVER_NAME) => ({
      helm_info: { ...release, kubeconfig: kubeconfigFor(cluster()) },
      environment: { HELM_KUBETLS_SERVER_NAME },
    }));
    const run = await playTasks(tasks);
    expect(run.tasks[0].status).to.equal('ok');
    expect(run.tasks[1].result.msg).to.include('other.example.test');
  });
});
