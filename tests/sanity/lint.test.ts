import { join, relative } from 'node:path';
import { expect } from 'chai';
import { loadPlugins } from '../../loader/plugins/index.ts';
import { packageRoot } from '../../module_utils/package-root.ts';
import { createRegistry } from '../../modules/registry.ts';
import { lintPlaybooks } from '../../sanity/lint/index.ts';
import { tempFolder } from '../support/folders.ts';
import { shippedPlaybooks } from './support.ts';

async function lintIn(cwd: string, playbook: string, inventory: string[] = []) {
  const plugins = await loadPlugins([cwd]);
  const options = {
    cwd,
    inventory,
    plugins,
    registry: createRegistry(plugins.modules),
    rolesPath: [],
    collectionsPath: [],
  };
  const { findings } = await lintPlaybooks([playbook], options);
  return findings.map(
    ({ position: { file, line }, severity, code }) => `${relative(cwd, file)}:${line} ${severity} ${code}`,
  );
}

/** A line that ends in `#! SEVERITY CODE` must get that finding, and no other line may get any. */
async function expectMarked(files: Record<string, string>) {
  const marked = Object.entries(files).flatMap(([name, text]) =>
    text.split('\n').flatMap((line, index) =>
      line
        .split('#! ')
        .slice(1)
        .map((mark) => `${name}:${index + 1} ${mark.trim()}`),
    ),
  );
  expect(await lintIn(tempFolder(files), 'site.yaml', files.hosts ? ['hosts'] : [])).to.have.members(marked);
}

const inRole = (tasks: string, files: Record<string, string> = {}) =>
  expectMarked({ 'site.yaml': '- hosts: localhost\n  roles: [app]\n', 'roles/app/tasks/main.yml': tasks, ...files });

