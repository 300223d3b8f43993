import { expect } from 'chai';
import { noteChart } from '../support/helm.ts';
import { succeeded } from '../support/play.ts';
import { stateBench } from '../state/support.ts';

describe('a plan on a cluster', () => {
  it('excuses a missing object or kind only after a task that might have made it', async () => {
    const bench = await stateBench();
    const needy = [
      { k8s: { kind: 'Gadget', api_version: 'absent.example/v1', name: 'a' } },
      { k8s_scale: { kind: 'Deployment', name: 'absent', namespace: bench.namespace, replicas: 1 } },
    ];
    const exitCode = async (tasks: unknown[]) => {
      bench.write(tasks);
      return (await bench.run(['plan', 'play.yaml', '--detailed-exitcode'])).code;
    };
    const install = { command: 'install-things' };
    expect(await exitCode([install, ...needy])).to.equal(2);
    for (const task of needy) expect(await exitCode([bench.task('first'), task])).to.equal(1);
    const invalid = { k8s: { definition: bench.object('Not_A_Name') } };
    expect(await exitCode([install, invalid])).to.equal(1);
  });

  const PLAN = { check: true, plan: true };
  const counts = ({ events }: { events: any[] }) => events.at(-2).changes;

  it('counts each object once, whatever tasks do to it', async () => {
    const b = await stateBench();
    succeeded(await b.play([b.task('old'), b.task('again')]));
    const labelled = (name: string, value: string) => ({ k8s: { definition: b.object(name, { labels: { value } }) } });
    const absent = (name: string) => ({ k8s: { state: 'absent', definition: b.object(name) } });
    const tasks = [
      b.task('new'),
      labelled('new', 'a'),
      labelled('old', 'a'),
      labelled('old', 'b'),
      absent('again'),
      b.task('again'),
    ];
    expect(counts(succeeded(await b.play(tasks, PLAN)))).to.include({ add: 2, change: 1, remove: 1 });
  });

  it('shows later tasks the objects and manifests that earlier ones would have written', async () => {
    const b = await stateBench();
    succeeded(await b.play([b.task('old'), b.task('gone')]));
    const lookup = `query('k8s', kind='ConfigMap', namespace='${b.namespace}', label_selector='seen')`;
    const seen = (name: string) => b.object(name, { labels: { seen: 'yes' } });
    const run = await b.play(
      [
        { copy: { content: `---\n${JSON.stringify(seen('new'))}`, dest: 'made.yaml' } },
        { k8s: { src: 'made.yaml' } },
        { k8s: { definition: seen('old') } },
        { k8s: { state: 'absent', definition: b.object('gone') } },
        { name: 'names', debug: { msg: `{{ ${lookup} | map(attribute='metadata.name') | sort }}` } },
        { name: 'gone', k8s_info: { kind: 'ConfigMap', name: 'gone', namespace: b.namespace } },
      ],
      PLAN,
    );
    expect([run.task('names').result.msg, run.task('gone').result.resources]).to.eql([['new', 'old'], []]);
  });

  it('gives an account that can only read an unverified plan', async () => {
    const b = await stateBench();
    const app = (image: string) => {
      const labels = { app: 'a' };
      const template = {
        metadata: { labels },
        spec: { containers: [{ name: 'main', image, ports: [{ containerPort: 80 }] }] },
      };
      const spec = { replicas: 0, selector: { matchLabels: labels }, template };
      const definition = { ...b.object('app'), apiVersion: 'apps/v1', kind: 'Deployment', spec };
      return { k8s: { definition, apply: true, server_side_apply: { field_manager: 'test' } } };
    };
    succeeded(await b.play([app('one'), b.task('same'), b.task('gone')]));
    const options = { ...PLAN, env: { ...b.cluster.env, K8S_AUTH_API_KEY: await b.scopedToken(['get', 'list']) } };
    const same = [b.task('same'), b.task('gone')];
    expect(succeeded(await b.play([app('one'), ...same], options)).stats.changed).to.equal(0);
    const tasks = [
      app('two'),
      b.task('same'),
      b.task('new'),
      { k8s: { state: 'absent', definition: b.object('gone') } },
    ];
    const changes = succeeded(await b.play(tasks, options)).events.flatMap(({ change }) => change ?? []);
    expect(changes.map(({ action, unverified }) => `${action} ${unverified}`)).to.eql([
      'update true',
      'create true',
      'delete true',
    ]);
  });

  it('does not fail on a chart that looks up what an earlier task would create', async () => {
    const b = await stateBench();
    const template = '{{ if not (lookup "v1" "ConfigMap" .Release.Namespace "login") }}{{ fail "no login" }}{{ end }}';
    const release = {
      helm: { name: 'app', namespace: b.namespace, chart_ref: noteChart({ 'templates/note.yaml': template }) },
    };
    const { events } = succeeded(await b.play([b.task('login'), release], PLAN));
    expect(events.findLast(({ change }) => change).change).to.include({ action: 'create', unverified: true });
    expect((await b.play([release], PLAN)).errors.join()).to.include('no login');
  });
});
