import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { expect } from 'chai';
import { eventually } from '../../support/cluster.ts';
import { playTasks } from '../../support/play.ts';
import { steps } from './steps.ts';

describe('command and shell', () => {
  it("pass a variable's text to the program as one argument", async () => {
    const { results, tree } = await steps(
      [{ command: { argv: ['printf', '%s', '{{ text }}'], chdir: '{{ dir }}' } }],
      {},
      { extraVars: { text: 'a; touch b `touch c` "d' } },
    );
    expect(results[0].stdout).to.equal('a; touch b `touch c` "d');
    expect(tree()).to.deep.equal([]);
  });

  it("run in the playbook's folder", async () => {
    const { results } = await steps([{ shell: 'pwd -P' }, { debug: { msg: '{{ playbook_dir }}' } }]);
    expect(results[0].stdout).to.equal(results[1].msg);
  });

  it('stream only the start of a long output, and return it whole', async () => {
    const { events, tasks } = await playTasks([{ command: 'seq 20002' }]);
    expect(events.filter(({ type }) => type === 'provision_progress')).to.have.length(20_000);
    expect(tasks[0].result.stdout_lines).to.have.length(20_002);
  });

  it('stream a line while they run, and leave no child after an interrupt', async () => {
    const controller = new AbortController();
    let child = 0;
    const onEvent = (event: any) => {
      if (event.type !== 'provision_progress') return;
      child = Number(event.hook.output);
      controller.abort();
    };
    const run = await playTasks([{ shell: 'sleep 600 & echo $!; wait' }], { signal: controller.signal, onEvent });
    expect(run.events.map(({ type }) => type)).to.include('provision_errored');
    expect(child).to.be.above(0);
    await eventually(() => !existsSync(`/proc/${child}`) || / Z /.test(readFileSync(`/proc/${child}/stat`, 'utf8')), 5);
  });

  it('name what is wrong with a command that cannot start', async () => {
    const { results } = await steps(
      [{ command: { cmd: "echo 'a" } }, { command: { cmd: ' ' } }, { command: { argv: ['{{ dir }}/a'] } }],
      { a: '' },
    );
    expect(results.map(({ msg, rc }) => [msg, rc])).to.deep.equal([
      ['No closing quotation', undefined],
      ['no command given', 256],
      ['Error executing command.', 13],
    ]);
  });
});

describe('pause', () => {
  it('registers the answer, and masks one that was typed unseen', async () => {
    const tasks = [
      { pause: { prompt: 'Token', echo: false }, register: 'typed' },
      { debug: { var: 'typed.user_input' } },
    ];
    const { results, run } = await steps(tasks, {}, { prompt: async () => 'opensesame' });
    expect(results[0].user_input).to.equal('opensesame');
    expect(JSON.stringify(run.events)).to.not.contain('opensesame');
  });

  it('ends on an interrupt, as wait_for does', async () => {
    for (const task of [{ pause: { minutes: 10 } }, { wait_for: { path: 'never', sleep: 300 } }]) {
      const controller = new AbortController();
      const onEvent = ({ type }: any) => type === 'task_start' && setTimeout(() => controller.abort(), 100);
      expect((await playTasks([task], { signal: controller.signal, onEvent })).code).to.not.equal(0);
    }
  });
});

describe('wait_for', () => {
  it('reads a greeting, and tells a port with a connection from a drained one', async () => {
    const server = createServer((socket) => socket.on('error', () => {}).write('ready v12\n'));
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const { port } = server.address() as any;
    const client = connect(port, '127.0.0.1');
    const drained = { port, state: 'drained', timeout: 0 };
    const { results, statuses } = await steps([
      { wait_for: { port, search_regex: 'v(\\d+)' } },
      { wait_for: drained },
      { wait_for: { ...drained, exclude_hosts: ['127.0.0.1'] } },
    ]).finally(() => {
      client.destroy();
      server.close();
    });
    expect(results[0].match_groups).to.deep.equal(['12']);
    expect(statuses).to.deep.equal(['ok', 'failed', 'ok']);
    expect(results[1].msg).to.equal(`Timeout when waiting for 127.0.0.1:${port} to drain`);
  });
});
