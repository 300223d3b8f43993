# The shapes that `register` keeps. Each is shown again by a later task, as a playbook would read it.
- hosts: localhost
  gather_facts: false
  vars:
    conditions: [1 == 1, 2 > 1]
    options: {msg: from a variable}
    nothing:
  tasks:
    - name: loop with a skipped item
      debug: {msg: "{{ item }}"}
      loop: [1, 2]
      when: item == 1
      loop_control: {index_var: position, extended: true, label: "n{{ item }}"}
      register: partly
    - {name: empty loop, debug: {}, loop: [], register: empty}
    - {name: every item skipped, debug: {}, loop: [1], when: false, register: none_ran}
    - {name: failing item, fail: {}, loop: [1, 2], when: item == 1, ignore_errors: true, register: one_failed}
    - {name: false condition, debug: {}, when: [true, 1 == 2, missing], register: not_run}
    - {name: guarded loop, debug: {}, loop: "{{ missing }}", when: missing is defined, register: guarded}
    - name: loop results
      debug:
        msg:
          - "{{ [partly, empty, none_ran, not_run, guarded] }}"
          - "{{ [one_failed.msg, one_failed.failed, one_failed.skipped, one_failed is failed] }}"
    - {name: until exhausted, debug: {}, until: false, retries: 2, delay: 0, ignore_errors: true}
    - {name: until met, debug: {}, register: tries, until: tries.attempts == 2, delay: 0}
    - {name: retries alone, fail: {}, retries: 1, delay: 0, ignore_errors: true}
    - {name: failure overruled, fail: {msg: [1]}, failed_when: false, register: overruled}
    - {name: change declared, debug: {}, register: own, changed_when: [own.msg is defined, true], failed_when: own is not changed}
    - {name: overruled results, debug: {msg: "{{ [overruled, own, tries] }}"}}
    - {name: accumulate, set_fact: {total: "{{ total | default(0) | int + item }}"}, loop: [1, 2, 3]}
    - {name: earlier item, debug: {msg: "{{ last.item | default('none') }}"}, loop: [a, b], register: last}
    - {name: templated key, set_fact: {"{{ 'made' }}_name": "{{ total }}", left_out: "{{ omit }}", text: "yes"}}
    - {name: k=v facts, set_fact: 'one=1 two="{{ 1 + 1 }}" three="a b" four={{ [1, 2] | join(" ") }} five=yes'}
    - {name: variable, debug: var=made_name}
    - {name: undefined variable, debug: var=missing}
    - {name: variable by item, debug: {var: "{{ item }}"}, loop: [one, two]}
    - {name: null message, debug: {msg: "{{ nothing }}"}}
    - {name: quiet, debug: {msg: x, verbosity: 3}}
    - {name: false assertion, assert: {that: [true, 1 == 2, missing]}, ignore_errors: true}
    - {name: own message, assert: {that: false, msg: [a, b]}, ignore_errors: true}
    - {name: listed assertions, assert: {that: "{{ conditions }}", success_msg: fine}}
    - {name: assertion with a comma, assert: {that: "1 in [1, 2]"}}
    - {name: templated assertion, assert: {that: ["{{ 1 == 1 }}"]}}
    - {name: arguments from a variable, debug: "{{ options }}"}
    - {name: args keyword, debug: , args: {msg: from args}}
    - {name: action line, action: debug msg=acted}
    - {name: action mapping, action: {module: debug, msg: acted}}
    - {name: local action, local_action: debug msg=local}
    - {name: with_items, debug: {msg: "{{ item }}"}, with_items: [[1, 2], 3]}
    - {name: with_dict, debug: {msg: "{{ item.key }}"}, with_dict: {a: 1}}
    - {name: not a list, debug: {}, loop: "{{ 'abc' }}", ignore_errors: true, register: bad_loop}
    - {name: unsafe text, debug: {msg: !unsafe "{{ missing }}"}}
    - name: defaults and environment
      module_defaults:
        debug: {msg: default}
        ansible.builtin.shell: {chdir: /}
      environment: {OUTER: 1, BOTH: outer}
      block:
        - {name: default message, debug: }
        - {name: omitted message, debug: {msg: "{{ omit }}"}}
        - name: command line
          shell: A=1; echo "$A $OUTER $BOTH $PWD" creates=/nowhere
          environment: {BOTH: inner}
