- hosts: localhost
  gather_facts: false
  vars:
    teams: [{spec: {members: [ann]}}, {spec: null}]
    tagged: [!!python/unicode a, !!omap [b: 1, a: 2], !!pairs [a: 1, a: 2]]
    one: !!set {a}
  tasks:
    - {name: YAML tags, debug: {msg: "{{ [tagged, one | list] }}"}}
    - {name: Bytes, debug: {msg: "{{ lookup('file', 'tables/latin1.ini') | b64encode }}"}}
    - name: Taken
      debug:
        msg:
          - "{{ query('sequence') }}"
          - "{{ query('subelements', teams, 'spec.members', {'skip_missing': true}) }}"
          - "{{ query('nested', [[1], [2, [3]]]) }}"
          - "{{ query('ini', 'lines section=site file=tables/edges.ini', 'none default=a b') }}"
          - "{{ 'lantern' | vault('key', salt=31, vault_id=none) }}"
          - "{{ [1.5 | round(none), '7' | int(0, none), 'a' | urlsplit(none) | length, none | map] }}"
          - "{{ '[NaN, -Infinity, \"NaN\"]' | from_json | string }}"
          - "{{ {'a': 1} | to_json(allow_nan=false, default=none) }}"
          - "{{ {'a': 1} | to_yaml(indent=none, encoding=none, line_break=none, canonical=false) }}"
    - name: Encodings
      debug:
        msg:
          - "{{ lookup('ini', 'city', section='site', file='tables/latin1.ini', encoding='iso8859-1') }}"
          - "{{ lookup('csvfile', 'city', delimiter=' ', col=2, file='tables/latin1.ini', encoding='L1') }}"
          - "{% for name in ['u8', 'utf_8_sig', 'UTF-16', 'utf-16-be', 'utf32', 'cp1252', 'iso-8859-15'] %}{{ '€é' | b64encode(name) }} {% endfor %}"
          - "{{ 'gqA=' | b64decode('shift_jis') ~ '//7pAA==' | b64decode('utf-16') }}"
          - "{{ 'aé'.encode('latin-1') | b64encode ~ 'aé'.encode('ascii', 'ignore').decode() }}"
    - name: Refused
      ignore_errors: true
      no_log: true
      block:
        - {name: a key twice, debug: {msg: "{{ lookup('ini', 'port', section='db', file='tables/twice.ini') }}"}}
        - {name: a lone percent sign, debug: {msg: "{{ lookup('ini', 'share', section='site', file='tables/edges.ini') }}"}}
        - {name: no key, debug: {msg: "{{ lookup('ini', 'section=site file=tables/edges.ini') }}"}}
        - {name: no terms, debug: {msg: "{{ lookup('csvfile', file='app.ini') }}"}}
        - {name: a negative count, debug: {msg: "{{ query('sequence', 'count=-1') }}"}}
        - {name: a keyword twice, debug: {msg: "{{ 1 | to_json(indent=1, indent=2) }}"}}
        - {name: a keyword in both forms, debug: {msg: "{{ dict(a=1, **{'a': 2}) }}"}}
        - {name: a bad escape, debug: {msg: "{{ 'a' | regex_replace('b', '\\Q') }}"}}
        - {name: a bad escape in a file, replace: {path: "{{ playbook_dir }}/files/app.ini", regexp: absent, replace: '\Q'}}
        - {name: outside the encoding, debug: {msg: "{{ '€' | b64encode('latin1') }}"}}
        - {name: not a number, debug: {msg: "{{ 'nan' | float | to_json(allow_nan=false) }}"}}
    - {name: No encoding means UTF-8, template: {src: helpers.j2, dest: "{{ scratch }}/out", output_encoding: ''}, no_log: true}
