import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { load } from 'js-yaml';
import { askHelmForRelease, readRelease } from '../../../module_utils/helm/release.ts';
import { withSite } from '../../../module_utils/helm/site.ts';
import { eventually, uniqueName } from '../../support/cluster.ts';
import { startRunbook } from '../../support/command.ts';
import { startFaultProxy } from '../../support/fault-proxy.ts';
import { tempFolder } from '../../support/folders.ts';
import { describeOnBothHelms, type HelmBench, helmBench, noteChart, script } from '../../support/helm.ts';
import { playTasks, succeeded } from '../../support/play.ts';

/** Its pod is never scheduled. */
const stuck = `apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}"}
spec:
  selector: {matchLabels: {app: "{{ .Release.Name }}"}}
  template:
    metadata: {labels: {app: "{{ .Release.Name }}"}}
    spec:
      nodeSelector: {zone: nowhere}
      containers: [{name: main, image: busybox}]
`;
const claim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: "{{ .Release.Name }}"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
`;
const odd = `apiVersion: v1
kind: Service
metadata: {name: odd, annotations: null, creationTimestamp: null}
spec:
  clusterIP: ""
  selector: {app: odd}
  ports: [{name: tcp, port: 53, nodePort: null}, {name: udp, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Secret
metadata: {name: odd}
data: {filled: "", empty: ""}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: odd}
spec: {podSelector: {}, egress: [], ingress: [{}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: odd}
spec:
  replicas: 0
  selector: {matchLabels: {app: odd}}
  template:
    metadata: {labels: {app: odd}}
    spec:
      containers: [{name: main, image: busybox, env: [{name: A, value: ""}], resources: {limits: {cpu: 0.5}}}]
      volumes: [{name: v, secret: {secretName: odd, defaultMode: 0o440}}]
  volumeClaimTemplates:
    - metadata: {name: data, annotations: null}
      spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
`;

describeOnBothHelms('a release that goes wrong', (version, { before, it }) => {
  const chart_ref = noteChart({ 'templates/stuck.yaml': stuck, 'templates/claim.yaml': claim });
  let bench: HelmBench;
  before(async () => {
    bench = await helmBench(version);
  });
  const killedInstall = async (name: string) => {
    const child = spawn(bench.binary, ['install', name, chart_ref, '--wait'], { env: bench.env, stdio: 'ignore' });
    await eventually(() => bench.get('deployments', name));
    child.kill('SIGKILL');
    await once(child, 'exit');
  };

  it('says what is not ready, while waiting and on timeout, and is retried', async () => {
    const { result, run } = await bench.tryHelm({ name: 'slow', chart_ref, wait: true, timeout: '3s' });
    const why = /Deployment slow \(.*Unschedulable/;
    expect(result.msg).to.match(why).and.not.include('preemption');
    expect(run.events.some((event: any) => why.test(event.hook?.reason ?? ''))).to.equal(true);
    expect([result.changed, result.status.status, result.workloads[0].ready]).to.deep.equal([true, 'failed', false]);
    const retried = await bench.helm({ name: 'slow', chart_ref });
    expect([retried.status, retried.result.status.status]).to.deep.equal(['changed', 'deployed']);
  });

  it('is rolled back under atomic, and the old inputs are then unchanged', async () => {
    const good = { name: 'atomic', chart_ref: noteChart() };
    await bench.helm(good);
    const bad = noteChart({ 'templates/bad.yaml': 'apiVersion: v1\nkind: Service\nmetadata: {name: Not_A_Name}' });
    const { status, result } = await bench.tryHelm({ ...good, chart_ref: bad, atomic: true });
    expect([status, result.status.status, result.status.revision]).to.deep.equal(['failed', 'deployed', '3']);
    expect(await bench.helm(good)).to.deep.include({ status: 'ok', calls: [] });
  });

  it('is explained while pending, and recovered on request with its claim', async () => {
    await killedInstall('pending');
    const { uid } = (await bench.get('persistentvolumeclaims', 'pending')).metadata;
    const args = { name: 'pending', chart_ref };
    expect((await bench.tryHelm(args)).run.text)
      .to.include('is pending-install')
      .and.include('recover_pending');
    expect((await bench.helm({ ...args, recover_pending: true }, { check: true })).status).to.equal('changed');
    const { result } = await bench.helm({ ...args, recover_pending: true });
    expect(result.status).to.include({ status: 'deployed', revision: '2' });
    expect((await bench.get('persistentvolumeclaims', 'pending')).metadata.uid).to.equal(uid);
  });

  it('is uninstalled while pending', async () => {
    await killedInstall('pending');
    expect((await bench.helm({ name: 'pending', state: 'absent' })).status).to.equal('changed');
    expect(await bench.get('deployments', 'pending')).to.equal(undefined);
  });

  it('is left failed, not pending, by an interrupt, with no temporary credentials behind', async () => {
    const kubeconfig = load(readFileSync(bench.cluster.kubeconfig, 'utf8'));
    const helm = { name: 'stopped', namespace: bench.namespace, chart_ref, wait: true, kubeconfig };
    const cwd = tempFolder({
      'play.json': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks: [{ helm }] }]),
    });
    const TMPDIR = tempFolder();
    const { child, done } = startRunbook(['play', 'play.json'], {
      cwd,
      env: { ...bench.env, KUBECONFIG: undefined, TMPDIR },
    });
    await eventually(() => bench.get('deployments', 'stopped'));
    expect(readdirSync(TMPDIR, { recursive: true }).join()).to.include('kubeconfig');
    child.kill('SIGINT');
    expect((await done).stdout).to.include('PLAY RECAP');
    expect((await bench.get('secrets', 'sh.helm.release.v1.stopped.v1')).metadata.labels.status).to.equal('failed');
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith('runbook-helm'))).to.deep.equal([]);
  });

  it('previews a custom resource whose CRD is in the chart, and objects in the namespace that it would create', async () => {
    const [namespace, group] = [uniqueName('preview'), `${uniqueName('g')}.test`];
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `jars.${group}` },
      spec: { group, scope: 'Namespaced', names: { kind: 'Jar', plural: 'jars' }, versions },
    };
    const jar = { apiVersion: `${group}/v1`, kind: 'Jar', metadata: { name: 'jam' } };
    const chart = noteChart({ 'crds/jars.json': JSON.stringify(crd), 'templates/jar.yaml': JSON.stringify(jar) });
    const tasks = [
      { name: 'chart', helm: { name: 'jars', namespace, create_namespace: true, chart_ref: chart } },
      { k8s: { namespace, definition: [jar, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'later' } }] } },
    ];
    const run = await playTasks(tasks, { env: bench.env, check: true, diff: true });
    succeeded(run);
    expect((run.task('chart').result as any).diff.after).to.have.keys('ConfigMap/jars', 'Jar/jam');
    expect(await bench.cluster.get(`/api/v1/namespaces/${namespace}`)).to.equal(undefined);
  });
});

describe('the helm module', () => {
  const chart_ref = noteChart();
  let bench: HelmBench;
  before(async () => {
    bench = await helmBench('helm4');
  });
  const refusal = async (args: object, options?: object) => {
    const { status, run } = await bench.tryHelm({ name: 'a', chart_ref, ...args }, options);
    expect([status, run.errors.length]).to.deep.equal(['failed', 1]);
    return run.text.replace(/\s+/g, ' ');
  };

  it('names the remedy for a missing or too old helm', async () => {
    expect(await refusal({}, { env: { PATH: tempFolder() } })).to.match(
      /executable "helm" on PATH.*Install Helm 3 or 4/,
    );
    expect(await refusal({ binary_path: '/no/helm' })).to.include('/no/helm: No such file or directory');
    const old = script('echo \'version.BuildInfo{Version:"v3.10.3"}\'');
    expect(await refusal({ binary_path: old, take_ownership: true })).to.include(
      'take_ownership requires helm >= 3.17.0',
    );
  });

  it('refuses a bad name, chart or timeout by name', async () => {
    for (const name of ['--debug', 'a b', "a'b", 'a,status=x'])
      expect(await refusal({ name })).to.include(`release name '${name}' is invalid`);
    for (const module of ['helm_info', 'helm']) {
      const args = {
        name: 'No_such,status=x',
        namespace: bench.namespace,
        ...(module === 'helm' && { state: 'absent' }),
      };
      expect((await bench.task(module, args)).status).to.equal('ok');
    }
    expect(await refusal({ chart_ref: './nowhere' })).to.include('"./nowhere" was not found');
    expect(await refusal({ chart_ref: tempFolder() })).to.include('Chart.yaml file is missing');
    expect(await refusal({ timeout: '5 min' })).to.include('is not a duration');
    expect(await refusal({ namespace: uniqueName() })).to.include('set create_namespace: true');
  });

  it('never reads an unreachable or forbidden store as "no release"', async () => {
    const closed = createServer().listen(0, '127.0.0.1');
    await once(closed, 'listening');
    const host = `https://127.0.0.1:${(closed.address() as any).port}`;
    await once(closed.close(), 'close');
    expect(await refusal({ state: 'absent', host })).to.include('Kubernetes cluster unreachable');
    expect(await refusal({ state: 'absent' }, { env: { HELM_KUBEASUSER: 'nobody' } })).to.include(
      'cannot list resource "secrets"',
    );
    const { result } = await bench.tryHelm({ name: 'a', chart_ref, context: 'gone' });
    expect(result.stderr).to.include('context "gone" does not exist');
  });

  it('does not quote a kubeconfig that was given as text', async () => {
    const kubeconfig = JSON.stringify({ users: [{ name: 'a', user: { token: 'planted-token-1' } }] });
    const { run } = await bench.tryHelm({ name: 'a', chart_ref, kubeconfig }, { verbosity: 3 });
    expect(run.text).to.include('from_yaml').and.not.include('planted-token-1');
  });

  it('gives the diff as text too, with Secrets masked', async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: text}\nstringData: {a: {{ .Values.note.size }} }';
    await bench.helm({ name: 'text', chart_ref });
    const args = { name: 'text', chart_ref: noteChart({ 'templates/secret.yaml': secret }) };
    const { result } = await bench.helm({ ...args, values: { note: { colour: 'red' } } }, { check: true, diff: true });
    expect(result.diff.prepared)
      .to.include(`${bench.namespace}, text, ConfigMap (v1) has changed:\n`)
      .and.include('\n-   colour: grey\n+   colour: red\n')
      .and.match(/Secret \(v1\) has been added:\n[^]*\+ {3}a: '\*{8}'\n/);
    expect((await bench.helm({ name: 'text', chart_ref }, { diff: true })).result).not.to.have.property('diff');
  });

  it('lets a preview mask and patch what a new release would create', async () => {
    const { namespace, env } = bench;
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: soon}\nstringData: {pw: {{ .Values.pw }} }\n';
    const chart = noteChart({ 'templates/secret.yaml': secret });
    const patch = [{ op: 'add', path: '/data/more', value: 'x' }];
    const tasks = [
      { helm: { name: 'soon', namespace, chart_ref: chart, values: { pw: 'opensesame' } } },
      { k8s_json_patch: { kind: 'ConfigMap', name: 'soon', namespace, patch } },
    ];
    const run = await playTasks(tasks, { env, check: true, verbosity: 3 });
    succeeded(run);
    expect(run.text).to.include('pw').and.not.include('opensesame');
  });

  it('refuses a chart folder that is over the limit', async () => {
    const chart = noteChart({ big: '' });
    truncateSync(join(chart, 'big'), 101 * 1024 * 1024);
    expect((await bench.tryHelm({ name: 'big', chart_ref: chart })).result.msg).to.include('limit of 100 MiB');
  });

  it('hands helm a token in a private file', async () => {
    const { server: host, token: api_key = '', ca = '' } = bench.cluster;
    const seen = join(tempFolder(), 'seen');
    const binary_path = script(`[ "$1" = version ] || ls -l "$KUBECONFIG" > '${seen}'\nexec '${bench.binary}' "$@"`);
    const args = { name: 'token', chart_ref, binary_path, host, api_key, ca_cert: join(tempFolder({ ca }), 'ca') };
    const { result } = await bench.helm(args, { env: { KUBECONFIG: join(tempFolder(), 'none') } });
    expect(result.status.status).to.equal('deployed');
    expect(readFileSync(seen, 'utf8')).to.match(/^-rw------- /);
  });

  it('shows no secret value in output, arguments or the description, old or new', async () => {
    const values = (n: number) => ({
      note: { dbPassword: `named-secret-${n}`, dsn: `marked-secret-${n}`, colour: `plain-${n}` },
    });
    const seen: string[] = [];
    for (const n of [1, 2]) {
      const set_values = [{ value: `note.apiToken=set-secret-${n}` }];
      const args = { name: 'hush', chart_ref, values: values(n), set_values, no_log_values: ['note.dsn'] };
      const { run, calls } = await bench.helm(args, { diff: true, verbosity: 3 });
      seen.push(run.text, JSON.stringify(run.events), ...calls);
    }
    expect(seen.join())
      .to.include('plain-2')
      .and.not.match(/-secret-\d/);
    const [first, second] = JSON.parse(await bench.cli('history', 'hush', '--output', 'json'));
    expect(first.description)
      .to.match(/^runbook:v1 /)
      .and.equal(second.description);
  });

  it('can read a release through helm, as it does for a store outside the cluster', async () => {
    await bench.helm({ name: 'asked', chart_ref, values: { a: 1 } });
    const ask = (release_name: string, context: any) =>
      withSite({ release_name, release_namespace: bench.namespace }, context, (site) =>
        Promise.all([readRelease(site), askHelmForRelease(site)]),
      );
    const run = async (_params: unknown, context: any) => {
      const [direct, asked] = await ask('asked', context);
      expect(asked).to.deep.equal({ ...direct, payload: asked?.payload, record: undefined });
      expect(await ask('absent', context)).to.deep.equal([undefined, undefined]);
      return {};
    };
    succeeded(
      await playTasks([{ probe: {} }], {
        env: bench.env,
        modules: [{ name: 'probe', spec: {}, checkMode: 'full', run }],
      }),
    );
  });

  it('sees no drift in what the server normalises or others fill in', async () => {
    const chart = noteChart({ 'templates/odd.yaml': odd });
    await bench.cli('install', 'odd', chart);
    await bench.cluster.send('PATCH', bench.path('secrets', 'odd'), {
      stringData: { filled: 'later' },
      metadata: { labels: { a: 'b' } },
    });
    const args = { name: 'odd', chart_ref: chart, drift: 'repair' };
    const quiet = await bench.helm(args);
    expect([quiet.status, quiet.run.warnings]).to.deep.equal(['ok', []]);
    await bench.cluster.send('PATCH', bench.path('services', 'odd'), { spec: { selector: { app: 'other' } } });
    await bench.cluster.send('DELETE', bench.path('configmaps', 'odd'));
    expect((await bench.helm(args)).result.drift).to.have.length(2);
    expect((await bench.get('services', 'odd')).spec).to.nested.include({
      'selector.app': 'odd',
      'ports[1].protocol': 'UDP',
    });
    expect((await bench.helm({ ...args, values: { note: { colour: 'red' } } })).result.status.status).to.equal(
      'deployed',
    );
  });

  it('sees no drift in a webhook that its server has made strict', async () => {
    const name = bench.namespace;
    const webhook = {
      name: 'check.example.com',
      failurePolicy: 'Ignore',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { name: 'check', namespace: name } },
    };
    const apiVersion = 'admissionregistration.k8s.io/v1';
    const object = { apiVersion, kind: 'ValidatingWebhookConfiguration', metadata: { name }, webhooks: [webhook] };
    const args = { name: 'strict', chart_ref: noteChart({ 'templates/hook.yaml': JSON.stringify(object) }) };
    await bench.helm(args);
    await bench.cluster.send('PATCH', `/apis/${apiVersion}/validatingwebhookconfigurations/${name}`, {
      webhooks: [{ ...webhook, failurePolicy: 'Fail' }],
    });
    expect((await bench.helm(args)).result.drift).to.deep.equal([]);
  });

  it('manages a release whose manifest only Helm can parse, and says what it cannot see', async () => {
    const chart = noteChart({
      'templates/tagged.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: !Odd tagged}\n',
    });
    expect((await bench.helm({ name: 'tagged-release', chart_ref: chart })).run.warnings.join()).to.include(
      'note/templates/tagged.yaml',
    );
    expect((await bench.helm({ name: 'tagged-release', state: 'absent' })).status).to.equal('changed');
  });

  it('spends one request on an unchanged release, and one on each of its objects', async () => {
    await bench.helm({ name: 'cheap', chart_ref });
    const proxy = await startFaultProxy(bench.cluster, {});
    try {
      expect((await bench.helm({ name: 'cheap', chart_ref, kubeconfig: proxy.kubeconfig })).status).to.equal('ok');
      // The third is discovery, which a run does once.
      expect(proxy.requests).to.have.length(3);
    } finally {
      await proxy.close();
    }
  });
});
