import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { isTuple, tuple } from '../../module_utils/python/objects.ts';
import { Deferred, inspect, isTrue, loopItems, render, trust } from '../../templating/index.ts';
import { DateTime } from '../../templating/python/datetime.ts';
import { tempFolder } from '../support/folders.ts';
import { randomExpressions, variables } from './random-expressions.ts';
import { environmentWith, failureOf, renderString } from './support.ts';

/** `later` gives its input after a wait, and `now` at once. Both record it. */
function recording(lookups = {}) {
  const calls = [];
  const now = (value) => (calls.push(value), value);
  const later = async (value) => now(value);
  const plugins = {
    filters: new Map(Object.entries({ now, later })),
    tests: new Map([['later', later]]),
    lookups: new Map(Object.entries({ later: async (terms) => terms.map(now), ...lookups })),
  };
  return { calls, plugins };
}

describe('a template that waits', () => {
  const vars = { xs: ['{{ 1 | F }}', '{{ 2 | F }}', '{{ 3 | F }}'], d: { a: '{{ 4 | F }}', b: { c: '{{ 5 | F }}' } } };
  const templates = [
    '{{ [1 | F, 2 | now, 1 | F + 3 | F, {4 | F: 5 | F}, 1 < 2 | F < 0 < 9 | F] }}',
    '{{ [0 | now, xs | join, d.b.c, 6 | now, xs | sum] }}',
    '{{ [xs | map("F") | list, d | to_json, d | dict2items, 2 in xs] }}',
    '{{ [xs[1], xs | length, d.b | combine(d)] }}',
    '{% for x in xs if x | F != 2 %}{{ loop.index | F }}{{ d.a }}{% else %}-{% endfor %}',
    '{% for x in xs %}{% if x | F == 2 %}{% break %}{% endif %}{{ x }}{% endfor %}',
    '{% macro m(a, b=7 | F) %}{{ a | F }}{{ caller() }}{{ b }}{% endmacro %}{% call m(1 | now) %}{{ 2 | F }}{% endcall %}',
    '{% set a, b, c = xs %}{% with e = d.a %}{% filter F | upper %}x{{ a | F }}{{ e }}{% endfilter %}{% endwith %}',
    '{% set _ = xs.insert(0, 9 | now) %}{% set _ = xs.reverse() %}{% set _ = d.update(z=xs.pop(0) | F) %}{{ [xs, d] }}',
    '{% block a %}{{ 1 | F }}{% endblock %}{{ self.a() }}{{ d }}',
    "{{ [(nope | F) | default(1 | F), lookup('vars', 'xs', 'd'), lookup('items', xs)] }}",
  ];

  for (const text of templates) {
    it(`reads what one that does not wait reads, in the same order: ${text}`, async () => {
      const [direct, waited] = await Promise.all(
        ['now', 'later'].map(async (filter) => {
          const { calls, plugins } = recording();
          const [source, given] = JSON.parse(JSON.stringify([text, vars]).replace(/\bF\b/g, filter));
          return { value: await renderString(source, given, { plugins }), calls };
        }),
      );
      expect(direct.calls).not.to.deep.equal([]);
      expect(waited).to.deep.equal(direct);
    });
  }

  it('gives the same for random expressions when every item of every variable waits', async () => {
    const wrap = (value, produce) => {
      if (Array.isArray(value)) return value.map((item) => wrap(item, produce));
      if (value?.constructor !== Object) return new Deferred(() => produce(value));
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, wrap(item, produce)]));
    };
    const outcome = (text, produce) => {
      const data = trust(wrap(variables, produce));
      return renderString(text, {}, { data }).catch((error) => error.message);
    };
    for (const expression of randomExpressions(3, 500)) {
      const text = `{{ ${expression} }}`;
      expect(await outcome(text, async (value) => value), text).to.deep.equal(await outcome(text, (value) => value));
    }
  });

  it('keeps what it saw of the files before a command changed them', async () => {
    const text =
      "{{ ['a' is exists, '*' | fileglob, lookup('pipe', 'touch a'), 'a' is exists, '*' | fileglob | map('basename')] }}";
    expect(await renderString(text, {}, { folder: tempFolder() })).to.deep.equal([false, [], '', true, ['a']]);
  });

  it('reads each item a fixed number of times, however many wait', async () => {
    let reads = 0;
    const counted = Object.defineProperty({}, 'n', { enumerable: true, get: () => ++reads });
    const many = Array.from({ length: 200 }, () => '{{ 1 | later }}');
    const options = { plugins: recording().plugins, data: { counted } };
    await renderString("{{ [counted.n, range(200) | map('later') | list, many | join] }}", { many }, options);
    expect(reads).to.equal(1);
    await renderString('{{ [counted, many] }}', { many }, options);
    expect(reads).to.equal(3);
  });

  it('reads nothing more once its task is stopped', async () => {
    const stop = new AbortController();
    const { calls, plugins } = recording({ stop: async () => (stop.abort(new Error('stopped')), []) });
    const environment = environmentWith({}, { plugins });
    environment.context.signal = stop.signal;
    const error = await failureOf(render(trust("{{ [lookup('stop'), 1 | now] }}"), environment));
    expect([error.message, calls]).to.deep.equal(['stopped', []]);
  });

  it('changes only its own copy of a variable, in an included file and by a computed name too', async () => {
    const [seen, folder] = [[[1]], tempFolder({ 'a.j2': '{% set _ = inner.append(2) %}' })];
    const included = "{% for inner in seen %}{% include 'a.j2' %}{% endfor %}{{ seen }}";
    expect(await renderString(included, {}, { data: { seen }, folder })).to.deep.equal([[1, 2]]);
    const computed = "{% set _ = seen[0]['app' ~ 'end'](3) %}{{ seen }}";
    expect(await renderString(computed, {}, { data: { seen } })).to.deep.equal([[1, 3]]);
    expect(seen).to.deep.equal([[1]]);
  });
});

