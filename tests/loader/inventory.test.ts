import { expect } from 'chai';
import fc from 'fast-check';
import { loadInventory } from '../../loader/inventory/index.ts';
import { readIniInventory } from '../../loader/inventory/ini.ts';
import { HostGraph } from '../../loader/inventory/model.ts';
import { InventorySource } from '../../loader/inventory/source.ts';
import { RunbookError } from '../../module_utils/errors.ts';
import { readText } from '../../module_utils/files.ts';
import { parseYaml } from '../../module_utils/yaml/parse.ts';
import { tempFolder } from '../support/folders.ts';

function load(files: Record<string, string>, sources = [Object.keys(files)[0]!]) {
  const cwd = tempFolder(files);
  const warnings: string[] = [];
  const inventory = loadInventory<unknown>(sources, {
    cwd,
    readVars: (path) => parseYaml(readText(path)) as any,
    trustText: (value) => value,
    warn: (message) => warnings.push(message),
  });
  const varsOf = (host: string) => Object.assign({}, ...inventory.variableLayers(host, cwd));
  return { inventory, varsOf, warnings };
}

const ini = `solo
[eu]
eu[01:02] size=3 on=True word=true note="a b" ports="[80, 'x']" # comment
[us]
us1:2222
[prod:children]
eu
us
[prod:vars]
tier = gold plated
`;
const yaml = `all:
  hosts:
    solo:
  children:
    eu:
      hosts:
        eu[01:02]: {size: 3, "on": true, word: "true", note: a b, ports: [80, x]}
    us: {hosts: "us1:2222"}
    prod:
      children: {eu: , us: }
      vars: {tier: gold plated}
`;

describe('inventory', () => {
  for (const [name, text] of Object.entries({ 'hosts.ini': ini, hosts: ini, 'hosts.yml': yaml, inventory: yaml })) {
    it(`reads groups, ranges and typed variables from ${name}`, () => {
      const { inventory, varsOf } = load({ [name]: `\ufeff${text.replaceAll('\n', '\r\n')}` });
      expect(inventory.groups()).to.deep.include({ ungrouped: ['solo'], prod: ['eu01', 'eu02', 'us1'] });
      expect(inventory.groupNamesOf('eu02')).to.eql(['eu', 'prod']);
      expect(varsOf('eu01')).to.deep.include({
        size: 3,
        on: true,
        word: 'true',
        note: 'a b',
        ports: [80, 'x'],
        tier: 'gold plated',
      });
      expect(varsOf('us1').ansible_port).to.equal(2222);
    });
  }

  it('selects by pattern and limit', () => {
    const { inventory, warnings } = load({ hosts: ini });
    expect(inventory.select('prod:!us')).to.eql(['eu01', 'eu02']);
    expect(inventory.select('all,&eu', 'eu02,solo')).to.eql(['eu02']);
    expect(inventory.select(['prod[-1]', '~so.o', 'e*1'])).to.eql(['us1', 'solo', 'eu01']);
    expect(inventory.select('prod[0:1]')).to.eql(['eu01', 'eu02']);
    expect(inventory.select('nobody')).to.eql([]);
    expect(warnings).to.eql(['Could not match supplied host pattern, ignoring: nobody']);
  });

  it('has a local implicit localhost outside `all`', () => {
    const { inventory, varsOf } = load({ 'group_vars/all.yml': 'a: 1' }, []);
    expect([inventory.select('all'), inventory.select('localhost')]).to.eql([[], ['localhost']]);
    expect(varsOf('localhost')).to.eql({ a: 1, ansible_connection: 'local' });
  });

  it("orders variables as Ansible does: child over parent, files over inline, the playbook's over the inventory's", () => {
    const { varsOf } = load({
      'inv/hosts': ini,
      'inv/group_vars/all.yml': '{tier: all, a: inventory}',
      'group_vars/all/one.yaml': '{a: playbook, b: all}',
      'inv/group_vars/prod': '{b: prod, c: prod, size: 0}',
      'inv/group_vars/eu.json': '{"c": "eu"}',
      'host_vars/eu01.yml': 'note: file',
    });
    expect(varsOf('eu01')).to.include({ tier: 'all', a: 'playbook', b: 'prod', c: 'eu', size: 3, note: 'file' });
  });

  it('moves an added host out of ungrouped', () => {
    const { inventory } = load({}, ['a,b']);
    expect([inventory.addHost('a', ['new']), inventory.addHost('a', ['new'])]).to.eql([true, false]);
    expect(inventory.groups()).to.deep.include({ ungrouped: ['b'], new: ['a'] });
  });

  it('refuses a broken file at its line', () => {
    for (const [name, text, message] of [
      ['h', '[a]\nx k', 'Expected key=value'],
      ['h', '[a]\nx k="v', 'never closed'],
      ['h', '[a:children]\nb', "Group 'b' is not defined"],
      ['h', '[a:children]\na', 'cannot be a child'],
      ['h', '[a]\nx[1:99999999]', 'limit'],
      ['h.yml', 'a:\n  host: {x: }', 'only hosts, vars and children'],
      ['h.yml', '---\nplugin: aws_ec2', 'not supported'],
    ] as const) {
      expect(() => load({ [name]: text }))
        .to.throw(message)
        .with.nested.property('position.line', 2);
    }
  });

  it('gives a result or its own error for any INI text', () => {
    const piece = fc.constantFrom(
      '[',
      ']',
      ':',
      'vars',
      'children',
      'all',
      'a',
      '1',
      '=',
      '"',
      "'",
      '\\',
      '#',
      ' ',
      '\n',
      '{',
      '}',
      ',',
      '__proto__',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
        try {
          readIniInventory(pieces.join(''), 'hosts', new InventorySource(new HostGraph(), 'hosts', (value) => value));
          return true;
        } catch (error) {
          return error instanceof RunbookError;
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it('reads an extension in capitals', () => {
    expect(load({ 'HOSTS.YML': yaml }).varsOf('us1').tier).to.equal('gold plated');
  });

  it('warns when a comment becomes part of a value, as it does in Ansible', () => {
    const { varsOf, warnings } = load({ hosts: 'a\n[all:vars]\ntier=gold # why\nsize=3 # why\nnote="a # b"\n' });
    expect(varsOf('a')).to.include({ tier: 'gold # why', size: 3, note: 'a # b' });
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.match(/hosts:3:1 is part of the value of tier/);
  });

  it('refuses too many hosts, and groups nested too deep', () => {
    const lines = (length: number, line: (index: number) => string) =>
      Array.from({ length }, (_, index) => line(index)).join('\n');
    expect(() => load({ 'hosts.ini': '\n'.repeat(500_001) })).to.throw('limit of 500000 lines');
    expect(() => load({ hosts: lines(11, (index) => `h${index}_[0:9999]`) })).to.throw('limit of 100000 hosts');
    expect(() => load({ hosts: lines(300, (index) => `[g${index}:children]\ng${index + 1}`) })).to.throw(
      'limit of 200 levels',
    );
  });
});
