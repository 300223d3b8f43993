under_file: file
lazy: "{{ flavour }}"
