import { expect } from 'chai';
import { play, playTasks } from '../support/play.ts';

describe('ansible.cfg in a run', () => {
  it('gives templates their ansible_managed header', async () => {
    const files = {
      'ansible.cfg': '[defaults]\nansible_managed = 100%% from {file}\n',
      'a.j2': '{{ ansible_managed }}',
    };
    const run = await playTasks(`- {name: header, debug: {msg: "{{ lookup('template', 'a.j2') }}"}}`, { files });
    expect(run.task('header').result.msg).to.equal('100% from a.j2');
  });

  it('gathers facts in each play, once, or only on request', async () => {
    const plays = '- hosts: localhost\n- hosts: localhost\n';
    const gathered = async (mode: string) => (await play(plays, { env: { ANSIBLE_GATHERING: mode } })).tasks.length;
    expect([await gathered('implicit'), await gathered('smart'), await gathered('explicit')]).to.eql([2, 1, 0]);
  });
});
