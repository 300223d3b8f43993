import { expect } from 'chai';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { textToBytes } from '../../module_utils/python/bytes.ts';
import { dictEntries, dictKeys, Float, isDict } from '../../module_utils/values.ts';
import {
  keyPositionOf,
  parseSource,
  parseYaml,
  parseYamlAll,
  positionOf,
  Tagged,
} from '../../module_utils/yaml/parse.ts';

describe('reading YAML', () => {
  it("types scalars by PyYAML's rule, but for =, base 60 and dates", () => {
    expect(parseYaml('[yes, Off, ~, 0644, 1_000, -0x1F, 0b11, 1.0, 1.5e+3, .5, -.inf, 9007199254740993]')).to.eql([
      true,
      false,
      null,
      420,
      1000,
      -31,
      3,
      new Float(1),
      new Float(1500),
      0.5,
      -Infinity,
      9007199254740993n,
    ]);
    const strings = ['y', 'n', '089', '0o644', '1e3', '12e4567', '=', '22:22', '2024-01-02', '1.2.3', 'yEs', '0x'];
    expect(parseYaml(strings.map((text) => `- ${text}\n`).join(''))).to.eql(strings);
    expect(parseYaml('[!!str 1, !!int "2", !!float 3]')).to.eql(['1', 2, new Float(3)]);
  });

  it('keeps the order and type of keys, with merged keys first', () => {
    const parsed: any = parseYaml(
      'base: &b {z: 1, y: 2}\nports: {x: 0, 443: a, "80": b, bare}\nmerged:\n  y: 3\n  k: 4\n  <<: *b\n',
    );
    expect(dictKeys(parsed.ports)).to.eql(['x', 443, '80', 'bare']);
    expect(Object.entries(parsed.merged)).to.eql([
      ['z', 1],
      ['y', 3],
      ['k', 4],
    ]);
  });

  it('keeps every entry of a map, however its keys are written', () => {
    const entries = (value) => {
      if (value instanceof Map) return [...value].map(([key, item]) => [key, entries(item)]);
      return isDict(value) ? entries(new Map(dictEntries(value))) : value;
    };
    // A long key, or one of several lines, is written as `? key`.
    const key = fc.constantFrom<unknown>('a', 'b c', 'two\nlines', 'k'.repeat(1100), 1, 443, '80', true);
    const mapOf = (values) => fc.array(fc.tuple(key, values)).map((pairs) => new Map(pairs));
    const leaf = fc.constantFrom(null, 'x', 2);
    fc.assert(
      fc.property(mapOf(fc.oneof(leaf, mapOf(leaf))), (map) => {
        expect(entries(parseYaml(stringify(map)))).to.eql(entries(map));
      }),
      { seed: 1, numRuns: 200 },
    );
    expect(entries(parseYaml('{a, b: 1, 2}'))).to.eql([
      ['a', null],
      ['b', 1],
      [2, null],
    ]);
  });

  it('merges an !unsafe map, and its values stay unsafe', () => {
    const parsed: any = parseSource('a: &a !unsafe {x: "{{ y }}"}\nb: {<<: *a}');
    expect(parsed.b).to.eql({ x: new Tagged('unsafe', '{{ y }}') });
  });

  it('reads the numbers of a JSON file as JSON, and !!binary as its bytes', () => {
    expect(parseSource('{"a": [1e-05, 2E3, "1e3", true]}')).to.eql({ a: [0.00001, new Float(2000), '1e3', true] });
    expect(parseSource('{commit: 12e4}')).to.eql({ commit: '12e4' });
    expect(textToBytes(parseYaml('!!binary /wCA') as string).toString('base64')).to.equal('/wCA');
  });

  it('drops the byte order marks of files that were joined', () => {
    expect(parseYamlAll('\ufeffa: 1\n---\n\ufeffb: 2\n\ufeff---\nc: 3\n').map(({ value }) => value)).to.eql([
      { a: 1 },
      { b: 2 },
      { c: 3 },
    ]);
  });

  it('keeps no-break spaces that are part of a text', () => {
    const text = 'a: Note:\u00a0x\nb:\n- "\u00a0y"\n- |\n  k:\u00a0z\n';
    expect(parseYaml(text)).to.eql({ a: 'Note:\u00a0x', b: ['\u00a0y', 'k:\u00a0z\n'] });
  });

  it('keeps __proto__ as a key', () => {
    expect(Object.keys(parseYaml('__proto__: {a: 1}\n1: b') as object)).to.have.members(['__proto__', '1']);
  });

  it('accepts what Ansible accepts, and warns of a repeated key', () => {
    const warnings: string[] = [];
    const text = 'top:\n  a: "one\ntwo"#note\n  b: [1,\n2]\n  c: 1\n  c: 2\n';
    expect(parseYaml(text, { file: 'f', warn: (message) => warnings.push(message) })).to.eql({
      top: { a: 'one two', b: [1, 2], c: 2 },
    });
    expect(warnings.join()).to.include("'c' at f:7:3");
  });

  it('reads a file alike however it was saved, and a string as PyYAML does', () => {
    for (const text of ['a: |\n  x\n', '\ufeffa: |\r\n  x\r\n', 'a: |\n  x', '---\na: |\n  x\n...\n---\n']) {
      expect(parseYaml(text, { file: 'f' })).to.eql({ a: 'x\n' });
    }
    expect(parseYaml('a: |\n  x')).to.eql({ a: 'x' });
  });

  it('knows where entries are, and keeps !vault and !unsafe', () => {
    const list: any = parseSource('# c\n-\n- name: !unsafe "{{ x }}"\n  vars:\n    # c\n    a: [1, 2]\n', {
      file: 'f',
    });
    expect(list[1].name).to.eql(new Tagged('unsafe', '{{ x }}'));
    expect(positionOf(list, 1)).to.eql({ file: 'f', line: 3, column: 3 });
    expect(keyPositionOf(list[1], 'vars')).to.include({ line: 4, column: 3 });
    expect(positionOf(list[1], 'vars')).to.include({ line: 6, column: 5 });
    expect(positionOf(list[1].vars.a, 1)).to.include({ line: 6, column: 12 });
  });

  it('finds the last of a repeated key, in a small map and a large one', () => {
    for (const count of [2, 40]) {
      const lines = Array.from({ length: count }, (_, index) => `k${index}: 1\n`);
      const map: any = parseSource(`${lines.join('')}k0: 2\n`, { file: 'f' });
      expect(['k0', 'k1', 'absent'].map((key) => keyPositionOf(map, key)?.line)).to.eql([count + 1, 2, 1]);
    }
  });

  it('names the cause and the line of a slip', () => {
    for (const [text, cause] of [
      ['a:\n\tb: 1', 'tab'],
      ['a: 1\nb: {{ x }}', 'unquoted {{'],
      ['a: 1\nb: {{ x }}/path', 'unquoted {{'],
      ['a:\n- {{ x | default(1) }}', 'unquoted {{'],
      ['a: 1\nmsg: error: bad', 'colon'],
      ['a: 1\nb: &x [*x]', 'contains it'],
      ['a: 1\nwhen: "x" in y', 'after its closing quote'],
      ['a: 1\nb: "{{ x["k"] }}"', 'after its closing quote'],
      ['a: 1\nb: "\\d+"', 'backslash'],
      ['a: 1\nb: *.example.com', 'starts with *'],
      ['a: 1\nb: !hunter2', 'starts with !'],
      ['a: 1\nb: @x', 'starts with @'],
      ['a: 1\nb: {% if x %}', 'unquoted {% %}'],
      ['a: 1\nb:\u00a02\n\nc: 3', 'no-break space'],
      ['a:\n\u00a0\u00a0b: 1', 'no-break space'],
      ['a:\n  - b:\u00a02', 'no-break space'],
      ['a: 1\nb:2\nc: 3', 'no space after its colon'],
      ['\n```yaml\na: 1\n```', 'code fence'],
      ['\n// note\n{"a": 1}', 'comment'],
      ['a: 1\n--- 2', 'single document'],
    ]) {
      expect(() => parseYaml(text!, { file: 'f' }), text)
        .to.throw(cause)
        .with.nested.property('position.line', 2);
    }
  });

  it('refuses runaway aliases, size and nesting, but not many aliases', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
    expect(() => parseYaml(`a0: &a0 x\n${levels.join('\n')}`)).to.throw('aliases expand past the limit');
    for (const piece of ['1,', '- 1\r', '[{', '- - ']) {
      expect(() => parseYaml(piece.repeat(500_001))).to.throw('limit of 500,000 lines, commas and brackets');
    }
    expect(() => parseYaml('['.repeat(100_000))).to.throw('deeper than the limit');
    expect(parseYaml(`- &a {b: 1}\n${'- <<: *a\n'.repeat(20_000)}`)).to.have.length(20_001);
  });
});
