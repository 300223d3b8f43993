args: [-i, inventory/five.ini, -f, "1"]
exit_code: 2
cores: [2.20.3]
