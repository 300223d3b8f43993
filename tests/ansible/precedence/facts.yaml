# Facts rank above the inventory and below the play, and register ranks with set_fact.
- hosts: localhost
  gather_subset: [min]
  vars: {ansible_system: play, registered: play}
  tasks:
    - {name: the play over facts, debug: {msg: "{{ [ansible_system, ansible_facts.system != 'play'] }}"}}
    - {name: inventory, add_host: {name: localhost, ansible_machine: inventory, added: inventory}}
    - {name: facts over the inventory, debug: {msg: "{{ [ansible_machine == ansible_facts.machine, added] }}"}}
    - {name: set, set_fact: {registered: set, item: set}}
    - {name: register, debug: {msg: one}, register: registered}
    - {name: the later of the two, debug: {var: registered.msg}, vars: {registered: task}}
    - {name: set again, set_fact: {registered: again}}
    - {name: an item over a fact, debug: {msg: "{{ [registered, item] }}"}, loop: [looped]}
