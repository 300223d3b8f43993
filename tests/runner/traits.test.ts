import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { defineModule } from '../../module_utils/module.ts';
import { play, playTasks, succeeded } from '../support/play.ts';

describe("a user's module with the short name of a builtin", () => {
  for (const name of ['pause', 'add_host', 'set_fact', 'debug']) {
    it(`runs as ${name} on every host, with its environment`, async () => {
      const own = defineModule({
        name,
        spec: {},
        checkMode: 'full',
        run: (_, { host, env }) => ({ seen: `${host} ${env.MODE}` }),
      });
      const playbook = `- hosts: all\n  gather_facts: false\n  tasks: [{local.${name}: {}, environment: {MODE: given}}]`;
      const run = succeeded(await play(playbook, { modules: [own], inventory: ['one,two'], connection: 'local' }));
      expect(run.tasks.map(({ result }) => result.seen)).to.have.members(['one given', 'two given']);
    });
  }
});

describe('the check before the first task, under --start-at-task', () => {
  const made = { name: 'make', copy: { dest: 'made', content: 'x' } };
  const refused = { name: 'refused', command: 'true', become: true, become_user: 'no-such-user' };

  it('refuses a later task before anything changes', async () => {
    const run = await playTasks([made, refused], { startAtTask: 'make' });
    expect([run.code, existsSync(join(run.cwd, 'made'))]).to.eql([4, false]);
  });

  it('passes over the tasks before the start', async () => {
    succeeded(await playTasks([refused, made], { startAtTask: 'make' }));
  });
});
