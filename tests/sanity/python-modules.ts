/** Python modules for the tests of `runbook sanity`. */
import { stringify } from 'yaml';

export interface PythonFixture {
  /** The inside of `argument_spec=dict(...)`. */
  spec?: string;
  /** More arguments of `AnsibleModule`. */
  call?: string;
  /** The documented options; each gets a description. */
  options?: Record<string, object>;
  docs?: object;
  returns?: object;
  /** Changes the finished source. */
  edit?: (source: string) => string;
}

function described(options: Record<string, any>): object {
  return Object.fromEntries(
    Object.entries(options).map(([name, { suboptions, ...doc }]) => [
      name,
      { description: 'x', ...doc, ...(suboptions && { suboptions: described(suboptions) }) },
    ]),
  );
}

const value = { description: 'x', returned: 'success', type: 'str' };

/** A module that is sound but for what the fixture changes. */
export function pythonModule(name: string, fixture: PythonFixture = {}): string {
  const { spec = '', call = '', options = {}, docs, returns = { out: value }, edit = (source) => source } = fixture;
  const own = { module: name, short_description: 'A thing', description: 'x', author: 'Runbook (@runbook)' };
  return edit(`#!/usr/bin/python
DOCUMENTATION = r"""
${stringify({ ...own, options: described(options), ...docs })}"""
EXAMPLES = r"""
- ${name}:
"""
RETURN = r"""
${stringify(returns)}"""
from ansible.module_utils.basic import AnsibleModule


def main():
    module = AnsibleModule(
        argument_spec=dict(${spec}),
        ${call}
    )
    module.exit_json()


if __name__ == "__main__":
    main()
`);
}

const str = { type: 'str' };
const int = { type: 'int' };
const one = (spec: string, doc: object): PythonFixture => ({ spec: `a=dict(${spec})`, options: { a: doc } });
const named = (name: string): PythonFixture => ({ spec: `**{"${name}": dict(type="str")}`, options: { [name]: str } });
const rule = (call: string): PythonFixture => ({
  spec: 'a=dict(type="int"), b=dict()',
  options: { a: int, b: str },
  call,
});
const replacing = (old: string | RegExp, text: string): PythonFixture => ({
  edit: (source) => source.replace(old, text),
});
const checkMode = (support: string): object => ({ attributes: { check_mode: { description: 'x', support } } });

