# The odd forms that published roles use.
- hosts: localhost
  gather_facts: false
  vars:
    names: [c, a]
    no_proxy: ""
  tasks:
    - {name: best-effort wait, set_fact: {kept: 1}, until: false, retries: 1, delay: 0, failed_when: false, register: wait}
    - {name: best-effort waits, debug: {}, until: item == 1, retries: 1, delay: 0, failed_when: false, loop: [1, 2], register: waits}
    - {name: what they left, debug: {msg: "{{ [kept, wait is failed, waits is failed, waits.results | map(attribute='failed')] }}"}}
    - {name: empty condition, debug: {}, when: [null]}
    - name: empty environment and a continued line
      environment: "{{ no_proxy }}"
      shell: |
        echo "a" \
          b
    - {include_role: {name: habit, allow_duplicates: false}, vars: {given: 1}}
    - {include_role: {name: habit, allow_duplicates: false}, vars: {given: 2}}
    - {include_role: {name: habit, allow_duplicates: false}, vars: {given: 2}}
    - {name: flattened, debug: {msg: "{{ item }}"}, with_flattened: [[1, [2]], "{{ names }}"]}
    - {name: cartesian, debug: {msg: "{{ query('community.general.cartesian', [1, 2], names) }}"}}
    # The modes of the project's own files depend on how it was checked out.
    - name: copy a tree
      shell: cp -R {{ playbook_dir | quote }}/roles/habit {{ scratch }}; chmod -R u=rwX,go=rX {{ scratch }}/habit
    - name: filetree
      debug:
        msg: "{{ tree | map(attribute='path') | zip(tree | map(attribute='state'), tree | map(attribute='mode')) | sort }}"
      vars: {tree: "{{ query('community.general.filetree', scratch ~ '/habit/') }}"}
    - name: filetree beside the playbook
      debug: {msg: "{{ query('community.general.filetree', 'roles/habit/') | map(attribute='path') | sort }}"}
    - {name: config, debug: {msg: "{{ query('config', 'DEFAULT_FORKS', 'NO_SUCH_SETTING', on_missing='skip') }}"}}
    - name: filters of community.general
      debug:
        msg:
          - "{{ names | map('community.general.dict_kv', 'name') | community.general.groupby_as_dict('name') }}"
          - "{{ names | zip([1, 2]) | community.general.dict }}"
          - "{{ ['1.10', '1.9'] | community.general.version_sort }}"
          - "{{ [{'n': 'b', 'v': [1]}, {'n': 'a'}] | community.general.lists_mergeby([{'n': 'b', 'v': [2]}], 'n', list_merge='append') }}"
