import { createHash } from 'node:crypto';
import { expect } from 'chai';
import { tempFolder } from '../../support/folders.ts';
import { listen, routes } from '../../support/http-server.ts';
import { steps } from './steps.ts';

describe('uri and get_url', () => {
  const digest = createHash('sha256').update('new').digest('hex');
  const served = { a: 'new', tagged: `SHA256 (b) = 00\r\nSHA256 (./dist/a) = ${digest.toUpperCase()}\r\n` };
  let server: Awaited<ReturnType<typeof listen>>;

  before(async () => {
    server = await listen(routes(tempFolder(served)));
  });
  after(() => server.close());

  it('send a multipart form that a standard parser reads', async () => {
    const body = { 'na"me': 'é', upload: { filename: '{{ dir }}/a.json' } };
    const { results } = await steps(
      [{ uri: { url: `${server.url}/echo`, method: 'POST', body_format: 'form-multipart', body } }],
      { 'a.json': '{}' },
    );
    const { body: sent, headers } = results[0].json;
    const form: any = await new Response(sent, { headers }).formData();
    expect([form.get('na"me'), form.get('upload').name, await form.get('upload').text()]).to.deep.equal([
      'é',
      'a.json',
      '{}',
    ]);
  });

  it('give no json for a reply that is nested past the limit', async () => {
    const text = '['.repeat(100_000) + ']'.repeat(100_000);
    const deep = await listen((_, response) => response.writeHead(200, { 'Content-Type': 'text/json' }).end(text));
    const { results } = await steps([{ uri: { url: deep.url } }]).finally(deep.close);
    expect(results[0]).to.include({ status: 200 }).and.not.have.property('json');
  });

  it('follow no redirect when told false', async () => {
    const { results } = await steps([
      { uri: { url: `${server.url}/redirect/302?to=/echo`, follow_redirects: false, status_code: 302 } },
    ]);
    expect(results[0]).to.include({ status: 302, location: `${server.url}/echo` });
  });

  it("do not let a reply's headers or text steer the run", async () => {
    const headers = { Failed: 'true', Skipped: 'true', Status: '500', 'Ansible-Facts': 'x' };
    const odd = await listen((_, response) => response.writeHead(200, headers).end('{{ 1 + 1 }}'));
    const tasks = [
      { uri: { url: odd.url, return_content: true }, register: 'reply' },
      { debug: { msg: '{{ reply.content }}' } },
    ];
    const { statuses, results } = await steps(tasks).finally(odd.close);
    expect([statuses[0], results[0].status, results[1].msg]).to.deep.equal(['ok', 200, '{{ 1 + 1 }}']);
    expect(results[0]).to.not.have.property('ansible_facts');
  });

  it('report a refused connection in the words that playbooks test for', async () => {
    const closed = await listen(routes());
    closed.close();
    const { results } = await steps([
      { uri: { url: closed.url } },
      { get_url: { url: closed.url, dest: '{{ dir }}/a' } },
    ]);
    expect(results[0].status).to.equal(-1);
    for (const { msg } of results)
      expect(msg).to.contain('Request failed: <urlopen error [Errno 111] Connection refused>');
  });

  it('show no password or token', async () => {
    const url = `${server.url.replace('//', '//ada:in-the-address@')}/echo`;
    const tasks = [
      { uri: { url, force_basic_auth: true, status_code: 201 } },
      { uri: { url: `${server.url}/echo`, headers: { Authorization: 'Bearer in-a-header' } } },
    ];
    const { run } = await steps(tasks, {}, { verbosity: 3 });
    expect(
      JSON.stringify(run.events.filter(({ type }) => type === 'task_complete').map((event: any) => event.result)),
    ).to.not.match(/in-the-address|in-a-header|YWRhOml/);
  });

  it('replace a newer file whose checksum is wrong, and keep it when the download is wrong', async () => {
    const download = (checksum: string) => ({
      get_url: { url: `${server.url}/files/a`, dest: '{{ dir }}/a', checksum },
    });
    const refused = await steps([download(`sha256:${'0'.repeat(64)}`)], { a: 'old' });
    expect([refused.statuses, refused.read('a')]).to.deep.equal([['failed'], 'old']);
    const replaced = await steps([download(`sha256:${server.url}/files/tagged`), download(`sha256:${digest}`)], {
      a: 'old',
    });
    expect([replaced.statuses, replaced.read('a')]).to.deep.equal([['changed', 'ok'], 'new']);
  });

  it('keep the old file when a download is cut short', async () => {
    const cut = await listen((_, response) =>
      response.writeHead(200, { 'Content-Length': 10 }).write('half', () => response.destroy()),
    );
    const { statuses, read, tree } = await steps([{ get_url: { url: cut.url, dest: '{{ dir }}/a' } }], {
      a: 'old',
    }).finally(cut.close);
    expect([statuses, read('a'), tree()]).to.deep.equal([['failed'], 'old', ['a']]);
  });
});
