import { expect } from 'chai';
import { runbook } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

describe('--list-tasks', () => {
  it("shows a task without a name by its action alone, and one with a name under its role's", async () => {
    const cwd = tempFolder({
      'site.yaml': '- {hosts: localhost, roles: [app], tasks: [include_role: {name: app}]}',
      'roles/app/tasks/main.yml': '[debug: {}, {name: named, debug: {}}]',
    });
    const { stdout } = await runbook(['play', 'site.yaml', '--list-tasks'], { cwd });
    expect(stdout.match(/(?<=^ {6}).*(?=\t)/gm)).to.eql(['debug', 'app : named', 'include_role']);
  });
});
