import { join } from 'node:path';
import { expect } from 'chai';
import { readConfig } from '../../loader/config.ts';
import { tempFolder } from '../support/folders.ts';

const text = `# ours
[defaults]
inventory = hosts.ini, more ; two sources
roles_path: roles:~/shared
forks=9  # by the cores
nocows = 1
[diff]
always = yes
`;

describe('ansible.cfg', () => {
  it('takes paths from the folder of the file, however it was saved', () => {
    for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n').trimEnd()}`]) {
      const folder = tempFolder({ 'conf/ansible.cfg': saved });
      const config = readConfig(folder, { HOME: '/home/me', ANSIBLE_CONFIG: 'conf' });
      expect(config.inventory).to.eql([join(folder, 'conf/hosts.ini'), join(folder, 'conf/more')]);
      expect(config.rolesPath).to.eql([join(folder, 'conf/roles'), '/home/me/shared']);
      expect(config).to.include({ forks: 9, diff: true });
    }
  });

  it('lets a variable beat the file', () => {
    const folder = tempFolder({ 'ansible.cfg': text });
    expect(readConfig(folder, { HOME: folder, ANSIBLE_FORKS: '2' }).forks).to.equal(2);
  });

  it('refuses a setting that would change results, and a bad value, at their line', () => {
    for (const [line, message] of [
      ['precedence = all_inventory', "precedence: runbook does not support the value 'all_inventory'"],
      ['forks = many', "forks: 'many' cannot be converted to an int"],
      ['forks', 'Expected key = value'],
    ]) {
      const folder = tempFolder({ 'ansible.cfg': `[defaults]\n${line}\n` });
      expect(() => readConfig(folder, { HOME: folder }))
        .to.throw(message)
        .with.nested.property('position.line', 2);
    }
  });
});
