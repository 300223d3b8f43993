import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { runbook } from '../support/command.ts';
import { stateBench } from './support.ts';

describe('what plan, status and delete report', () => {
  let b: Awaited<ReturnType<typeof stateBench>>;
  const plan = (...flags: string[]) =>
    runbook(['plan', 'play.yaml', '--state', b.state, '--markdown', 'plan.md', ...flags], {
      cwd: b.cwd,
      env: b.cluster.env,
    });
  const markdown = () => readFileSync(join(b.cwd, 'plan.md'), 'utf8');

  beforeEach(async () => {
    b = await stateBench();
  });

  it('closes a plan with a list, and writes it as Markdown in which data is text and secrets are masked', async () => {
    await b.play([b.task('same'), b.task('edited'), b.task('old')]);
    const edited = { ...b.object('edited'), data: { note: 'a\n```\n</details>\n' } };
    const secret = { ...b.object('key'), kind: 'Secret', stringData: { password: 'hunter2-hunter2' } };
    b.write([b.task('same'), { k8s: { definition: edited } }, { k8s: { definition: secret } }]);
    const { stdout } = await plan('--prune', '--changes-only');
    expect(stdout).to.not.match(/TASK \[same\]|^ok:/m);
    expect(stdout).to.match(
      /To add:\n {2}\+ Secret\/.*\/key\n[^]*To change:\n {2}~ .*\/edited\n[^]*To delete:\n {2}- .*\/old\n/,
    );
    expect(markdown()).to.contain('**1 to add, 1 to change, 1 to delete.**\n').and.contain('\n````diff\n');
    expect(markdown()).to.not.match(/hunter2|aHVudGVy/);
  });

  it('lists an unknown task once with its reason, and says when a plan failed', async () => {
    b.write([{ name: '`x` @all <b>', command: 'date', loop: [1, 2] }, { fail: { msg: 'no' } }]);
    const { code, stdout } = await plan();
    expect(code).to.equal(1);
    expect(stdout).to.match(/Unknown until a real run:\n {2}\? `x` @all <b> \(play.yaml:1\)\n {6}Known only .*\n\n/);
    expect(markdown()).to.contain('The plan failed').and.contain('- `` `x` @all <b> (play.yaml:1) ``: `Known only');
  });

  it('says beside the counts in Markdown that unknown tasks may change more', async () => {
    b.write([b.task('new'), { command: 'date' }]);
    await plan();
    expect(markdown()).to.contain('**1 to add, 0 to change, 0 to delete.** Some tasks are unknown');
  });

  it('waits for what is not ready, and tells it by the exit code only when asked', async () => {
    await b.play([b.task('one')]);
    expect((await b.run(['status', '--wait', '--detailed-exitcode'])).code).to.equal(0);
    await b.play([
      {
        k8s: {
          definition: {
            ...b.object('never'),
            kind: 'PersistentVolumeClaim',
            spec: {
              storageClassName: 'none',
              accessModes: ['ReadWriteOnce'],
              resources: { requests: { storage: '1Mi' } },
            },
          },
        },
      },
    ]);
    await b.cluster.send('DELETE', `${b.maps}/one`, {});
    expect((await b.run(['status'])).code).to.equal(0);
    expect((await b.run(['status', '--detailed-exitcode'])).code).to.equal(2);
    const waited = await b.run(['status', '--wait-timeout', '1']);
    expect(waited.code).to.equal(1);
    expect(waited.text).to.contain('Waiting for ConfigMap/').and.contain('Not ready after 1s');
    expect((await b.run(['delete', '--yes'])).code).to.equal(0);
    expect((await b.run(['delete', '--yes', '--detailed-exitcode'])).code).to.equal(3);
  });
});
