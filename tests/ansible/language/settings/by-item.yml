- import_role: {name: "{{ item.role }}"}
  tags: "{{ item.tag }}"
