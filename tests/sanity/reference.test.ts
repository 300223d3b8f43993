import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect } from 'chai';
import { parse } from 'yaml';
import * as keywords from '../../loader/keywords.ts';
import { packageRoot } from '../../module_utils/package-root.ts';
import { createRegistry } from '../../modules/registry.ts';
import { markdown, plainText } from '../../sanity/docs/markup.ts';
import { SANITY_CODES } from '../../sanity/finding.ts';
import { type DocumentedModule, documentModules } from '../../sanity/reference/catalogue.ts';
import { KEYWORD_HELP } from '../../sanity/reference/keyword-help.ts';
import { referencePages } from '../../sanity/reference/pages.ts';
import { playbookSchema } from '../../sanity/reference/playbook-schema.ts';
import { shippedPlaybooks } from './support.ts';

const read = (...path: string[]) => readFileSync(join(packageRoot, ...path), 'utf8');
let modules: DocumentedModule[];

describe('the reference', () => {
  before(async () => {
    modules = await documentModules(createRegistry().entries);
  });

  it('in docs/modules is what `npm run docs` writes', () => {
    const pages = referencePages(modules);
    expect(readdirSync(join(packageRoot, 'docs/modules'))).to.have.members([...pages.keys()]);
    for (const [name, text] of pages) expect(read('docs/modules', name), `${name} is stale`).to.equal(text);
  });

  it('explains every sanity code in docs/sanity.md', () => {
    const page = read('docs/sanity.md');
    expect(SANITY_CODES.filter((code) => !page.includes(`\`${code}\``))).to.deep.equal([]);
  });

  it('renders markup, with brackets inside it', () => {
    const text = "Use C(lookup('env', 'A')), B(not) L(this, https://example.com) or <x>.";
    expect(plainText(text)).to.equal("Use `lookup('env', 'A')`, not this <https://example.com> or <x>.");
    expect(markdown(text)).to.equal("Use `lookup('env', 'A')`, **not** [this](https://example.com) or \\<x>.");
  });

  describe('as a playbook schema', () => {
    let schema: any;
    let errorsIn: (playbook: unknown) => string[];
    // As an editor reads it: YAML 1.2, where `yes` is a string.
    const asEditor = (text: string) => parse(text, { logLevel: 'silent', merge: true });
    const withTasks = (tasks: string) => [{ hosts: 'localhost', tasks: asEditor(tasks) }];

    before(async () => {
      schema = await playbookSchema(createRegistry());
      const validate = new Ajv({ strict: false, inlineRefs: false }).compile(schema);
      errorsIn = (playbook) =>
        validate(playbook) ? [] : validate.errors!.map((e) => `${e.instancePath} ${e.message}`);
    });

    it('accepts every playbook in playbooks/', () => {
      expect(shippedPlaybooks()).to.include('site.yaml');
      for (const name of shippedPlaybooks())
        expect(errorsIn(asEditor(read('playbooks', name))), name).to.deep.equal([]);
    });

    it("accepts every module's examples", () => {
      for (const { entry, doc } of modules) expect(errorsIn(withTasks(doc.examples!)), entry.name).to.deep.equal([]);
    });

    it('accepts templates, YAML 1.1 booleans and every spelling of a task', () => {
      const tasks = `
        - k8s: {wait: yes, state: "{{ state }}", wait_timeout: "{{ n }}", wait_condition: {type: Ready, status: True}}
          with_items: [1]
        - community.kubernetes.k8s_facts: kind=Pod
        - block: [{set_fact: {anything: 1}}, {ansible.builtin.meta: flush_handlers}, {include_tasks: a.yml}]
          ignore_errors: no`;
      expect(errorsIn(withTasks(tasks))).to.deep.equal([]);
    });

    for (const task of ['k8s: {stat: a}', 'k8s: {state: gone}', 'k8s: {wait: soon}', 'k9s: {}', 'block: [{whn: a}]']) {
      it(`rejects ${task}`, () => {
        expect(errorsIn(withTasks(`- ${task}`))).to.not.deep.equal([]);
      });
    }

    it('has hover text for every keyword and option', () => {
      const { PLAY_KEYWORDS, ROLE_KEYWORDS, BLOCK_KEYWORDS, HANDLER_KEYWORDS, LOOP_CONTROL_KEYWORDS } = keywords;
      const names = [PLAY_KEYWORDS, ROLE_KEYWORDS, BLOCK_KEYWORDS, HANDLER_KEYWORDS, LOOP_CONTROL_KEYWORDS].flat();
      expect(names.filter((name) => !KEYWORD_HELP[name])).to.deep.equal([]);
      const { properties } = schema.definitions['module.k8s'];
      expect(Object.keys(properties).filter((name) => !properties[name].markdownDescription)).to.deep.equal([]);
    });
  });
});
