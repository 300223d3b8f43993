import { join } from 'node:path';
import { expect } from 'chai';
import { diagnosticAt } from '../../events/diagnostics.ts';
import { createSnippetReader } from '../../events/snippets.ts';
import { tempFolder } from '../support/folders.ts';

function expectMarkedShown(lines) {
  const file = join(tempFolder({ 'site.yaml': lines.join('\n') }), 'site.yaml');
  const addSnippet = createSnippetReader();
  const shown = lines.flatMap(
    (_, index) => addSnippet(diagnosticAt('error', 'bad', { file, line: index + 1, column: 1 })).snippet?.code ?? [],
  );
  expect(shown).to.deep.equal(lines.filter((line) => line.endsWith('# shown')));
}

describe("a diagnostic's source line", () => {
  it('is left out within a task or block that has no_log, and only there', () => {
    const lines = [
      '- hosts: localhost # shown',
      '  tasks: # shown',
      '    - command: login hunter2',
      '      args:',
      '        stdin: hunter2',
      '',
      '      no_log: true',
      '    - debug: # shown',
      '      no_log: false # shown',
      '    - no_log: "{{ hide }}"',
      '      block:',
      '        - command: login hunter2',
      '    - set_fact: # shown',
      '        no_log: true # shown',
    ];
    expectMarkedShown(lines);
  });

  it("is left out for a Secret's data, however that is spelt", () => {
    expectMarkedShown([
      'kind: Secret # shown',
      'metadata: # shown',
      '  name: login # shown',
      'stringdata:',
      '  password: [hunter2]',
      '--- # shown',
      '{kind: Secret, stringData: {password: hunter2}}',
    ]);
  });
});
