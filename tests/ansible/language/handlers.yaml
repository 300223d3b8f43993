- name: order, names and topics
  hosts: h1
  gather_facts: false
  vars: {service: web}
  pre_tasks:
    - {name: before, debug: {}, changed_when: true, notify: first}
  tasks:
    - {name: out of order, debug: {}, changed_when: true, notify: [second, first, first]}
    - {name: unchanged, debug: {}, notify: unwanted}
    - {name: ignored failure, fail: {}, changed_when: true, ignore_errors: true, notify: unwanted}
    - {name: flush, meta: flush_handlers}
    - {name: nothing is left, meta: flush_handlers}
    - {name: by topic, debug: {}, changed_when: true, notify: [topic, twice, in two blocks, restart web]}
    - {name: one item changes, debug: {}, loop: [1, 2], changed_when: item == 2, notify: chain}
    - block:
        - {name: from a block, debug: {}, changed_when: true}
      notify: included
  post_tasks:
    - {name: after, debug: {}, changed_when: true, notify: [second, guarded]}
  handlers:
    - {name: first, debug: {}}
    - {name: second, debug: {}}
    - {name: unwanted, debug: {}}
    - {name: twice, debug: {msg: earlier}}
    - {name: twice, debug: {msg: later}}
    - {name: in two blocks, debug: {msg: earlier}}
    - block:
        - {name: in two blocks, debug: {msg: later}}
    - {name: listener, debug: {msg: earlier}, listen: topic}
    - {name: listener, debug: {msg: later}, listen: topic}
    - {name: other listener, debug: {}, listen: [other, topic]}
    - {name: "restart {{ service }}", debug: {}}
    - {name: chain, debug: {}, changed_when: true, notify: chained}
    - {name: chained, debug: {msg: "{{ item }}"}, loop: [a, b]}
    - {name: included, include_tasks: tasks/show.yml, vars: {shown: in a handler}}
    - {name: guarded, debug: {}, when: service == 'db'}

- name: only where notified, and not after a failure
  hosts: h1:h2:h3
  gather_facts: false
  tasks:
    - {name: notify some, debug: {}, changed_when: inventory_hostname != 'h1', notify: handle}
    - {name: fail one, fail: {}, when: inventory_hostname == 'h3'}
  handlers:
    - {name: handle, debug: {}}

- name: forced
  hosts: h1:h2
  gather_facts: false
  force_handlers: true
  tasks:
    - {name: notify both, debug: {}, changed_when: true, notify: forced}
    - {name: fail another, fail: {}, when: inventory_hostname == 'h2'}
    - {name: the other goes on, debug: {}}
  handlers:
    - {name: forced, debug: {}}

- name: a handler that fails
  hosts: h4
  gather_facts: false
  tasks:
    - block:
        - {name: notify it, debug: {}, changed_when: true, notify: breaks}
        - meta: flush_handlers
        - {name: not reached, debug: {}}
      rescue:
        - {name: rescued, debug: {var: ansible_failed_result.msg}}
  handlers:
    - {name: breaks, fail: {msg: broken}}
