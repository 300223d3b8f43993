import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { tempFolder } from '../support/folders.ts';
import { renderString } from './support.ts';

describe('asynchronous lookups', () => {
  function counting() {
    const calls = [];
    const lookups = new Map([['echo', async (terms) => (calls.push(terms[0]), terms)]]);
    return { calls, plugins: { lookups } };
  }

  it('run once each, and mutations around them apply once', async () => {
    const { calls, plugins } = counting();
    const seen = ['start'];
    const text = "{% for n in [1, 2, 2] %}{% set _ = seen.append(lookup('echo', n)) %}{% endfor %}{{ seen }}";
    expect(await renderString(text, {}, { data: { seen }, plugins })).to.deep.equal(['start', 1, 2, 2]);
    expect(calls).to.deep.equal([1, 2, 2]);
    expect(seen).to.deep.equal(['start']);
  });

  it('see the same random values before and after, inside a template file too', async () => {
    const { calls, plugins } = counting();
    const folder = tempFolder({ 'a.j2': "{% set n = 1000000000 | random %}{{ [n, lookup('echo', n)] }}" });
    const [first, second] = await renderString("{{ query('template', 'a.j2', 'a.j2') }}", {}, { folder, plugins });
    expect([first, second]).to.deep.equal(calls.map((n) => [n, n]));
    expect(first).not.to.deep.equal(second);
  });

  it('run a command once, in the folder of the playbook', async () => {
    const folder = tempFolder();
    const text = "{{ lookup('pipe', 'echo x >> log; echo a') }}{{ lookup('pipe', 'cat log') }}";
    expect(await renderString(text, {}, { folder })).to.equal('ax');
  });

  it("turn a failure into a warning with errors='warn'", async () => {
    const warnings = [];
    expect(
      await renderString("{{ lookup('pipe', 'exit 3', errors='warn') }}", {}, { folder: tempFolder(), warnings }),
    ).to.equal(null);
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.include('returned 3');
  });

  it('fetch a URL', async () => {
    const server = createServer((request, response) => response.end(`${String(request.headers['x-team'])}\n{{ 1 }}\n`));
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    try {
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
      expect(await renderString("{{ query('url', url, headers={'X-Team': 'a'}) }}", { url })).to.deep.equal([
        'a',
        '{{ 1 }}',
      ]);
    } finally {
      server.closeAllConnections();
      server.close();
    }
  });
});

describe('a keyword that a lookup does not have', () => {
  it('is named in a warning', async () => {
    const warnings = [];
    expect(await renderString("{{ lookup('env', 'NOPE', defualt='a') }}", {}, { warnings })).to.equal('');
    expect(warnings.join()).to.include("'defualt'").and.include("Did you mean 'default'?");
  });
});

describe('passwords', () => {
  it('are made once, and kept in a private file', async () => {
    const folder = tempFolder();
    const text = "{{ lookup('password', 'secrets/db length=12 chars=digits') }}";
    const password = (await renderString(text, {}, { folder })) as string;
    expect(password).to.match(/^\d{12}$/);
    expect(await renderString(text, {}, { folder })).to.equal(password);
    expect(readFileSync(join(folder, 'secrets/db'), 'utf8')).to.equal(`${password}\n`);
    expect(statSync(join(folder, 'secrets/db')).mode & 0o777).to.equal(0o600);
  });

  it('keep their salt, so that the hash stays the same', async () => {
    const folder = tempFolder();
    const text = "{{ lookup('password', 'db', encrypt='md5_crypt') }}";
    const hash = await renderString(text, {}, { folder });
    expect(hash).to.match(/^\$1\$.{8}\$.{22}$/);
    expect(await renderString(text, {}, { folder })).to.equal(hash);
  });

  // The expected hashes are from `openssl passwd` and the system's crypt.
  it('hash as crypt(3) does', async () => {
    const hash = (args) => renderString(`{{ 'correct horse' | password_hash(${args}) }}`);
    expect(await hash("'bcrypt', 'abcdefghijklmnopqrstuu', rounds=4")).to.equal(
      '$2b$04$abcdefghijklmnopqrstuujydOTSfIH/d5oUHpsygqV5X9xJLQc6e',
    );
    expect(await hash("'md5', 'salt'")).to.equal('$1$salt$uXdHrfCd.CnHQasvSgrAO0');
    expect(await hash("'sha256', 'salt', rounds=5000")).to.equal('$5$salt$VceWD7himthAFDjAznpLECWSsOgDma/ItrVvf6K05b4');
    expect(await hash("'sha512', 'salt', rounds=1000")).to.equal(
      '$6$rounds=1000$salt$Op5Pr8IefYjtJFNiLT8d.Xb85v8VtEyyKosvqEUXP9/.f4IC5kMbKoUZwss1ymncWvUZB6QVTmIH88IN1Uc5C.',
    );
  });
});
