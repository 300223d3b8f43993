import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parsePythonJson } from '../../module_utils/python/json.ts';
import { TemplateError } from '../../templating/index.ts';
import { failureOf, renderString } from './support.ts';

const folder = join(import.meta.dirname, 'fixtures');
const read = (name) => parsePythonJson(readFileSync(join(folder, name), 'utf8'));

function agrees({ template, vars, expected, error }) {
  it(JSON.stringify(template), async () => {
    const rendering = renderString(template, vars, { folder });
    if (error) expect(await failureOf(rendering)).to.be.instanceOf(TemplateError);
    else expect(JSON.stringify(await rendering)).to.equal(JSON.stringify(expected));
  });
}

describe('templates give what ansible-core 2.20 gave', () => {
  describe('in playbook strings', () => read('jinja.json').forEach(agrees));

  describe('for each statement, filter, test and lookup', () => {
    const { vars, cases } = read('recorded.json');
    for (const recorded of cases) agrees({ ...recorded, vars });
  });
});
