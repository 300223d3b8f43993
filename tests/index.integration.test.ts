import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { play } from '../index.ts';
import { runbook } from './support/command.ts';
import { parseEvents, streamProblems } from './support/events.ts';
import { tempFolder } from './support/folders.ts';

function project(...tasks: object[]) {
  const cwd = tempFolder({ 'site.yaml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });
  return { cwd, env: { PATH: process.env.PATH, HOME: cwd } };
}

describe('play() from a program', () => {
  it('yields the events that --json prints', async () => {
    const where = project({ debug: { msg: '{{ item }} {{ who }}' }, loop: [1, 2] }, { fail: {} });
    const yielded = [];
    for await (const event of play('site.yaml', { ...where, extraVars: { who: 'me' } })) yielded.push(event);
    const printed = parseEvents((await runbook(['play', 'site.yaml', '--json', '-e', 'who=me'], where)).stdout);
    const timeless = (events: unknown[]) =>
      JSON.parse(JSON.stringify(events, (key, value) => (['@timestamp', 'elapsed_seconds'].includes(key) ? 0 : value)));
    expect(timeless(yielded)).to.deep.equal(timeless(printed));
    expect(yielded.at(-1)).to.include({ exit_code: 2 });
  });

  it('goes on to the recap after an abort', async () => {
    const controller = new AbortController();
    const events = [];
    for await (const event of play('site.yaml', { ...project({ command: 'sleep 60' }), signal: controller.signal })) {
      events.push(event);
      if (event.type === 'provision_start') controller.abort();
    }
    expect(streamProblems(JSON.parse(JSON.stringify(events)))).to.deep.equal([]);
    expect(events.at(-1)).to.include({ interrupted: true, exit_code: 99 });
  });

  it('stops the run when the caller leaves the loop', async () => {
    const where = project({ command: 'sleep 1' }, { command: 'touch later' });
    for await (const event of play('site.yaml', where)) if (event.type === 'task_start') break;
    await new Promise((resolve) => setTimeout(resolve, 1200));
    expect(existsSync(join(where.cwd, 'later'))).to.equal(false);
  });

  async function eventsOf(request: object): Promise<any[]> {
    const events = [];
    for await (const event of play('site.yaml', request)) events.push(event);
    return events;
  }

  it('yields plain JSON, whatever a result holds', async () => {
    const events = await eventsOf(project({ debug: { msg: "{{ [1.0, 2 ** 64, '/w==' | b64decode] }}" } }));
    expect(JSON.parse(JSON.stringify(events))).to.deep.equal(events);
    expect(events.find(({ result }) => result).result.msg).to.deep.equal([1, 2 ** 64, '\ufffd']);
  });

  it('runs nothing when an option is misspelt or of the wrong type', async () => {
    const where = project({ command: 'touch ran' });
    expect((await eventsOf({ ...where, chek: true }))[1].diagnostic).to.include({
      summary: "play() has no option 'chek'",
    });
    expect((await eventsOf({ ...where, skipTags: 'slow' }))[1]['@message']).to.contain('must be of type array');
    expect(existsSync(join(where.cwd, 'ran'))).to.equal(false);
  });

  it('follows each failure that counts with one diagnostic, which no_log keeps clean', async () => {
    const hidden = { fail: { msg: 'hunter2' }, no_log: true, loop: [1, 2] };
    const events = await eventsOf(project({ fail: {}, ignore_errors: true }, hidden));
    const diagnostics = events.filter(({ type }) => type === 'diagnostic');
    expect(diagnostics.map(({ task, diagnostic }) => [task.id, diagnostic.range.start.line])).to.deep.equal([[2, 1]]);
    expect(JSON.stringify(diagnostics)).to.not.contain('hunter2');
  });
});
