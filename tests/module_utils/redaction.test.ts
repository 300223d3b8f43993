import { expect } from 'chai';
import fc from 'fast-check';
import { KnownSecrets } from '../../events/known-secrets.ts';
import { learnSecret, MASK, maskManifestText, maskSecretDiff, maskSecrets } from '../../module_utils/redaction.ts';

const base64 = (text: string) => Buffer.from(text).toString('base64');
const secret = (fields: object): any => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, ...fields });

function knowing(...texts: string[]): KnownSecrets {
  const secrets = new KnownSecrets();
  for (const text of texts) secrets.add(text);
  return secrets;
}

function learning(object: object, origin?: 'read'): KnownSecrets {
  const secrets = new KnownSecrets();
  learnSecret(object, { secret: (text, from) => secrets.add(text, from) }, origin);
  return secrets;
}

describe('known secrets', () => {
  const password = `p@ss "wörd" <it's>\\`;

  it('are masked in clear, encoded and escaped', () => {
    const json = JSON.stringify(password).slice(1, -1);
    const forms = [
      password,
      base64(password),
      json,
      JSON.stringify(json).slice(1, -1),
      json.replace('ö', '\\u00f6'),
      json.replace('<', '\\u003c').replace('>', '\\u003e'),
      encodeURIComponent(password),
      password.replace("'", "''"),
    ];
    for (const form of forms) expect(knowing(password).mask(`a ${form} b`), form).to.equal(`a ${MASK} b`);
  });

  it('cannot be decoded from a longer base64 text', () => {
    for (const user of ['a', 'ab', 'abc']) {
      const masked = knowing('hunter2-hunter2').mask(base64(`${user}:hunter2-hunter2!`));
      expect(masked).to.contain(MASK);
      expect(masked.replace(MASK, '').length).to.be.below(10);
    }
  });

  it('are masked a line at a time when they span lines', () => {
    const secrets = knowing('-----BEGIN KEY-----\nMIIEvQIBADANBgkq\nhkiG9w0BAQEFAASC\n-----END KEY-----\n');
    expect(secrets.mask('    MIIEvQIBADANBgkq\n    hkiG9w0BAQEFAASC')).to.equal(`    ${MASK}\n    ${MASK}`);
  });

  it('leave no tail where two overlap', () => {
    expect(knowing('abc-123-def', '123-def-456').mask('[abc-123-def-456]')).to.equal(`[${MASK}]`);
  });

  it('mask a plain word only as a whole word, and never in a name', () => {
    const secrets = knowing('admin', 'ab');
    expect(secrets.mask('user=admin, the administrator, about')).to.equal(`user=${MASK}, the administrator, about`);
    expect(secrets.mask('ab')).to.equal(MASK);
    expect(secrets.mask('Create the admin', 'name')).to.equal('Create the admin');
  });

  it('leave alone values that everything holds', () => {
    const text = 'true in default with 1 of 80';
    expect(knowing('true', 'default', '1', '80', '', ' \n').mask(text)).to.equal(text);
  });

  it('never survive masking, whatever surrounds them', () => {
    const texts = fc.array(fc.stringMatching(/^[a-c]{2}\d[a-c\d]{4,12}$/), { minLength: 1, maxLength: 20 });
    fc.assert(
      fc.property(texts, fc.stringMatching(/^[a-c\d ]{0,3}$/), (known, glue) => {
        const masked = knowing(...known).mask(known.join(glue));
        return known.every((text) => !masked.includes(text));
      }),
      { seed: 1 },
    );
  });
});

