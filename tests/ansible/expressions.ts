import { join } from 'node:path';
import { expect } from 'chai';
import { TemplateError } from '../../templating/index.ts';
import { tempFolder } from '../support/folders.ts';
import { randomExpressions, variables } from '../templating/random-expressions.ts';
import { renderString } from '../templating/support.ts';
import { type AnsibleCore, REFERENCE_CORE, runAnsible } from './run.ts';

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

/** Up to 2.18 one error fails a whole template, so the lookup `each` renders the cases one by one. */
export async function underAnsible(cases: string[], core: AnsibleCore): Promise<Rendering[]> {
  const msg = core === REFERENCE_CORE ? GATHER : "{{ query('each', playbook_dir ~ '/cases.json') }}";
  const play = {
    hosts: 'localhost',
    gather_facts: false,
    vars: { ...variables, ...(core === REFERENCE_CORE && { cases }) },
    tasks: [{ debug: { msg } }],
  };
  const files = { 'play.yaml': JSON.stringify([play], null, 1), 'cases.json': JSON.stringify(cases) };
  const { code, records, errors } = await runAnsible(join(tempFolder(files), 'play.yaml'), {
    core,
    env: { ANSIBLE_LOOKUP_PLUGINS: join(import.meta.dirname, 'lookup') },
  });
  expect(code, errors).to.equal(0);
  return cases.map((template, index) => [template, records[0].result.msg[index] ?? null]);
}

function underRunbook(template: string, core: AnsibleCore) {
  return renderString(template, variables, { older: core === REFERENCE_CORE ? undefined : 'literals' }).catch(
    (error) => {
      if (!(error instanceof TemplateError)) throw error;
    },
  );
}

export async function differencesFrom(renderings: Rendering[], core: AnsibleCore): Promise<string[]> {
  const differences = [];
  for (const [template, expected] of renderings) {
    // Up to 2.18, %r writes out Ansible's own object for what is undefined. runbook fails there.
    if (core !== REFERENCE_CORE && template.includes("'%r' | format(nope)")) continue;
    const actual = (await underRunbook(template, core)) as string | undefined;
    if (actual !== (expected ?? undefined))
      differences.push(`${template}\n  Ansible: ${expected}\n  runbook: ${actual}`);
  }
  return differences;
}
