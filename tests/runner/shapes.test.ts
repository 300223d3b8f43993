import { expect } from 'chai';
import {
  BLOCK_KEYWORDS,
  HANDLER_KEYWORDS,
  LOOP_CONTROL_KEYWORDS,
  PLAY_KEYWORDS,
  STRUCTURE_OPTIONS,
} from '../../loader/keywords.ts';
import { tempFolder } from '../support/folders.ts';
import { play } from '../support/play.ts';
import { worker } from './support.ts';

const VALUES = [null, -1, 'text', [[null]], { a: [] }, '{{ missing }}', '{{ [{}] }}'];
const task = { work: { change: true } };
const inPlay = (step: object) => ({ hosts: 'localhost', tasks: [step] });

const places: Record<string, [keys: readonly string[], build: (key: string, value: unknown) => object]> = {
  play: [PLAY_KEYWORDS, (key, value) => ({ ...inPlay(task), [key]: value })],
  block: [BLOCK_KEYWORDS.slice(-4), (key, value) => inPlay({ block: [task], [key]: value })],
  task: [HANDLER_KEYWORDS, (key, value) => inPlay({ ...task, [key]: value })],
  loop: [LOOP_CONTROL_KEYWORDS, (key, value) => inPlay({ ...task, loop: [1, 2], loop_control: { [key]: value } })],
  structure: [Object.keys(STRUCTURE_OPTIONS), (key, value) => inPlay({ [key]: value })],
  role: [STRUCTURE_OPTIONS.include_role, (key, value) => inPlay({ include_role: { name: 'empty', [key]: value } })],
};

describe('a value of the wrong shape', () => {
  for (const [place, [keys, build]] of Object.entries(places)) {
    it(`gives a result or a plain error, in every keyword of a ${place}`, async () => {
      const cwd = tempFolder({ 'roles/empty/tasks/main.yml': '' });
      const crashes: string[] = [];
      for (const key of keys) {
        for (const value of VALUES) {
          const playbook = `${JSON.stringify([build(key, value)])}\n`;
          const { code, text } = await play(playbook, { cwd, modules: [worker()] });
          if (![0, 2, 4].includes(code) || text.includes('bug in runbook')) crashes.push(playbook + text);
        }
      }
      expect(crashes.join('\n')).to.equal('');
    });
  }
});
