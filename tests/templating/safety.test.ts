import { expect } from 'chai';
import { filters } from '../../templating/filters/index.ts';
import { inspect, TemplateError } from '../../templating/index.ts';
import { tests } from '../../templating/jinja-tests/index.ts';
import { tempFolder } from '../support/folders.ts';
import { randomExpressions, seededRandom, variables } from './random-expressions.ts';
import { failureOf, renderString } from './support.ts';

describe('a template cannot reach JavaScript', () => {
  const owners = [
    "''",
    '[]',
    '{}',
    '1',
    '1.0',
    'range',
    'namespace()',
    'now()',
    "''.upper",
    'omit',
    '(1, 2)',
    'vars',
    'self',
  ];
  const names = [
    'constructor',
    '__proto__',
    'prototype',
    'toString',
    'valueOf',
    'length',
    'invoke',
    'attributes',
    'wall',
    '__class__',
  ];

  it('through an attribute, an item, a filter or a format', async () => {
    for (const owner of owners) {
      for (const name of names) {
        const reads = [
          `(${owner}).${name}`,
          `(${owner})['${name}']`,
          `(${owner}) | attr('${name}')`,
          `[${owner}] | map(attribute='${name}') | first`,
          `'{0.${name}}'.format(${owner})`,
        ];
        expect(await renderString(`{{ [${reads.join(', ')}] | select('defined') }}`), `${owner}.${name}`).to.deep.equal(
          [],
        );
      }
    }
  });

  it('through a name, a filter name or a query', async () => {
    expect(await renderString("{{ [constructor, __proto__, process, globalThis] | select('defined') }}")).to.deep.equal(
      [],
    );
    expect((await failureOf(renderString('{{ 1 | constructor }}'))).message).to.include('No filter named');
    expect(
      await renderString("{{ {'a': {}} | json_query('[constructor, a.__proto__, {b: a}.constructor.name]') }}"),
    ).to.deep.equal([null, null, null]);
  });

  it('and __proto__ is a key like any other', async () => {
    const text = `{% set d = '{"__proto__": {"x": 1}}' | from_json %}{% set _ = d.update(__proto__={'y': 2}) %}
      {{- {} | combine(d, dict(**d), recursive=true) | to_json }}`;
    expect(await renderString(text)).to.equal('{"__proto__": {"y": 2}}');
    expect({}).not.to.have.property('y');
  });
});

describe('data is never evaluated', () => {
  it('from a result, a file, a command or the environment', async () => {
    const options = {
      data: { result: { text: '{{ 1 }}' } },
      folder: tempFolder({ 'a.txt': '{{ 1 }}' }),
      env: { A: '{{ 1 }}' },
    };
    const reads =
      "[result.text, through, lookup('file', 'a.txt'), lookup('pipe', 'cat a.txt'), lookup('env', 'A'), lookup('items', result.text)]";
    expect(await renderString(`{{ ${reads} | unique }}`, { through: '{{ result.text }}' }, options)).to.deep.equal([
      '{{ 1 }}',
    ]);
  });
});

describe('limits refuse', () => {
  const laughs = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`l${n}`, n ? `{{ [l${n - 1}, l${n - 1}] }}` : 'ha']),
  );
  const vars = { ...laughs, a: '{{ b }}', b: '{{ a }}', nest: { again: '{{ nest }}' } };
  const excesses = {
    'a long range': '{{ range(10 ** 9) | list }}',
    'a long sequence': "{{ query('sequence', 'end=1000000000') }}",
    'long text': "{{ 'ab' * 10 ** 9 }}",
    'long output': "{% for x in range(1000) %}{{ 'a' * 10 ** 6 }}{% endfor %}",
    'text that doubles': "{% set n = namespace(s='a') %}{% for x in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
    'a wide format': "{{ '%999999999s' % 1 }}",
    'a long list': '{{ [0] * 10 ** 9 }}',
    'a vast integer': '{{ 9 ** (9 ** 9) }}',
    'a vast product': '{{ range(9999) | product(range(9999)) }}',
    'vast permutations': '{{ range(99999) | permutations }}',
    'text of too many parts': "{{ ('a' * 10 ** 7) | replace('a', 'bb') }}",
    'a list of long texts': "{{ ['a' * 10 ** 7] * 99 }}",
    'endless loops': '{% set r = range(10 ** 6) %}{% for x in r %}{% for y in r %}{% endfor %}{% endfor %}',
    'variables in a circle': '{{ a }}',
    'a dict that holds itself': '{{ nest }}',
    'a list that holds itself': '{% set l = [] %}{% set _ = l.append(l) %}{{ l | string }}',
    'variables that double': '{{ l39 | to_json }}',
    'a macro that calls itself': '{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}',
    'a file that includes itself': "{% include 'self.j2' %}",
    'a file that extends itself': "{% extends 'heir.j2' %}",
    'deep brackets': `{{ ${'('.repeat(5000)}1${')'.repeat(5000)} }}`,
  };

  for (const [name, text] of Object.entries(excesses)) {
    it(name, async () => {
      const folder = tempFolder({ 'self.j2': "{% include 'self.j2' %}", 'heir.j2': "{% extends 'heir.j2' %}" });
      const error = await failureOf(renderString(text, vars, { folder }));
      expect(error).to.be.instanceOf(TemplateError);
      expect(error.message).to.include('limit');
    });
  }
});

describe('fuzzing gives a result or a template error', () => {
  const random = seededRandom(Number(process.env.RUNBOOK_TEST_SEED ?? 7));
  const pick = (items) => items[random(items.length)];

  async function survives(text) {
    inspect(text, 'condition');
    await renderString(text, variables).catch((error) =>
      expect(error, `${text}\n${error.stack}`).to.be.instanceOf(TemplateError),
    );
  }

  it('for spoiled templates', async () => {
    const frames = [
      '{{ @ }}',
      '{% for x in @ if x %}{{ loop.index }}{% else %}-{% endfor %}',
      '{% macro m(a=@) %}{{ a }}{% endmacro %}{{ m() }}',
      '{% set a, b = @ %}{% raw %}{{{% endraw %}',
      '{% if @ %}a{% elif 1 %}{# b #}{% endif %}',
    ];
    const scraps =
      `{{ }} {% %} {# #} ( ) [ ] { } ' " \\ | . , : = * ** - if else is not endfor 0x 1e 😀 #jinja2:`.split(' ');
    for (const expression of randomExpressions(1 + random(1000), 1200)) {
      const text = pick(frames).replace('@', () => expression);
      const at = random(text.length);
      await survives(text.slice(0, at) + pick(['', '\n', ...scraps]) + text.slice(at + random(4)));
    }
  });

  it('for any filter or test with any arguments', async () => {
    const values =
      `0 -1 3 1.5 1e400 2**70 none true '' 'a' '%' '(' '\\' '{' 'constructor' text [] [[1],[2]] (1,) {} names pods labels nope omit now() range`.split(
        ' ',
      );
    const args = () => Array.from({ length: random(4) }, () => pick(values)).join(', ');
    const isName = (name) => /^\w/.test(name) && name !== 'password_hash' && name !== 'vault';
    for (let round = 0; round < 15; round++) {
      for (const name of filters.names().filter(isName)) await survives(`{{ (${pick(values)}) | ${name}(${args()}) }}`);
      for (const name of tests.names().filter(isName)) await survives(`{{ (${pick(values)}) is ${name}(${args()}) }}`);
    }
  });
});
