args: [-i, inventory/hosts.ini, -f, "1"]
exit_code: 2
