- name: Look for the admin password
  k8s_info:
    kind: Secret
    namespace: "{{ ansible_operator_meta.namespace }}"
    name: "{{ admin_password_secret or ansible_operator_meta.name ~ '-admin' }}"
  register: _found
  no_log: "{{ no_log }}"

- when: not _found['resources'] | length
  block:
    - name: Make one
      k8s:
        apply: true
        definition: "{{ lookup('template', 'admin.yaml.j2') }}"
      register: _made
      no_log: "{{ no_log }}"

- name: Keep it at hand
  set_fact:
    admin_password: "{{ (_found['resources'] | default([]) | first | default(_made.result))['data']['password'] | b64decode }}"
  no_log: "{{ no_log }}"

- name: Make the account in Python
  forum_account:
    name: "{{ ansible_operator_meta.name }}"
    namespace: "{{ ansible_operator_meta.namespace }}"

- name: Apply the resources
  k8s:
    apply: true
    definition: "{{ lookup('template', item + '.yaml.j2') }}"
    wait: true
  loop: [settings, deployment]

- name: Refuse a login, and quote the password as careless roles do
  fail:
    msg: "Could not log in with {{ admin_password }}"
  when: refuse_login | default('')

- k8s_event:
    namespace: "{{ ansible_operator_meta.namespace }}"
    name: "{{ ansible_operator_meta.name }}-installed"
    reason: Installed
    message: The forum is installed

- k8s_status:
    api_version: "{{ api_version }}"
    kind: Shop
    name: "{{ ansible_operator_meta.name }}"
    namespace: "{{ ansible_operator_meta.namespace }}"
    status:
      routes: "{{ 'route.openshift.io' in api_groups }}"
