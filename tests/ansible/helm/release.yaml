- name: A release from install to uninstall
  hosts: localhost
  gather_facts: false
  vars:
    chart: "{{ playbook_dir }}/charts/note"
  module_defaults:
    kubernetes.core.helm: &release
      name: note
      namespace: "{{ namespace_name }}"
    kubernetes.core.helm_info: *release
  tasks:
    - name: Read a release that does not exist
      kubernetes.core.helm_info:

    - name: Install with no chart
      kubernetes.core.helm:
      ignore_errors: true

    - name: Install
      kubernetes.core.helm:
        chart_ref: "{{ chart }}"
        values: {note: {colour: red}, count: 2}

    - name: Install again
      kubernetes.core.helm:
        chart_ref: "{{ chart }}"
        values: {count: 2, note: {colour: red}}

    - name: Upgrade with reused values
      kubernetes.core.helm:
        chart_ref: "{{ chart }}"
        values: {note: {size: large}}
        set_values: [{value: "tag=007,on=true"}, {value: text=1, value_type: string}]
        reset_values: false
        reuse_values: true
      register: reused

    - name: The command shows how values were reused
      ansible.builtin.assert:
        that:
          - "'--reuse-values=True' in reused.command"
          - "'--reset-values' not in reused.command"

    - name: Read the release
      kubernetes.core.helm_info:
        get_all_values: true

    - name: Uninstall and keep the history
      kubernetes.core.helm:
        state: absent
        purge: false

    - name: Read what is left
      kubernetes.core.helm_info:
        release_state: [uninstalled]

    - name: Render
      kubernetes.core.helm_template:
        name: other
        chart_ref: "{{ chart }}"
        set_values: [{value: "note.colour='light blue'"}]
      register: rendered

    - name: The command starts with the name and the chart
      ansible.builtin.assert:
        that: "('helm template other ' ~ chart) in rendered.command"

    - name: Remove a repository that was never added
      kubernetes.core.helm_repository:
        name: none
        state: absent

    - name: Remove a plugin that was never installed
      kubernetes.core.helm_plugin:
        plugin_name: none
        state: absent
