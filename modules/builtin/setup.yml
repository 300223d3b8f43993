module: setup
short_description: Gather facts about this machine
description:
  - Sets the common facts, such as C(ansible_date_time), C(ansible_env), C(ansible_user_id) and C(ansible_os_family).
  - A play does this by itself unless it says C(gather_facts=false). Use the module to refresh the time, or to gather later.
author: The runbook authors
attributes: {check_mode: {support: full}, diff_mode: {support: none}}
options:
  gather_subset:
    description:
      - The subsets or facts to gather. A leading C(!) leaves a subset out.
      - V(min) is V(date_time), V(distribution), V(env), V(fips), V(pkg_mgr), V(platform), V(selinux), V(service_mgr) and V(user). V(all) adds V(hardware) and V(network).
    type: list
    elements: str
    default: [all]
  filter:
    description: Keeps only the facts whose name matches one of these wildcard patterns.
    type: list
    elements: str
    default: []
  fact_path:
    description: The folder of the C(.fact) files that make C(ansible_local). Each holds JSON or INI, or is a program that prints it.
    type: path
    default: /etc/ansible/facts.d
  gather_timeout:
    description: The seconds that one fact may take. Every fact is read without waiting, so it is never reached.
    type: int
    default: 10
examples: |
  - name: Read the clock again
    setup:
      filter: ansible_date_time
returns:
  ansible_facts: {description: The facts by name., returned: success, type: dict}
