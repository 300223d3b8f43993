- name: variables from files and tasks
  hosts: localhost
  gather_subset: [min]
  fact_path: "{{ playbook_dir }}/facts.d"
  environment: {DEPLOY_RING: canary}
  vars: {kept: {old: 1}, limits: {}, stage: beta}
  vars_files: [vars/marked.json]
  tasks:
    - {name: the play's environment, debug: {var: ansible_facts.env.DEPLOY_RING}}
    - {name: fact files, debug: {var: ansible_local}}
    - {name: the Python facts, debug: {msg: "{{ [ansible_facts.python | sort, ansible_facts.python.version.major == 3, ansible_facts.python_version[:2]] }}"}}
    - {name: marked as unsafe, debug: {msg: "{{ [note is string, note | length, listed[0] | length] }}"}}
    - {name: a folder, include_vars: {dir: "{{ playbook_dir }}/layers", hash_behaviour: merge}}
    - {name: ignored files, include_vars: {dir: "{{ playbook_dir }}/layers", ignore_files: a.yml b.yml}}
    - {name: merged, debug: {msg: "{{ [limits, kept] }}"}}
    - {name: in a lookup's terms, debug: {msg: "{{ query('items', ['{{ stage }}-a', {'k': '{{ stage }}'}], '{{ stage }}' if true) }}"}}
    - {name: not in its keywords, debug: {msg: "{{ [lookup('vars', 'nope', default='{{ stage }}') | length] }}"}}
    - {name: new host, add_host: {name: edge}}
    - {name: new variable, add_host: {name: edge, zone: west}}
    - {name: same variable, add_host: {name: edge, zone: west}}
    - {name: other value, add_host: {name: edge, zone: east}}
    - {name: an IPv6 address, add_host: {name: "[2001:db8::1]:22", groups: ""}}
    - {name: new group, add_host: {name: "edge:2222", groups: "a, b"}}
    - {add_host: {name: "{{ item }}", groups: sites, ansible_connection: local}, loop: [north, south]}
    - meta: refresh_inventory
    - {name: still there, debug: {msg: "{{ [groups.sites, hostvars.edge.zone] }}"}}
    - {name: statistics, set_stats: {data: {"count_{{ stage }}": 1, names: [a]}}}
    - {name: statistics of a host, set_stats: {data: {count: 1}, per_host: true, aggregate: false}}
    - {name: no statistics, set_stats: {}}

- name: once for all
  hosts: sites
  gather_facts: false
  vars: {release: none}
  tasks:
    - {include_tasks: tasks/pick.yml, run_once: true}
    - {name: the include alone, debug: {var: release}}
    - {include_tasks: {file: tasks/pick.yml, apply: {run_once: true}}, run_once: true}
    - {name: through apply, debug: {var: release}}
    - {include_tasks: {file: tasks/pick.yml, apply: {run_once: true}}, when: inventory_hostname == 'south'}
    - {name: from a later host, debug: {var: release}}
    - {name: behind a condition, set_fact: {shared: 1}, run_once: true, register: once}
    - {name: shared, debug: {msg: "{{ [shared, once.changed] }}"}}

- name: names and topics
  hosts: localhost
  gather_facts: false
  vars: {topic: rotate, service: web}
  tasks:
    - {name: notify, debug: {}, changed_when: true, notify: [rotate, reload, restart web, "{{ '{{' }} topic }}"]}
    - {include_tasks: "{{ 'tasks/pick' }}.yml"}
  handlers:
    - {name: plain topic, listen: rotate, debug: {}}
    - {name: templated topic, listen: "{{ topic }}", debug: {}}
    - {name: reload, debug: {msg: first}}
    - {name: reload, debug: {msg: second}}
    - {name: other, listen: reload, debug: {msg: listener}}
    - {name: other, listen: reload, debug: {msg: same name}}
    - {listen: reload, debug: {msg: no name}}
    - {listen: reload, debug: {msg: no name either}}
    - {name: "restart {{ service }}", debug: {}}
    - {name: never notified, include_tasks: tasks/elsewhere.yml}
