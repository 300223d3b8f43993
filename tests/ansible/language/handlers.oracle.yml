args: [-i, inventory/five.ini, -f, "1"]
exit_code: 2
# 2.17 loses the result of a handler that fails, and does not count a host that fails beside it.
cores: [2.20.3]