describe('lint', () => {
  it('checks options against the spec, at the line of each', () =>
    inRole(`
- kubernetes.core.k8s:
    kind: Pod
    name: a
    stat: present #! error unknown-option
    namspace: a #! error unknown-option
    state: gone #! error invalid-arguments
    wait_timeout: soon #! error invalid-arguments
    wait_condition:
      type: Ready
      staus: "True" #! error unknown-option
- k8s_scale: {kind: Deployment, name: a} #! error invalid-arguments
- file: path=/a stat=touch #! error unknown-option
- {file: {}, ignore_errors: true, register: refusal} #! warning invalid-arguments
- k8s: {src: /a, definition: {}} #! error invalid-arguments
`));

  it('leaves alone what is templated, inherited or may be omitted', () =>
    inRole(
      `
- k8s:
    state: "{{ wanted }}"
    src: "{{ file | default(omit) }}"
    definition: "{{ object | default(omit) }}"
    wait_timeout: "{{ seconds }}"
    wait_condition: "{{ condition }}"
    merge_type: ["{{ how }}"]
- k8s_scale: "{{ arguments }}"
- k8s_scale: {kind: Deployment}
  args: "{{ more }}"
- module_defaults:
    group/kubernetes.core.k8s: {namespace: a}
    kubernetes.core.k8s_scale: {replicas: 1}
  block:
    - include_tasks: scale.yml
- set_fact: {anything: 1, "{{ key }}": 2}
- k8s:
    definition:
      kind: "{{ kind }}"
      metadata: "{{ metadata }}"
- k8s:
    definition: |
      {% for name in names %}
      ---
      {{ lookup('template', name) }}
      {% endfor %}
- debug: {msg: !unsafe "{{ $labels.pod }}"}
- include_tasks: "{{ item }}"
  loop: "{{ files }}"
`,
      { 'roles/app/tasks/scale.yml': '- k8s_scale: {kind: Deployment, name: a}\n' },
    ));

  it('parses every expression and template', () =>
    inRole(
      `
- debug: {msg: "{{ a + }}"} #! error template-syntax-error
  when: a == #! error template-syntax-error
  loop: "{{ a | nosuch }}" #! error not-installed
  loop_control:
    label: "{% if a %}" #! error template-syntax-error
- debug: {var: "a["} #! error template-syntax-error
- assert:
    that:
      - a is defined
      - a b #! error template-syntax-error
      - a == 'b: c' #! error invalid-condition
- template: {src: a.j2, dest: /a}
- k8s:
    template: {path: go.j2, variable_start_string: '[[', variable_end_string: ']]'}
- debug: {msg: "{{ lookup('template', 'b.txt') }}"}
- include_vars: more.yml
`,
      {
        'roles/app/templates/a.j2': 'a\n{% include "part.txt" %}\n',
        'roles/app/templates/part.txt': 'a\n{{ a is nosuch }} #! error not-installed\n',
        'roles/app/templates/b.txt': 'a\n{% endfor %} #! error template-syntax-error\n',
        'roles/app/templates/go.j2': '{{ .Values.a }} [[ a ]]\n',
        'roles/app/templates/unused.j2': '{{ .Values.a }} #! warning template-syntax-error\n',
        'roles/app/vars/more.yml': 'a: "{{ ) }}" #! error template-syntax-error\n',
        'roles/app/defaults/main.yml': 'a: ["{{ a"] #! error template-syntax-error\n',
        'group_vars/all.yml': `a: "{{ lookup('a.b.c') }}" #! error not-installed\n`,
      },
    ));

  it('checks inline and src manifests', () =>
    inRole(
      `
- k8s: {src: broken.yml}
- k8s: {src: "{{ role_path }}/files/nameless.yml"}
- k8s:
    definition: "kind: A\\n---\\n- [" #! error invalid-manifest
- k8s:
    definition:
      kind: ConfigMap
      metadata:
        name: "{{ name }}"
        labels: {version: 1.0} #! error invalid-manifest
      data:
        port: 80 #! error invalid-manifest
        host: "{{ host }}"
- k8s: {kind: Deployment, name: a, definition: {spec: {replicas: 1}}}
`,
      {
        'roles/app/files/broken.yml': 'kind: A\n---\nkind: B\n\tdata: 1 #! error invalid-manifest\n',
        'roles/app/files/nameless.yml':
          'kind: A\nmetadata: {name: "{{ go }}"}\n---\nkind: B #! error invalid-manifest\n',
      },
    ));

  it('misses a file only when nothing could have made it', () =>
    inRole(`
- k8s: {src: gone.yml} #! error file-not-found
- template: {src: gone.j2, dest: /a} #! error file-not-found
- include_tasks: gone.yml #! error file-not-found
- include_role: {name: gone} #! error role-not-found
- include_tasks: optional.yml #! warning file-not-found
  when: found.stat.exists
- shell: kustomize build > built.yml
- k8s: {src: built.yml}
- k8s: {src: /etc/elsewhere.yml}
- k8s: {src: "https://example.com/a.yml"}
- copy: {src: remote, dest: /a, remote_src: true}
`));

  it('matches each notify with a handler', () =>
    inRole(
      `
- command: a
  notify: [restart, "app : restart", topic, reload web, "{{ handler }}", other, systemd]
- command: a
  notify: restrat #! error unknown-handler
- include_role: {name: other}
- include_tasks: gone.yml #! error file-not-found
`,
      {
        'roles/app/handlers/main.yml': `
- {name: restart, command: a, listen: topic}
- {name: "reload {{ name }}", command: a}
- {name: systemd, service: {name: a}} #! error not-installed
`,
        'roles/other/handlers/main.yml': '- {name: other, command: a}\n',
      },
    ));

  it('tells what runbook cannot run, behind includes too', () =>
    inRole('- include_tasks: again.yml\n- include_tasks: "{{ action }}.yml"\n', {
      'roles/app/tasks/again.yml': `
- community.general.make: {} #! error not-installed
- include_tasks: again.yml
  when: more
`,
      'roles/app/tasks/install.yml':
        '- apt: {name: a} #! warning not-installed\n- debug: {mgs: a} #! warning unknown-option\n',
    }));

  it('follows a templated role or tasks_from to all that it could mean, or says that it could not', () =>
    expectMarked({
      'site.yaml': `
- hosts: localhost
  tasks:
    - include_role: {name: "v{{ release }}/server"}
    - include_role: {name: steps, tasks_from: "for_{{ release }}"}
    - include_role: {name: "acme.tools.{{ part }}"} #! warning unchecked-include
`,
      'roles/v1/server/tasks/main.yml': '- debug: {mgs: a} #! warning unknown-option\n',
      'roles/other/tasks/main.yml': '- debug: {mgs: a}\n',
      'roles/steps/tasks/for_v1.yml': '- acme.tools.gadget: {} #! warning not-installed\n',
      'roles/steps/tasks/unused.yml': '- debug: {mgs: a}\n',
    }));

  it('tells which tasks on other hosts need Ansible, as far as it knows the hosts', () =>
    expectMarked({
      hosts: 'east ansible_connection=local\nweb\nwindows ansible_connection=winrm\n',
      'site.yaml': `
- {hosts: 'east,localhost,elsewhere', tasks: [command: a]}
- {hosts: web, tasks: [debug: {msg: a}, {command: a, delegate_to: localhost}]}
- {hosts: web, connection: local, tasks: [command: a]}
- {hosts: web, tasks: [command: a, command: b]}
- {hosts: web, tasks: [stat: {path: a}, stat: {path: b}]} #! warning not-installed
- {hosts: windows, tasks: [command: a]} #! error not-installed
- {hosts: east, become: yes, tasks: [command: a]}
`,
    }));

  it('checks the values of keywords, and the plugins that filters name', () =>
    inRole(`
- {debug: {}, retries: "3", delay: 0.5, timeout: "{{ t }}", loop: "{{ l }}"}
- {debug: {}, retries: many} #! error invalid-playbook
- {debug: {}, loop: names} #! error invalid-playbook
- {debug: {}, loop: [1], loop_control: {loop_var: a-b}} #! error invalid-playbook
- set_fact: {a-b: 1, "{{ c }}": 2} #! error invalid-playbook
- debug: {msg: "{{ l | selectattr('a', '==', 1) | select(t) | map(attribute='x') | map('upper') }}"}
- debug: {msg: "{{ l | selectattr('a', 'equals', 1) }}"} #! error not-installed
- debug: {msg: "{{ l | map('ipaddr') }}"} #! error not-installed
`));

  it('takes a missing file lightly where the failure is dealt with, and a review without a name', () =>
    inRole(`
- block: [include_tasks: optional.yml] #! warning file-not-found
  rescue: [include_vars: fallback.yml] #! error file-not-found
- {include_vars: secrets.yml, failed_when: false} #! warning file-not-found
- k8s: {definition: {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview, spec: {}}}
`));

  it('misses a handler beside other faults', () =>
    inRole(`
- {name: "{{ anything }}", debug: {}, notify: restart} #! error unknown-handler
- {name: restart, pip: {name: a}} #! error not-installed
`));

  it("knows a project's own modules and filters", () =>
    expectMarked({
      'site.yaml': `
- hosts: localhost
  tasks:
    - mine: {size: "{{ 1 | double }}"}
    - mine: {size: big} #! error invalid-arguments
    - broken: {}
`,
      'modules/mine.js':
        "export default require('runbook').defineModule({ spec: { size: { type: 'int' } }, run() {} });",
      'modules/broken.js': '// defineModule\nconst = 1; // #! error invalid-module',
      'filters/double.js': "export default require('runbook').defineFilter((value) => value * 2);",
    }));

  const examples = join(packageRoot, 'playbooks');
  for (const name of shippedPlaybooks()) {
    it(`passes playbooks/${name}`, async () => {
      expect(await lintIn(examples, name)).to.deep.equal([]);
    });
  }
});
