import { join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../../module_utils/package-root.ts';
import { eventually } from '../support/cluster.ts';
import { toolPath } from '../support/tools.ts';
import { useShops } from './support.ts';

describe('an operator with templates, Secrets, a Python filter and a Python module', () => {
  const shop = useShops();

  it('installs, settles, hides its password, and keeps that when the object goes', async () => {
    const RUNBOOK_PYTHON = await toolPath('ansible', 'python');
    const env = { RUNBOOK_PYTHON, PYTHONDONTWRITEBYTECODE: '1', ANSIBLE_DEBUG_LOGS: 'true' };
    const operator = shop.start(join(packageRoot, 'tests/operator/forum'), ['--ansible-log-events=everything'], env);
    const get = (path: string) => shop.cluster.get(shop.core(path));
    const spec = { settings: { title: 'Ours' }, extra_settings: [{ setting: 'pageSize', value: 20 }] };
    const owners = [await shop.create('one', spec), await shop.create('two')];
    for (const {
      metadata: { name, uid },
    } of owners) {
      expect((await shop.succeeded(name)).status.routes).to.equal(false);
      for (const path of [`serviceaccounts/${name}`, `secrets/${name}-admin`]) {
        expect(
          (await get(path)).metadata.ownerReferences.map((owner: any) => owner.uid),
          path,
        ).to.eql([uid]);
      }
    }
    expect((await get('configmaps/one')).data['settings.yaml']).to.equal(
      'theme:\n  colour: blue\ntitle: Ours\npageSize: 20\n',
    );

    const { data } = await get('secrets/one-admin');
    await shop.patch('one', { spec: { refuse_login: 'yes' } });
    expect((await shop.failure('one')).message).to.equal('Could not log in with ********');
    await shop.cluster.send('DELETE', `${shop.shops}/one`);
    await eventually(async () => !(await shop.read('one')));
    const kept = await get('secrets/one-admin');
    expect([kept.data, kept.metadata.ownerReferences]).to.eql([data, undefined]);
    expect(operator.output.stdout).not.to.include(Buffer.from(data.password, 'base64').toString());
    expect(operator.runs('two')).to.be.below(6);
  });
});
