import { join } from 'node:path';
import { expect } from 'chai';
import { RunbookError } from '../../module_utils/errors.ts';
import {
  assembled,
  Deferred,
  evaluate,
  inspect,
  isTrue,
  loopItems,
  render,
  renderFile,
  renderVariable,
  ScopeView,
  trust,
  UndefinedError,
} from '../../templating/index.ts';
import { tempFolder } from '../support/folders.ts';
import { environmentWith, failureOf, renderString } from './support.ts';

describe('rendering a value', () => {
  it('drops omitted keys and items at every depth', async () => {
    const source = trust({ a: '{{ omit }}', b: ['{{ omit }}', { c: '{{ n }}', d: '{{ x | default(omit) }}' }] });
    expect(await render(source, environmentWith({ n: 1 }))).to.deep.equal({ b: [{ c: 1 }] });
    expect(await renderString('{{ omit }}')).to.equal(undefined);
  });

  it('does not touch a result that a template only reaches into', async () => {
    const result = {
      ok: true,
      get resources() {
        throw new Error('walked');
      },
    };
    expect(await renderString('{{ result.ok and result is succeeded }}', {}, { data: { result } })).to.equal(true);
  });

  it('lets a dict refer to its own other keys', async () => {
    expect(await renderString('{{ app }}', { app: { name: 'cart', host: '{{ app.name }}.svc' } })).to.deep.equal({
      name: 'cart',
      host: 'cart.svc',
    });
  });

  it("renders another host's variables among that host's own", async () => {
    const other = environmentWith({ name: 'b', url: 'https://{{ name }}' }).variables;
    const hostvars = assembled({ b: new ScopeView(() => other) });
    expect(await renderString('{{ hostvars.b.url }} {{ name }}', { name: 'a' }, { data: { hostvars } })).to.equal(
      'https://b a',
    );
  });

  it('reads a key that is not listed, as hostvars has for the implicit localhost', async () => {
    const hostvars = assembled(
      Object.defineProperty({ a: trust('{{ 1 }}') }, 'localhost', { value: trust({ x: '{{ 2 }}' }) }),
    );
    expect(
      await renderString('{{ [hostvars.localhost.x, hostvars | list] }}', {}, { data: { hostvars } }),
    ).to.deep.equal([2, ['a']]);
  });

  it('works out a deferred value once, and only when it is read', async () => {
    let calls = 0;
    const data = { facts: new Deferred(async () => ({ calls: ++calls })) };
    expect(await renderString('{{ 1 if true else facts }}', {}, { data })).to.equal(1);
    expect(calls).to.equal(0);
    expect(await renderString('{{ facts.calls }}{{ facts.calls }}', {}, { data })).to.equal('11');
  });

  it('keeps a datetime in a fact, and gives modules its text', async () => {
    const started = await renderVariable(trust('{{ now(utc=true) }}'), environmentWith());
    expect(await renderString('{{ (now(utc=true) - started).total_seconds() }}s', {}, { data: { started } })).to.equal(
      '0.0s',
    );
    expect(await renderString('{{ started }}', {}, { data: { started } })).to.equal('2024-02-29T12:30:15');
  });

  it("passes an error of the variables' provider through default and errors='ignore'", async () => {
    const own = new RunbookError('not known yet');
    const data = {
      later: new Deferred(() => {
        throw own;
      }),
    };
    for (const text of ['{{ later | default(1) }}', "{{ lookup('vars', 'later', errors='ignore') }}"]) {
      expect(await failureOf(renderString(text, {}, { data }))).to.equal(own);
    }
  });
});

describe('conditions', () => {
  const environment = environmentWith({ n: 2, written: 'n == 2', text: 'a\nb' }, { data: { fetched: 'n > 0 + 1' } });

  it('may be bare, wrapped in braces, or hold a template in a string', async () => {
    for (const condition of [true, 'n == 2', '{{ n == 2 }}', '{{ written }}', "'{{ n }}' == 2", "'\\n' in text"]) {
      expect(await isTrue(trust(condition), environment), String(condition)).to.equal(true);
    }
  });

  it('must give a boolean', async () => {
    for (const condition of ['n', 'written', 'none']) {
      expect((await failureOf(isTrue(condition, environment))).message).to.include(
        'Conditionals must have a boolean result',
      );
    }
  });

  it('never evaluate text that came from outside', async () => {
    expect((await failureOf(isTrue(trust('{{ fetched }}'), environment))).message).to.include('untrusted');
  });
});

