import { join } from 'node:path';
import { expect } from 'chai';
import { TemplateError } from '../../templating/index.ts';
import { tempFolder } from '../support/folders.ts';
import { randomExpressions, variables } from '../templating/random-expressions.ts';
import { renderString } from '../templating/support.ts';
import { runAnsible } from './run.ts';

const SEED = Number(process.env.RUNBOOK_TEST_SEED ?? 20);
const COUNT = 3000;

// Ansible skips a call whose argument failed, so one template gathers every result and leaves out the errors.
const GATHER = `{% set found = {} %}
{%- for index in range(cases | length) %}{% set _ = found.setdefault(index | string, cases[index]) %}{% endfor %}
{{- found }}`;

async function underAnsible(cases: string[]): Promise<Record<string, string>> {
  const play = {
    hosts: 'localhost',
    gather_facts: false,
    vars: { ...variables, cases },
    tasks: [{ debug: { msg: GATHER } }],
  };
  const { code, records, errors } = await runAnsible(
    join(tempFolder({ 'play.yaml': JSON.stringify([play], null, 1) }), 'play.yaml'),
  );
  expect(code, errors).to.equal(0);
  return records[0].result.msg;
}

function underRunbook(template: string) {
  return renderString(template, variables).catch((error) => {
    if (!(error instanceof TemplateError)) throw error;
  });
}

describe('random expressions', () => {
  it('give what they give under Ansible, or fail as they do there', async () => {
    // JSON text shows types and the order of keys.
    const cases = randomExpressions(SEED, COUNT).map((expression) => `{{ [${expression}] | to_json }}`);
    const expected = await underAnsible(cases);
    const differences = [];
    for (const [index, template] of cases.entries()) {
      const actual = (await underRunbook(template)) as string | undefined;
      if (actual !== expected[index])
        differences.push(`${template}\n  Ansible: ${expected[index]}\n  runbook: ${actual}`);
    }
    expect(differences.length, differences.join('\n')).to.equal(0);
    expect(Object.keys(expected).length).to.be.above(COUNT * 0.75);
  }).timeout(300_000);
});
