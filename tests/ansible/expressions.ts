import { join } from 'node:path';
import { expect } from 'chai';
import { TemplateError } from '../../templating/index.ts';
import { tempFolder } from '../support/folders.ts';
import { randomExpressions, variables } from '../templating/random-expressions.ts';
import { renderString } from '../templating/support.ts';
import { type AnsibleCore, runAnsible } from './run.ts';

export const DEFAULT_SEED = 20;

/** JSON text shows types and the order of keys. */
export function randomTemplates(seed: number, count: number): string[] {
  return randomExpressions(seed, count).map((expression) => `{{ [${expression}] | to_json }}`);
}

/** A template, and what Ansible made of it: `null` if it failed. */
export type Rendering = [template: string, result: string | null];

// Ansible skips a call whose argument failed, so one template gathers every result and leaves out the errors.
const GATHER = `{% set found = {} %}
{%- for index in range(cases | length) %}{% set _ = found.setdefault(index | string, cases[index]) %}{% endfor %}
{{- found }}`;

export async function underAnsible(cases: string[], core?: AnsibleCore): Promise<Rendering[]> {
  const play = {
    hosts: 'localhost',
    gather_facts: false,
    vars: { ...variables, cases },
    tasks: [{ debug: { msg: GATHER } }],
  };
  const { code, records, errors } = await runAnsible(
    join(tempFolder({ 'play.yaml': JSON.stringify([play], null, 1) }), 'play.yaml'),
    { core },
  );
  expect(code, errors).to.equal(0);
  return cases.map((template, index) => [template, records[0].result.msg[index] ?? null]);
}

function underRunbook(template: string) {
  return renderString(template, variables).catch((error) => {
    if (!(error instanceof TemplateError)) throw error;
  });
}

export async function differencesFrom(renderings: Rendering[]): Promise<string[]> {
  const differences = [];
  for (const [template, expected] of renderings) {
    const actual = (await underRunbook(template)) as string | undefined;
    if (actual !== (expected ?? undefined))
      differences.push(`${template}\n  Ansible: ${expected}\n  runbook: ${actual}`);
  }
  return differences;
}
