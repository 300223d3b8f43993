import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseVaultId, readVaultPassword, Vault } from '../../loader/vault.ts';
import { textToBytes } from '../../module_utils/python/bytes.ts';
import { tempFolder } from '../support/folders.ts';

// These were made by ansible-vault with the password below.
const unlabelled = `$ANSIBLE_VAULT;1.1;AES256
32663732663665396638356330643361393462636262306330623539666436376130366234353164
3163393031393163303335393839336439373435633539640a666466643237306461613531343036
62393636396465386436313532646465376261313262653438336235363130363336393839356137
3031383434306338610a326165343965346539333730326263306531623561633861353430643862
3766
`;
const labelled = `$ANSIBLE_VAULT;1.2;AES256;prod
38313338306162626665623337353636663065366665623331656531643665353835613266356534
6636356233383536633137613339386464646336636162630a396232336637626536366538356438
65646466366632383539643365653839643966656261633561636539643832353462656530326636
6266326338346366340a376134393632376663646337636431386165633439323438393438373333
6631
`;
const binary = `$ANSIBLE_VAULT;1.1;AES256
65626661633636333530373661336133396562376434353831336434373964356532623337353038
6465363863326330303266316564383030346463303964320a336535313466356631383461613730
62396632623463636434643537636464323038333838303037613730336530373237653439313963
3132623233313135370a663664666465336630353666313937333339313963303738376437336432
6138
`;
const right = { id: 'default', password: 'open sesame' };
const wrong = { id: 'prod', password: 'nope' };

describe('vault', () => {
  it('opens formats 1.1 and 1.2 with whichever password fits, and masks what it opened', () => {
    const secrets: string[] = [];
    const vault = new Vault([wrong, right], (text) => secrets.push(text));
    expect(vault.decrypt(unlabelled)).to.equal('hunter2 é');
    expect(vault.decrypt(labelled.replaceAll('\n', '\r\n'))).to.equal('token: abc123\n');
    expect(secrets).to.include.members(['hunter2 é', 'open sesame']);
  });

  it('keeps every byte of a binary file, such as a keystore', () => {
    expect([...textToBytes(new Vault([right]).decrypt(binary))]).to.eql([0xff, 0x00, 0x80]);
  });

  it('tells a missing password from a wrong one and from damage', () => {
    expect(() => new Vault().decrypt(labelled)).to.throw('no vault secrets found');
    expect(() => new Vault([wrong]).decrypt(labelled)).to.throw('Decryption failed');
    expect(() => new Vault([right]).decrypt(labelled.slice(0, -12))).to.throw('damaged');
  });

  it('reads a password from a file or a script', async () => {
    const folder = tempFolder({
      file: '\ufeffopen sesame\r\n',
      'key-client.sh': '#!/bin/sh\necho "for $2"\n',
      empty: '\n',
    });
    chmodSync(join(folder, 'key-client.sh'), 0o755);
    expect(await readVaultPassword(join(folder, 'file'), 'default', {})).to.eql(right);
    expect((await readVaultPassword(join(folder, 'key-client.sh'), 'prod', {})).password).to.equal('for prod');
    expect(await readVaultPassword(join(folder, 'empty'), 'x', {}).catch((error) => error.message)).to.include(
      'is empty',
    );
    expect(parseVaultId('prod@a@b')).to.eql({ id: 'prod', source: 'a@b' });
  });
});
