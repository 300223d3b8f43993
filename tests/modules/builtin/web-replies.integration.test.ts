import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { listen } from '../../support/http-server.ts';
import { steps } from './steps.ts';

describe('unusual replies to uri and the url lookup', () => {
  let server: Awaited<ReturnType<typeof listen>>;
  const setCookies = ['kept=1', 'gone=; Max-Age=0', 'old=x; Expires=Thu, 01 Jan 1970 00:00:00 GMT'];

  before(async () => {
    server = await listen(({ url, headers, socket }, response) => {
      if (url === '/login') response.writeHead(302, { Location: '/cookie', 'Set-Cookie': setCookies }).end();
      else if (url === '/cookie') response.end(headers.cookie);
      else if (url === '/agent') response.end(headers['user-agent']);
      else if (url === '/packed') response.writeHead(200, { 'Content-Encoding': 'GZIP' }).end(gzipSync('text'));
      else if (url === '/lines') response.end('a\fb\r\n\nc\n');
      else if (url === '/drop') socket.end();
      else response.writeHead(404).end();
    });
  });
  after(() => server.close());

  const get = (path: string, options = {}) => ({ uri: { url: server.url + path, return_content: true, ...options } });
  const lookUp = (path: string, options = '') => ({
    debug: { msg: `{{ q('url', '${server.url}${path}'${options}) }}` },
  });

  it("drops expired cookies, and lets the task's own Cookie header win", async () => {
    const { results } = await steps([get('/login'), get('/login', { headers: { cookie: 'mine=2' } })]);
    expect(results.map(({ content }) => content)).to.deep.equal(['kept=1', 'mine=2']);
    expect(results[0].cookies).to.deep.equal({ kept: '1' });
  });

  it('unpacks gzip in any spelling', async () => {
    expect((await steps([get('/packed')])).results[0].content).to.equal('text');
  });

  it("fails in Ansible's words", async () => {
    const { results } = await steps([
      get('/drop'),
      lookUp('/missing'),
      get('/', { src: '/no/file', remote_src: true }),
    ]);
    expect(results[0].msg).to.contain('Connection failure: Remote end closed connection without response');
    expect(results[1].msg).to.contain(`Received HTTP error for ${server.url}/missing : HTTP Error 404: Not Found`);
    expect(results[2].msg).to.equal('Unable to open source file /no/file');
  });

  it('splits lines only at line ends', async () => {
    expect((await steps([lookUp('/lines')])).results[0].msg).to.deep.equal(['a\fb', '', 'c']);
  });

  it("takes the lookup's settings from a keyword, then a variable, then the environment", async () => {
    const vars = { ansible_lookup_url_agent: 'variable' };
    const tasks = [
      { ...lookUp('/agent', ", http_agent='keyword'"), vars },
      { ...lookUp('/agent'), vars },
      lookUp('/agent'),
    ];
    const { results } = await steps(tasks, {}, { env: { ANSIBLE_LOOKUP_URL_AGENT: 'environment' } });
    expect(results.flatMap(({ msg }) => msg)).to.deep.equal(['keyword', 'variable', 'environment']);
  });
});