describe("a Secret's values", () => {
  it('are learnt from data and stringData', () => {
    const secrets = learning(secret({ data: { a: base64('first-value-1') }, stringData: { password: 'letmein' } }));
    expect(secrets.mask(`first-value-1 ${base64('first-value-1')} letmein`)).to.equal(`${MASK} ${MASK} ${MASK}`);
  });

  it('do not garble the names that they repeat', () => {
    const secrets = learning(secret({ stringData: { user: 'postgres', host: 'shop-database' } }));
    expect(secrets.mask('image: postgres:16')).to.equal('image: postgres:16');
    const service = { kind: 'Service', metadata: { name: 'shop-database' } };
    expect(maskSecrets(service, (text) => secrets.mask(text))).to.eql(service);
  });

  it('can be printed on purpose when they were only read', () => {
    const secrets = learning(secret({ data: { password: base64('generated-123') } }), 'read');
    expect(secrets.mask('generated-123', 'debug')).to.equal('generated-123');
    expect(secrets.mask('generated-123')).to.equal(MASK);
  });

  it('are masked at any depth, with the last-applied annotation, in a copy', () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"stringData":{"a":"x"}}', team: 'web' };
    const result = { results: [{ result: secret({ metadata: { annotations }, data: { a: 'eA==' } }) }] };
    const original = structuredClone(result);
    const masked: any = maskSecrets(result);
    expect(masked.results[0].result.data).to.deep.equal({ a: MASK });
    expect(Object.values(masked.results[0].result.metadata.annotations)).to.deep.equal([MASK, 'web']);
    expect(result).to.deep.equal(original);
  });

  it('are masked in a list whose items have no kind, and not in a ConfigMap', () => {
    const configMap = { kind: 'ConfigMap', data: { a: 'b' } };
    expect(maskSecrets([{ kind: 'SecretList', items: [{ data: { a: 'eA==' } }] }, configMap])).to.deep.equal([
      { kind: 'SecretList', items: [{ data: { a: MASK } }] },
      configMap,
    ]);
  });

  it('differ between the sides of a diff only where they changed, also when masked again', () => {
    const { before, after } = maskSecretDiff(
      secret({ data: { same: base64('1'), changed: base64('2'), gone: base64('3') } }),
      secret({ stringData: { same: '1', changed: 'two', added: '4' } }),
    );
    expect(before.data).to.deep.equal({ same: MASK, changed: `${MASK} (before)`, gone: MASK });
    expect(after.stringData).to.deep.equal({ same: MASK, changed: `${MASK} (after)`, added: MASK });
    expect(maskSecrets({ before, after })).to.deep.equal({ before, after });
  });
});

describe('manifest text', () => {
  const configMap = 'kind: ConfigMap\ndata:\n  shown: visible\n';
  const spellings = {
    block: 'data:\n  key: hidden\nkind: Secret\ntype: Opaque\n',
    'block scalar': 'kind: Secret\nstringData:\n  key: |\n    user: hidden\n\n    hidden: too\n  other: hidden\n',
    comments: 'kind: "Secret"\ndata: # note\n\n# old: hidden\n  key: hidden # hidden\n',
    CRLF: 'kind: Secret\r\ndata:\r\n  key: hidden\r\n',
    flow: "{kind: Secret, stringData: {key: hidden, other: 'hidden, } hidden'}}\n",
    'list item': 'items:\n- data:\n    key: hidden\n  kind: Secret\n',
    'cut short': '{"kind":"Secret","data":{"key":"hidden',
    huge: `{"kind":"Secret","data":{"key":"${'hidden'.repeat(1e6)}",${'a'.repeat(1e6)}}}`,
    JSON: JSON.stringify({ kind: 'Secret', data: { key: 'hid"den} hidden' } }, null, 2),
    'JSON in JSON': JSON.stringify({ applied: JSON.stringify({ kind: 'Secret', key: 1, data: { a: 'hidden' } }) }),
  };
  for (const [name, text] of Object.entries(spellings)) {
    it(`loses a Secret's values and nothing else: ${name}`, () => {
      const masked = maskManifestText(`${configMap}---\n${text}\n---\n${configMap}`);
      expect(masked).to.not.contain('hidden');
      expect(masked).to.contain('key');
      expect(masked.split('---\n').filter((document) => document === configMap)).to.have.length(2);
    });
  }

  it('is masked when it comes as a list of lines', () => {
    expect(maskSecrets(['data:', '  key: hidden', 'kind: Secret'])).to.deep.equal([
      'data:',
      `  key: '${MASK}'`,
      'kind: Secret',
    ]);
  });
});

describe('a secret inside a list that a template turned into text', () => {
  it('is masked as Python quotes it', () => {
    expect(knowing('a "b" c\\d').mask(String.raw`['a "b" c\\d']`)).to.equal(`['${MASK}']`);
  });
});
