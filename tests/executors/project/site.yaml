# One of each kind of plugin. It must give the same results under Ansible and runbook.
- hosts: alpha
  gather_facts: false
  vars:
    nested: "{{ inventory_hostname | upper }}"
    broken: "{{ never_set }}"
    shelf_prefix: top
    ansible_async_dir: "{{ scratch }}/async"
    ansible_remote_tmp: "{{ scratch }}/tmp"
    data: !unsafe "{{ 6 * 7 }}"
    hidden: !vault |
      $ANSIBLE_VAULT;1.1;AES256
      63383136383837393965623231623038353539616161373839633462346133303738383564383439
      6634623034326261393566623136303234333264303331610a363337383264343262666237316265
      32306232393539373262633435396565396562396162656136613163363037636661353565633531
      6535316133383266320a653965666339363062643835316435613163623965313634303433343066
      39326263616333346465393532373264633239343636626364326431636435633831
  roles: [own, acme.tools.inner]
  tasks:
    - name: The inventory
      debug: {msg: ["{{ label }}", "{{ tier }}", "{{ group_names }}", "{{ groups.size_2 }}", "{{ hostvars.beta.label }}"]}
    - name: A module in check mode
      greet: {name: you, path: "{{ scratch }}/greeting"}
      check_mode: true
      diff: true
    - name: A module twice
      greet: who=you path={{ scratch }}/greeting
      loop: [1, 2]
    - name: Types, data and the environment
      greet: {name: "{{ data }}", extra: {whole: 1.0, list: [1, null, true], text: "é"}}
      environment: {MODE: given}
      register: greeted
    - name: A result is not a template
      debug: {msg: "{{ greeted.text }}"}
    - name: A vault value
      greet: {name: "{{ hidden | length }}", token: "{{ hidden }}"}
    - name: A wrong option
      greet: {name: you, colour: red}
      ignore_errors: true
    - name: A variable that Python reads as it starts
      misbehave:
      environment: {TZ: ABC-3}
    - name: A failure
      misbehave: {how: fail}
      ignore_errors: true
    - name: A warning
      misbehave: {how: warn}
      register: warned
    - name: Facts
      misbehave: {how: facts}
    - debug: {msg: ["{{ warned.warnings }}", "{{ ansible_facts.colour }}"]}
    - name: No check mode
      misbehave:
      check_mode: true
    - name: A module in another language
      old_style: {path: "{{ scratch }}/touched"}
    - name: The project's module wins a short name
      slurp: {src: x}
    - name: The module path
      extra_module:
    - name: An action plugin
      stamp: {extra: "{{ data }}"}
    - name: A background job
      greet: {name: later}
      async: 30
      poll: 0
      register: job
      no_log: true
    - async_status: {jid: "{{ job.ansible_job_id }}"}
      register: ended
      until: ended is finished
      retries: 100
      delay: 0.2
      no_log: true
    - debug: {msg: "{{ ended.text }}"}
    - name: A collection
      block:
        - acme.tools.pack:
        - acme.tools.old_pack: {count: 1}
        - pack: {item: short}
        - stat:
      collections: [acme.tools]
      module_defaults:
        group/acme.tools.boxes: {count: 2}
        acme.tools.pack: {item: default}
    - name: Filters and tests
      debug:
        msg:
          - "{{ 'ab' | repeat }} {{ 'ab' | repeat(3, sep='-') }} {{ 'x' | acme.tools.boxed }} {{ 'own' | capitalize }}"
          - "{{ [1, 2] | map('repeat', sep='+') | list }}"
          - "{{ [1, 1.0, none, true, (1, 2), [1], {}] | kinds }}"
          - "{{ (0 | oddities)[1] }} {{ (0 | oddities).day.year }} {{ (0 | oddities).big + 1 }} {{ (0 | oddities).pair[1] }}"
          - "{{ [1, 2, 3, 4] | evens | list }}"
          - "{{ 0 | braces }} {{ data | repeat }}"
          - "{{ 'a' | with_variable('tier') }}"
          - "{{ [9 is multiple_of(3), 'repeat' is filter, 'multiple_of' is test] }}"
          # Up to 2.18, Ansible crashes when it is asked about a filter that it lacks.
          - "{{ ansible_version.minor > 18 and 'absent' is filter }}"
          - "{{ [3, 4, 6] | select('multiple_of', 3) | list }}"
    - name: Lookups
      debug:
        msg: ["{{ lookup('shelf', 'a', 'b') }}", "{{ query('shelf', data, prefix='low') }}", "{{ lookup('shelf', 'file') }}"]
    - name: A loop over a lookup
      debug: {msg: "{{ item }}"}
      with_shelf: [c]