describe('template errors', () => {
  it('name the place, the expression and the nearest defined name', async () => {
    const error = await failureOf(renderString('x-{{ app_nmae | upper }}', { app_name: 'cart' }));
    expect(error).to.be.instanceOf(UndefinedError);
    expect(error.message).to.equal("'app_nmae' is undefined, in: {{ app_nmae | upper }}");
    expect(error.position).to.deep.equal({ file: 'site.yaml', line: 7, column: 3 });
    expect(error.hint).to.equal("Did you mean 'app_name'?");
  });

  it('suggest a key, a filter and a lookup', async () => {
    const hintOf = async (text) => (await failureOf(evaluate(text, environmentWith({ pod: { status: 1 } })))).hint;
    expect(await hintOf('pod.staus')).to.include('status');
    expect(await hintOf('pod | to_jsn')).to.include('to_json');
    expect(await hintOf("lookup('tempalte')")).to.include('template');
  });

  it('give the line within an included file', async () => {
    const folder = tempFolder({
      'a.j2': 'one\n{% include "b.j2" %}\n',
      'b.j2': '#jinja2: trim_blocks: False\n\n{{ 1 + "a" }}\n',
    });
    const error = await failureOf(renderFile(join(folder, 'a.j2'), environmentWith({}, { folder })));
    expect(error.position).to.include({ file: join(folder, 'b.j2'), line: 3 });
    expect(error.message).to.include('{{ 1 + "a" }}');
  });

  it('give the line on which an unclosed block opens', () => {
    const { error } = inspect('a\n{% if x %}\nb\n', 'file', { position: { file: 'a.j2', line: 1, column: 1 } });
    expect(error.position.line).to.equal(2);
    expect(error.message).to.include("'endif'");
  });
});

describe('template files', () => {
  it('render the same from CRLF, with a BOM', async () => {
    const text = '{% for x in [1, 2] %}\n- {{ x }}\n{% endfor %}\nend\n';
    const folder = tempFolder({ 'a.j2': `\ufeff${text.replaceAll('\n', '\r\n')}` });
    expect(await renderFile(join(folder, 'a.j2'), environmentWith())).to.equal('- 1\n- 2\nend\n');
  });

  it('take delimiters and a line ending as options', async () => {
    const path = join(tempFolder({ 'a.j2': '<< n >> {{ n }}\nb\n' }), 'a.j2');
    const options = {
      variable_start_string: '<<',
      variable_end_string: '>>',
      newline_sequence: '\r\n',
      variables: { n: 1 },
    };
    expect(await renderFile(path, environmentWith(), options)).to.equal('1 {{ n }}\r\nb\r\n');
  });
});

describe('with_ loops', () => {
  it('pass over undefined names in first_found, and look where the action does', async () => {
    const folder = tempFolder({ 'vars/a.yml': '' });
    const items = await loopItems(
      'first_found',
      trust(['{{ nope }}.yml', 'a.yml']),
      environmentWith({}, { folder }),
      undefined,
      'include_vars',
    );
    expect(items).to.deep.equal([join(folder, 'vars/a.yml')]);
  });

  it('take a single term', async () => {
    expect(await loopItems('dict', trust({ a: '{{ 1 }}' }), environmentWith())).to.deep.equal([{ key: 'a', value: 1 }]);
  });
});

describe('inspecting a template', () => {
  it('lists what it names, without what it sets itself', () => {
    const { references } = inspect(
      "{% for x in xs if x is od %}{{ x | community.general.json_query(q) ~ lookup('dig') }}{% endfor %}",
      'template',
    );
    expect(references.map(({ kind, name, known }) => `${kind} ${name} ${known}`)).to.deep.equal([
      'variable xs false',
      'test od false',
      'filter community.general.json_query true',
      'variable q true',
      'variable lookup true',
      'lookup dig false',
    ]);
  });
});
