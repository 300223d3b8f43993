import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../module_utils/package-root.ts';
import { parseYaml } from '../../module_utils/yaml/parse.ts';
import { type Sandbox, startSandbox } from '../../sandbox/index.ts';
import { connect, sandboxEnv } from '../support/cluster.ts';
import { tempFolder } from '../support/folders.ts';
import { playTwice } from '../support/play.ts';

const NAMES = ['staging', 'production'];

describe('the fleet example', () => {
  let sandboxes: Sandbox[] = [];

  before(async () => {
    const env = await sandboxEnv();
    sandboxes = await Promise.all(NAMES.map((name) => startSandbox({ env }, name)));
  });

  after(() => Promise.all(sandboxes.map((sandbox) => sandbox.stop())));

  it('gives each of two clusters its own settings and secret, and a second run changes nothing', async () => {
    const configs = sandboxes.map(({ kubeconfig }) => parseYaml(readFileSync(kubeconfig, 'utf8')) as any);
    const joined = Object.fromEntries(
      ['clusters', 'users', 'contexts'].map((key) => [key, configs.flatMap((config) => config[key])]),
    );
    const env = { KUBECONFIG: join(tempFolder({ config: JSON.stringify(joined) }), 'config') };
    const cwd = join(packageRoot, 'playbooks/fleet');

    const [first, second] = await playTwice('site.yaml', { cwd, env, diff: true, verbosity: 3 });

    const found = [];
    for (const { kubeconfig } of sandboxes) {
      const cluster = await connect(kubeconfig);
      const secret = await cluster.get('/api/v1/namespaces/shop/secrets/shop-database');
      const settings = await cluster.get('/api/v1/namespaces/shop/configmaps/shop-settings');
      found.push([atob(secret.data.password), settings.data['settings.yaml']]);
    }
    expect(found).to.eql([
      ['staging-Zq81-pebble', 'currency: EUR\nlog_level: debug\n'],
      ['production-Lm47-lantern', 'currency: EUR\nlog_level: info\n'],
    ]);
    expect(first.text).to.include('1 ready in staging').and.include('2 ready in production');
    const handlers = (run: typeof first) =>
      run.tasks.filter(({ name }) => name === 'shop : Wait for the rollout').length;
    expect([handlers(first), handlers(second)]).to.eql([2, 0]);
    const output = first.text + JSON.stringify(first.events);
    for (const [password] of found) expect(output).not.to.include(password).and.not.include(btoa(password));
  });
});
