# Real modules, filters, tests and lookups, each of which touches only the scratch folder.
- hosts: localhost
  gather_facts: false
  vars:
    tree: {a: {b: [1, 2]}, c: 3}
  tasks:
    - community.general.ini_file: {path: "{{ scratch }}/app.ini", section: main, option: colour, value: red, mode: "0600"}
      loop: [1, 2]
      diff: true
    - ini_file: {path: "{{ scratch }}/app.ini", section: main, option: colour, value: blue}
      check_mode: true
    - community.general.archive: {path: "{{ scratch }}/app.ini", dest: "{{ scratch }}/app.tar", format: tar}
    - copy: {dest: "{{ scratch }}/users.csv", content: "name,uid\nann,1\nbob,2\n", mode: "0644"}
      no_log: true
    - community.general.read_csv: {path: "{{ scratch }}/users.csv", key: name}
    - community.general.filesize: {path: "{{ scratch }}/sparse", size: 1kB, sparse: true}
    - community.general.git_config: {name: user.name, value: ann, scope: file, file: "{{ scratch }}/gitconfig"}
    - community.general.python_requirements_info: {dependencies: [no-such-package]}
      register: requirements
      no_log: true
    - debug: {var: requirements.not_found}
    - community.crypto.openssl_privatekey: {path: "{{ scratch }}/key.pem", type: ECC, curve: secp256r1}
      loop: [1, 2]
    - community.crypto.openssl_csr: {path: "{{ scratch }}/csr.pem", privatekey_path: "{{ scratch }}/key.pem", common_name: example.test}
    - community.crypto.x509_certificate:
        path: "{{ scratch }}/cert.pem"
        privatekey_path: "{{ scratch }}/key.pem"
        csr_path: "{{ scratch }}/csr.pem"
        provider: selfsigned
    - ansible.posix.sysctl: {name: vm.swappiness, value: "5", sysctl_file: "{{ scratch }}/sysctl.conf", reload: false}
    - ansible.posix.mount: {path: "{{ scratch }}/data", src: /dev/null, fstype: ext4, state: present, fstab: "{{ scratch }}/fstab"}
    - ansible.utils.update_fact: {updates: [{path: tree.c, value: 4}]}
    - ansible.utils.fact_diff: {before: {a: 1}, after: {a: 1}}
    - name: Filters and tests
      debug:
        msg:
          - "{{ 'aab' | list | community.general.counter }}"
          - "{{ '1h 5m' | community.general.to_seconds }}"
          - "{{ 'a,b\n1,2' | community.general.from_csv }}"
          - "{{ {'main': {'a': 'b'}} | community.general.to_ini }}"
          - "{{ '[main]\na = b' | community.general.from_ini }}"
          - "{{ [1, 2, 3] | community.general.lists_difference([2]) }}"
          - "{{ [{'a': 1, 'b': 2}] | community.general.keep_keys(target=['a']) }}"
          - "{{ 'é' | community.general.unicode_normalize('NFD') | length }}"
          - "{{ (lookup('file', scratch ~ '/cert.pem') | community.crypto.x509_certificate_info).subject_alt_name }}"
          - "{{ lookup('file', scratch ~ '/cert.pem') | community.crypto.split_pem | length }}"
          - "{{ 258 | community.crypto.to_serial }}"
          - "{{ tree | ansible.utils.to_paths }}"
          - "{{ tree | ansible.utils.get_path('a.b[1]') }}"
          - "{{ '10.0.0.0/30' | ansible.utils.usable_range }}"
          - "{{ ['10.0.0.1' is ansible.utils.in_network '10.0.0.0/8', 'greet' is community.general.a_module] }}"
    - name: Lookups
      debug:
        msg:
          - "{{ query('community.general.dependent', {'x': '[1, 2]'}, {'y': '[item.x * 2]'}) }}"
          - "{{ lookup('community.general.merge_variables', '^tre', pattern_type='regex') }}"
          - "{{ lookup('community.general.collection_version', 'ansible.posix') }}"
          - "{{ lookup('ansible.utils.to_paths', tree) }}"
