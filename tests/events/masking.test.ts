import { expect } from 'chai';
import { KnownSecrets } from '../../events/known-secrets.ts';
import { EventMasker } from '../../events/masking.ts';
import { maskValues } from '../../loader/data.ts';
import { Vault } from '../../loader/vault.ts';
import { learnSecret, MASK } from '../../module_utils/redaction.ts';
import { playTasks } from '../support/play.ts';

describe('masking', () => {
  let secrets: KnownSecrets;
  const written = (stringData: object) =>
    learnSecret({ kind: 'Secret', stringData }, { secret: (text, origin) => secrets.add(text, origin) });
  const vaulted = (values: Record<string, string>) => maskValues(values, new Vault([], (text) => secrets.add(text)));
  const shown = (event: any): any => new EventMasker(secrets).maskInto({}, event);

  beforeEach(() => {
    secrets = new KnownSecrets();
  });

  it("leaves addresses and runbook's own words readable, whatever a vault holds", () => {
    vaulted({ app: 'billing-database', space: 'shop-prod', word: 'playbook', password: 'planted-1' });
    const addr = 'ConfigMap/shop-prod/billing-database';
    const resource = { addr, resource_type: 'ConfigMap', resource_name: 'billing-database', namespace: 'shop-prod' };
    const change = { resource, action: 'delete', reason: 'no longer in the playbook' };
    expect(shown({ type: 'planned_change', change }).change).to.eql(change);
    const text = `To delete:\n  - ${addr}\n  - release/shop-prod/web, \`runbook delete ${addr}\``;
    expect(shown({ type: 'log', text }).text).to.equal(text);
    const status = { resource, state: 'held', reason: 'Pod/billing-database uses it, planted-1' };
    expect(shown({ type: 'resource_status', status }).status).to.eql({
      ...status,
      reason: `Pod/billing-database uses it, ${MASK}`,
    });
  });

  it('leaves a host name readable, unless it is the value of a password', () => {
    written({ DOMAIN: 'shop.example.com', password: 'horse.battery.com' });
    vaulted({ db_host: 'db.shop.lan', phrase: 'purple.monkey.dish' });
    secrets.add('host: db.shop.lan\nother: value\n');
    expect(secrets.mask('shop.example.com host: db.shop.lan')).to.equal('shop.example.com host: db.shop.lan');
    expect(secrets.mask('horse.battery.com purple.monkey.dish')).to.equal(`${MASK} ${MASK}`);
  });

  for (const text of [
    'postgres://ann:planted-1@db:5432/shop',
    'redis://:planted%2D1@cache',
    'MODE=live\nexport API_KEY=planted-1\n',
    '[client]\npassword = "planted-1"\r\n',
    'Server=db;User Id=ann;Password=planted-1;Encrypt=true',
    'https://example.com/hook?token=planted-1&mode=live',
    '{"user":"ann","password":"planted-1"}',
    'smtp:\n  auth_password: planted-1\n  mode: live\n',
  ]) {
    it(`finds the password in ${JSON.stringify(text)}`, () => {
      written({ config: text });
      expect(secrets.mask('ann said planted-1, live')).to.equal(`ann said ${MASK}, live`);
    });
  }

  it('takes any generated value of a vaulted env file for a secret', () => {
    secrets.add('MODE=live\nSTRIPE=sk_live_4eC39HqLyjWD\n');
    expect(secrets.mask('live sk_live_4eC39HqLyjWD')).to.equal(`live ${MASK}`);
  });

  it('hides a password in a loop label, also when the item is skipped', async () => {
    const loop = [
      { user: 'ann', password: 'planted-1' },
      { key: 'db_token', value: 'planted-2' },
    ];
    const { events, text } = await playTasks([{ command: 'true', loop, when: false }], { verbosity: 3 });
    expect(JSON.stringify(events) + text)
      .to.include('ann')
      .and.include('db_token')
      .and.not.include('planted');
  });
});