/** Each has a fault of its code's kind. What follows a space only tells two of a kind apart. */
export const PLANTED: Record<string, PythonFixture> = {
  'undocumented-parameter': { spec: 'a=dict(type="list", elements="str", default=[], choices=["x"])' },
  'nonexistent-parameter-documented': { options: { a: str } },
  'doc-type-does-not-match-spec': one('type="int"', str),
  'doc-type-does-not-match-spec function': one('type=str', str),
  'parameter-type-not-in-doc': one('type="int"', {}),
  'parameter-type-not-in-doc function': one('type=sorted', {}),
  'doc-missing-type': one('', {}),
  'implied-parameter-type-mismatch': one('', int),
  'doc-elements-mismatch': one('type="list", elements="str"', { type: 'list', elements: 'int' }),
  'doc-elements-invalid': one('type="str"', { ...str, elements: 'str' }),
  'doc-required-mismatch': one('required=True', str),
  'doc-default-does-not-match-spec': one('type="int", default=1', { ...int, default: 2 }),
  'doc-default-does-not-match-spec list': one('type="list", elements="int", default=["1"]', {
    type: 'list',
    elements: 'int',
    default: [1],
  }),
  'doc-default-incompatible-type': one('type="int", default=1, required=False', {
    ...int,
    default: 'one',
    choices: [1],
  }),
  'doc-choices-do-not-match-spec': one('choices=("x", "y")', { ...str, choices: { x: 'An x.' } }),
  'doc-choices-incompatible-type': one('type="int", choices=[1]', { ...int, choices: ['one'] }),
  'doc-choices-incompatible-type text': one('choices=["1"]', { ...str, choices: [1] }),
  'parameter-documented-aliases-differ': one('aliases=["b"]', str),
  'parameter-documented-multiple-times': { spec: 'a=dict(aliases=["b"])', options: { a: str, b: str } },
  'missing-suboption-docs': one('type="dict", options=dict(b=dict())', { type: 'dict' }),
  'doc-required-mismatch below': one('type="dict", options=dict(b=dict(required=True))', {
    type: 'dict',
    suboptions: { b: str },
  }),
  'attributes-check-mode': { docs: checkMode('full') },
  'attributes-check-mode-details': { docs: checkMode('partial'), call: 'supports_check_mode=True' },
  'incompatible-default-type': one('type="int", default="one"', int),
  'incompatible-choices': one('type="int", choices=["one"]', int),
  'no-default-for-required-parameter': one('required=True, default="x"', { ...str, required: true, default: 'x' }),
  'parameter-list-no-elements': one('type="list"', { type: 'list' }),
  'parameter-invalid-elements': one('elements="str"', str),
  'parameter-alias-self': one('aliases=["a"]', str),
  'parameter-alias-repeated': one('aliases=["b", "b"]', { ...str, aliases: ['b'] }),
  'parameter-invalid': named('a-b'),
  'invalid-argument-name': named('message'),
  'no-log-needed': named('password'),
  'parameter-state-invalid-choice': {
    spec: 'state=dict(choices=["list"])',
    options: { state: { ...str, choices: ['list'] } },
  },
  'invalid-ansiblemodule-schema': one('requried=True', str),
  'invalid-ansiblemodule-schema set': one('choices={"x"}', { ...str, choices: ['x'] }),
  'invalid-ansiblemodule-schema info': {},
  'mutually_exclusive-unknown': rule('mutually_exclusive=[("a", "c")]'),
  'required_together-collision': rule('required_together=[["a", "a"]]'),
  'required_one_of-type': rule('required_one_of=[["a", 1]]'),
  'required_by-unknown': rule('required_by={"a": "c"}'),
  'required_if-unknown-key': rule('required_if=[("c", 1, ["b"])]'),
  'required_if-value-type': rule('required_if=[("a", "one", ["b"])]'),
  'required_if-requirements-type': rule('required_if=[("a", 1, "b")]'),
  'option-equal-up-to-casing': { spec: 'a=dict(), A=dict()', options: { a: str, A: str } },
  'invalid-documentation': { docs: { colour: 'red' } },
  'invalid-documentation author': { docs: { author: 'Nobody' } },
  'invalid-documentation-options': { docs: { options: null } },
  'documentation-syntax-error': {
    ...one('type="int"', int),
    ...replacing('short_description: A', 'short_description: A:'),
  },
  'missing-documentation': replacing('DOCUMENTATION', 'DOCS'),
  'doc-fragment-error': { docs: { extends_documentation_fragment: ['acme.tools.nothing'] } },
  'return-fragment-error': { returns: { out: value, extends_documentation_fragment: 'acme.tools.nothing' } },
  'missing-examples': replacing('EXAMPLES', 'SAMPLES'),
  'invalid-examples': replacing('\n- ', '\n- [ '),
  'missing-return-legacy': { returns: {} },
  'return-syntax-error': { returns: { out: { ...value, type: 'complex' } } },
  'return-syntax-error date': { returns: { out: { ...value, sample: '2020-01-01' } } },
  'python-syntax-error': replacing('def main():', 'def main()'),
  'import-error': replacing('def main():', 'import not_there\ndef main():'),
  'import-error exit': replacing('def main():', 'raise SystemExit(0)\ndef main():'),
  'ansible-module-not-initialized': replacing('    main()', '    pass'),
};

/** ansible-test finds nothing in these. Those named after a code raise it with `--strict`. */
export const SOUND: Record<string, PythonFixture> = {
  plain: rule('required_if=[("a", 1, ["b"], True)], required_by={"a": "b"}'),
  fragments: {
    spec: '**SPEC',
    call: 'add_file_common_args=True',
    docs: { extends_documentation_fragment: ['acme.tools.login', 'files'] },
    ...replacing('def main():', 'from ..module_utils.login import SPEC\ndef main():'),
  },
  // It runs before `fragments`, which must not see its addition.
  adds: {
    spec: '**SPEC',
    options: { more: str },
    docs: { extends_documentation_fragment: 'acme.tools.login' },
    ...replacing('def main():', 'from ..module_utils.login import SPEC\nSPEC["more"] = {}\ndef main():'),
  },
  'only docs': { options: { a: str }, ...replacing(/from ansible.*/s, '') },
  'incompatible-choices': one('default="x", choices=["y"]', { ...str, default: 'x', choices: ['y'] }),
  'bad-return-value-key': { returns: { 'a-b': value } },
  'nonexistent-parameter-documented': one('type="dict"', { type: 'dict', suboptions: { b: str } }),
};

export const SUPPORT_FILES = {
  'galaxy.yml': 'namespace: acme\nname: tools\n',
  'plugins/module_utils/login.py': 'SPEC = dict(user=dict(type="str"))\n',
  'plugins/doc_fragments/login.py':
    'class ModuleDocFragment:\n    DOCUMENTATION = "options: {user: {description: x, type: str}}"\n',
};
