import { expect } from 'chai';
import { playTasks } from '../support/play.ts';

describe('a template error in a playbook', () => {
  it('is at its own line of a literal block, and at the start of other text', async () => {
    const task = (style: string) => `- debug:\n    msg: ${style}\n      a\n      {{ nope }}\n`;
    expect((await playTasks(task('|'))).text).to.contain('play.yaml:7:');
    expect((await playTasks(task('>'))).text).to.contain('play.yaml:5:');
  });

  it('says how to read a key that has the name of a method', async () => {
    for (const use of ['pods.items', 'pods.items | length', 'pods.items | first', 'pods.items[0]']) {
      const { text } = await playTasks(`- {debug: {msg: "{{ ${use} }}"}, vars: {pods: {items: [1]}}}`);
      expect(text, use).to.contain("write ['items']");
    }
  });
});