describe("a user's lookup that reads variables synchronously", () => {
  const read = (terms, _, context) => terms.map((name) => context.variable(name));
  const forms = {
    plain: read,
    async: async (...args) => (await Promise.resolve(), read(...args)),
    'catching errors': (...args) => {
      try {
        return read(...args);
      } catch {
        return ['swallowed'];
      }
    },
  };

  for (const [form, lookup] of Object.entries(forms)) {
    it(`gets each lookup's own answer, once: ${form}`, async () => {
      const { calls, plugins } = recording({ read: lookup });
      const vars = { a: "{{ lookup('items', ['first']) }}", b: "{{ lookup('later', 'b') }}", c: ['{{ 3 | later }}'] };
      const text = "{{ [query('read', 'a', 'b', 'c'), lookup('items', ['second']), lookup('later', 'last')] }}";
      expect(await renderString(text, vars, { plugins })).to.deep.equal([['first', 'b', [3]], 'second', 'last']);
      expect(calls).to.deep.equal(['b', 3, 'last']);
    });
  }

  it('renders a file once for each time that it asks', async () => {
    const folder = tempFolder({ 'a.j2': "{{ lookup('pipe', 'echo x >> log; wc -l < log') | int }}" });
    const { plugins } = recording({
      twice: (_, __, context) => [1, 2].map(() => context.renderFile(`${folder}/a.j2`)),
    });
    expect(await renderString("{{ query('twice') }}", {}, { plugins, folder })).to.deep.equal([1, 2]);
  });
});

describe('external plugins', () => {
  const plugins = {
    'filter a.b.pair': async (args, keywords) => tuple([args, keywords]),
    'filter kinds': async ([items]) => items.map((item) => item instanceof DateTime || isTuple(item)),
    'filter same': async ([value]) => value,
    'filter upper': async () => 'not the builtin',
    'test big': async ([value], { than = 1 }) => value > than,
    'lookup read': (names, _, context) => Promise.all(names.map((name) => context.variable(name))),
  };
  const external = (kind, name) => plugins[`${kind} ${name}`];
  const value = (text, vars = {}) => renderString(`{{ ${text} }}`, vars, { external });

  it('keep keywords apart, and dates and tuples as they are', async () => {
    expect(await value("[1] | map('a.b.pair', {'k': 2}, k=3) | first")).to.deep.equal([[1, { k: 2 }], { k: 3 }]);
    expect(await value('[now(), (1, 2), [1]] | kinds')).to.deep.equal([true, true, false]);
    expect(await value('[(now(utc=true) | same).year, (1, 2) | same | string]')).to.deep.equal([2024, '(1, 2)']);
  });

  it('serve select, conditions, loops and the tests for plugins, after the builtins', async () => {
    expect(await value("[1, 2, 3] | select('big', than=2)")).to.deep.equal([3]);
    expect(await value("['same' is filter, 'big' is test, 'big' is filter]")).to.deep.equal([true, true, false]);
    expect(await value("'a' | upper")).to.equal('A');
    const environment = environmentWith({ a: '{{ 1 | same }}', b: '{{ a + 1 }}' }, { external });
    expect(await isTrue('b is big', environment)).to.equal(true);
    expect(await loopItems('read', ['a', 'b'], environment)).to.deep.equal([1, 2]);
    expect(inspect('{{ 1 | same }}', 'template', { external }).references[0].known).to.equal(true);
  });
});

describe('onRead', () => {
  it('is told of each lookup, environment variable and file, in order', async () => {
    const [reads, folder] = [[], tempFolder()];
    writeFileSync(join(folder, 'a.j2'), '');
    const onRead = (kind, name) => reads.push(`${kind} ${name.replace(`${folder}/`, '')}`);
    const text = "{{ lookup('env', 'A') }}{{ '$B' | expandvars }}{{ 'c' is exists }}{% include 'a.j2' %}";
    await renderString(text, {}, { folder, onRead });
    expect(reads).to.deep.equal(['lookup env', 'env A', 'env B', 'file c', 'file templates/a.j2', 'file a.j2']);
  });
});
