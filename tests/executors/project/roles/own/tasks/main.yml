- in_role:
- name: An action plugin finds a role's file
  stamp: {file: note.txt}
