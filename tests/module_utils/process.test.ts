import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'chai';
import { findProgram, runProcess } from '../../module_utils/process.ts';

const env = { PATH: process.env.PATH };

describe('running a program', () => {
  it('passes arguments and input as text', async () => {
    const result = await runProcess('sh', ['-c', 'cat; printf %s "$0" >&2; exit 3', '$(no) "x"'], { env, input: 'é' });
    expect(result).to.eql({ code: 3, stdout: 'é', stderr: '$(no) "x"' });
  });

  it('ends the program and its children on abort', async () => {
    const stop = new AbortController();
    const result = await runProcess('sh', ['-c', 'sleep 600 & echo up; wait'], {
      env,
      signal: stop.signal,
      onLine: () => stop.abort(),
    });
    expect(result.code).to.equal(-15);
  });

  it('waits after an abort for what a shell started to settle', async () => {
    const stop = new AbortController();
    const inner = 'trap "sleep 1.3; echo settled; exit" TERM; echo up; while :; do sleep 0.05; done';
    const options = { env, signal: stop.signal, onLine: () => stop.abort() };
    const { stdout } = await runProcess('sh', ['-c', 'sh -c "$0"; true', inner], options);
    expect(stdout).to.equal('up\nsettled\n');
  });

  it('does not wait for what the program left in the background', async () => {
    const { code, stdout } = await runProcess('sh', ['-c', 'sleep 600 & echo $!'], { env });
    expect([code, process.kill(Number(stdout))]).to.eql([0, true]);
  });

  it('leaves no program running when its own process group is killed', async () => {
    const source = JSON.stringify(new URL('../../module_utils/process.ts', import.meta.url));
    const script = `const { runProcess } = await import(${source});
      await runProcess('sh', ['-c', 'sleep 600 & echo $!; wait'], { env: process.env, onLine: (pid) => console.log(pid) });`;
    const parent = spawn(process.execPath, ['--import=tsx/esm', '--input-type=module', '-e', script], {
      detached: true,
    });
    const pid = String(await once(parent.stdout, 'data')).trim();
    const isRunning = async () =>
      /^[^Z\s]/.test((await runProcess('ps', ['-o', 'stat=', '-p', pid], { env })).stdout.trim());
    expect(await isRunning()).to.equal(true);
    process.kill(-parent.pid!, 'SIGKILL');
    while (await isRunning());
  });

  it('ends a program whose output has no end', async () => {
    expect(await runProcess('yes', [], { env }).catch((error) => error.message)).to.equal(
      'The stdout of yes is past the limit of 128 MiB or 5,000,000 lines',
    );
  });

  it('rejects when there is no such program', async () => {
    expect(findProgram('runbook-no-such-program', env)).to.equal(undefined);
    expect(await runProcess('runbook-no-such-program', [], { env }).catch((error) => error.code)).to.equal('ENOENT');
  });
});
