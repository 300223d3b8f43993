import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { eventually, testCluster } from '../support/cluster.ts';
import { builtCommand, startRunbook } from '../support/command.ts';
import { parseEvents } from '../support/events.ts';
import { tempFolder } from '../support/folders.ts';
import { needLinux } from '../support/skips.ts';

/** A project whose first task is given, and whose later tasks leave a file if they run. */
function project(task: object): string {
  const later = { command: 'touch later' };
  const tasks = [{ block: [task, later], rescue: [later], always: [later] }];
  return tempFolder({ 'site.yaml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });
}

async function startShell(script: string, ...flags: string[]) {
  const cwd = project({ shell: `${script}; echo $$ > pid.new; mv pid.new pid; while :; do sleep 0.05; done` });
  const run = startRunbook(['play', 'site.yaml', ...flags], { cwd });
  await eventually(() => existsSync(join(cwd, 'pid')));
  return { ...run, cwd, pid: Number(readFileSync(join(cwd, 'pid'), 'utf8')) };
}

function isRunning(pid: number): boolean {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}

describe('an interrupted run', () => {
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    it(`on ${signal} lets its child settle, starts nothing new, and prints the recap`, async () => {
      const { child, done, cwd, pid } = await startShell("trap 'sleep 0.2; touch settled; exit 1' TERM");
      child.kill(signal);
      const { code, stdout } = await done;
      expect(code).to.equal(99);
      expect(stdout).to.match(/Interrupted\.\n\nPLAY RECAP \*+\nlocalhost +: ok=0/);
      expect([existsSync(join(cwd, 'settled')), existsSync(join(cwd, 'later')), isRunning(pid)]).to.deep.equal([
        true,
        false,
        false,
      ]);
    });
  }

  it('on a second signal kills a stubborn child, and still ends the stream and the report', async () => {
    const { child, done, output, cwd, pid } = await startShell("trap '' TERM", '--json', '--junit', 'report.xml');
    child.kill('SIGINT');
    await eventually(() => output.stderr.includes('Interrupt again'));
    await sleep(200);
    expect(isRunning(pid)).to.equal(true);
    child.kill('SIGINT');
    const { code, stdout } = await done;
    expect(code).to.equal(99);
    expect(parseEvents(stdout).at(-1)).to.include({ interrupted: true, exit_code: 99 });
    expect(readFileSync(join(cwd, 'report.xml'), 'utf8')).to.contain('<error message="Interrupted">');
    await eventually(() => !isRunning(pid), 5);
  });

  it('on a second signal still gives a slow reader the end of a large output', async () => {
    const large = { debug: { msg: "{{ 'x' * 2000000 }}" } };
    const cwd = project({ block: [large, { shell: "trap '' TERM; touch up; while :; do sleep 0.05; done" }] });
    const { child, done, output } = startRunbook(['play', 'site.yaml', '--json', '--junit', 'out.xml'], { cwd });
    child.stdout.pause();
    await eventually(() => existsSync(join(cwd, 'up')));
    child.kill('SIGINT');
    await eventually(() => output.stderr.includes('Interrupt again'));
    await sleep(100);
    child.kill('SIGINT');
    await eventually(() => readFileSync(join(cwd, 'out.xml'), 'utf8').includes('Interrupted'));
    child.stdout.resume();
    expect(parseEvents((await done).stdout).at(-1)).to.include({ type: 'recap', exit_code: 99 });
  });

  it('ends the operation of an object that it was waiting for', async () => {
    const cluster = await testCluster();
    const definition = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'stuck', namespace: await cluster.namespace() },
      spec: { nodeSelector: { nowhere: 'true' }, containers: [{ name: 'app', image: 'app' }] },
    };
    const cwd = project({ k8s: { definition, wait: true } });
    const { child, done, output } = startRunbook(['play', 'site.yaml', '--json'], { cwd, env: cluster.env });
    await eventually(() => output.stdout.includes('resource_waiting') || child.exitCode !== null);
    child.kill('SIGINT');
    const events = parseEvents((await done).stdout);
    expect(events.find(({ type }) => type === 'apply_errored').hook).to.include({ action: 'create', written: true });
    expect(events.at(-2).changes.add).to.equal(1);
    expect(events.at(-1).interrupted).to.equal(true);
  });

  it('stops quietly when its reader goes away', async () => {
    const cwd = project({ shell: 'while [ ! -e go ]; do sleep 0.02; done' });
    const { child, done, output } = startRunbook(['play', 'site.yaml'], { cwd });
    await eventually(() => output.stdout.includes('TASK'));
    child.stdout.destroy();
    await new Promise((resolve) => child.stdout.once('close', resolve));
    closeSync(openSync(join(cwd, 'go'), 'w'));
    expect(await done).to.include({ code: 99, stderr: '' });
    expect(existsSync(join(cwd, 'later'))).to.equal(false);
  });

  it('stops with one line when the disk is full', () => {
    needLinux();
    const cwd = project({ debug: {} });
    const full = openSync('/dev/full', 'w');
    const { status, stderr } = spawnSync(process.execPath, [builtCommand(), 'play', 'site.yaml', '--json'], {
      cwd,
      env: { PATH: process.env.PATH, HOME: cwd },
      stdio: ['ignore', full, 'pipe'],
      encoding: 'utf8',
    });
    closeSync(full);
    expect(status).to.equal(99);
    expect(stderr).to.match(/^Could not write the output: ENOSPC.*\n$/);
    expect(existsSync(join(cwd, 'later'))).to.equal(false);
  });
});
